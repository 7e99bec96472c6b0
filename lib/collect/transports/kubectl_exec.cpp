#include <algorithm>

#include "base/collections.hpp"
#include "collect/transports/transport.hpp"

namespace gpuforensics::collect {
namespace {

/// Enters the site's agent on the node, or the job's own container. No pod is created.
class KubectlTransport : public Transport {
 public:
  std::string_view name() const override { return "kubectl"; }

  std::vector<CommandWords> commands(const Destination& destination) const override {
    std::vector<CommandWords> all;
    for (const auto* containers :
         {&destination.workload.agent_containers, &destination.workload.job_containers}) {
      const CommandWords* container = base::lookup(*containers, destination.host);
      if (container == nullptr) continue;
      CommandWords& argv = all.emplace_back(destination.config.kubectl);
      base::append(argv, {"exec", "-i"});
      base::append(argv, *container);
      base::append(argv, {"--", "sh", "-s"});
    }
    if (destination.wants_job) std::reverse(all.begin(), all.end());
    return all;
  }
};

}  // namespace

const Transport& kubectl_transport() {
  static const KubectlTransport transport;
  return transport;
}

}  // namespace gpuforensics::collect
