// PyTorch's torchrun, which starts the ranks of one node.
#include "fleet/isolate/launchers/launcher.hpp"

namespace gpuforensics::fleet {
namespace {

class TorchrunLauncher : public Launcher {
 public:
  bool aim(LaunchCommand& command) const override {
    const auto position = command.find({"torchrun", "torch.distributed.run"});
    if (!position) return false;
    command.replace_flags(
        *position, "--nnodes|--node[-_]rank|--master[-_](?:addr|port)|--rdzv[-_](?:endpoint|backend)",
        R"x(--nnodes={count} --rdzv_backend=c10d --rdzv_endpoint="$(echo {nodes} | cut -d, -f1)")x");
    command.processes_per_node = 1;
    command.runs_on_each_node = true;
    return false;
  }
};

}  // namespace

const Launcher& torchrun_launcher() {
  static const TorchrunLauncher launcher;
  return launcher;
}

}  // namespace gpuforensics::fleet
