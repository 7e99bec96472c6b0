#include "collect/transports/probe_hosts.hpp"

#include "collect/this_machine.hpp"
#include "collect/transports/fanout.hpp"

namespace gpuforensics::collect {

std::vector<bundle::Record> probe_hosts(const std::vector<std::string>& hosts,
                                        const bundle::Consumer& consume, const ProbeOptions& options) {
  const ProbeCatalogue catalogue = load_catalogue(options.config);
  Evidence evidence(nullptr, consume);
  const Context context{options.config, catalogue, evidence, {}, options.on_progress};
  Workload workload;
  workload.hosts = hosts;
  workload.span = workload.lifetime = {base::now() - options.look_back, base::now()};
  Fanout(workload, context).visit(hosts, {Phase::node});
  return evidence.records();
}

std::vector<bundle::Record> probe_this_node(const bundle::Consumer& consume, ProbeOptions options) {
  options.config.via = "auto";
  return probe_hosts({this_host()}, consume, options);
}

}  // namespace gpuforensics::collect
