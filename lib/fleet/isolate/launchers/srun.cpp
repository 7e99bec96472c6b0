// Slurm's srun.
#include <fmt/core.h>

#include "fleet/isolate/launchers/launcher.hpp"

namespace gpuforensics::fleet {
namespace {

std::string srun_node_flags(std::int64_t per_node) {
  return "--nodes={count} --nodelist={nodes}" +
         (per_node > 0 ? fmt::format(" --ntasks-per-node={}", per_node) : "");
}

class SrunLauncher : public Launcher {
 public:
  std::string_view preset_name() const override { return "srun"; }
  bool suits(std::string_view scheduler) const override { return scheduler == "slurm"; }

  void use_preset(const Preset& preset, NodeTest& test) const override {
    test.command = fmt::format(
        "srun --nodes={{count}} --nodelist={{nodes}} --ntasks-per-node={0} --gpus-per-node={0} "
        "--kill-on-bad-exit=1 --job-name=isolate{1} {2}",
        preset.gpus_per_node, preset.more_arguments(), preset.program);
  }

  bool aim(LaunchCommand& command) const override {
    const auto position = command.find({"srun"});
    if (!position) return false;
    command.replace_flags(*position,
                          command.processes_per_node > 0
                              ? "-[Nnwx]|--(?:nodes|nodelist|exclude|ntasks|ntasks-per-node)"
                              : "-[Nnwx]|--(?:nodes|nodelist|exclude|ntasks)",
                          srun_node_flags(command.processes_per_node));
    return true;
  }

  bool start_on_each_node(LaunchCommand& command) const override {
    // env lets the command begin with variables of its own.
    command.prepend("srun " + srun_node_flags(1) + " env");
    return true;
  }
};

}  // namespace

const Launcher& srun_launcher() {
  static const SrunLauncher launcher;
  return launcher;
}

}  // namespace gpuforensics::fleet
