#include <fmt/core.h>
#include <unistd.h>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "collect/transports/transport.hpp"

namespace gpuforensics::collect {
namespace {

/// Inside a job, Slurm's variables would give the step the job's shape, or the job's output file.
CommandWords without_slurm_variables() {
  CommandWords argv;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name = base::split(*entry, '=').front();
    const bool is_needed = name.starts_with("SLURM_CONF") || name == "SLURM_JWT" || name == "SLURM_CLUSTERS";
    if ((name.starts_with("SLURM_") || name.starts_with("SRUN_")) && !is_needed) {
      base::append(argv, {"-u", std::string(name)});
    }
  }
  if (!argv.empty()) argv.insert(argv.begin(), "env");
  return argv;
}

CommandWords new_allocation_flags(const Config& config) {
  // The vendor's tool may take ten minutes beyond the node's own time.
  constexpr std::chrono::minutes spare_time(15);
  const auto wait = std::chrono::ceil<std::chrono::seconds>(config.connect_timeout / 2);
  const auto limit = std::chrono::floor<std::chrono::minutes>(config.host_timeout) + spare_time;
  return {fmt::format("--immediate={}", wait.count()), fmt::format("--time={}", limit.count())};
}

/// A step of the job while it runs there, or else, with --allocate, a job of its own.
class SrunTransport : public Transport {
 public:
  std::string_view name() const override { return "srun"; }

  std::vector<CommandWords> commands(const Destination& destination) const override {
    const Workload& workload = destination.workload;
    const bool can_enter = !workload.slurm_id.empty() && base::has(workload.running_on, destination.host);
    if (!can_enter && !destination.config.allocate) return {};
    CommandWords argv = without_slurm_variables();
    base::append(argv, destination.config.srun);
    if (!workload.slurm_cluster.empty()) argv.push_back("--clusters=" + workload.slurm_cluster);
    base::append(argv, can_enter ? CommandWords{"--jobid=" + workload.slurm_id, "--overlap"}
                                 : new_allocation_flags(destination.config));
    base::append(argv, {"--job-name=gpuforensics", "--nodes=1", "--ntasks=1",
                        "--nodelist=" + destination.host, "--mpi=none", "--chdir=/", "--quiet", "sh", "-s"});
    return {argv};
  }
};

}  // namespace

const Transport& srun_transport() {
  static const SrunTransport transport;
  return transport;
}

}  // namespace gpuforensics::collect
