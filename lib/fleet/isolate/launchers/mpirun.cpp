// Open MPI's mpirun, which logs in to the nodes itself.
#include <fmt/core.h>

#include "fleet/isolate/launchers/launcher.hpp"

namespace gpuforensics::fleet {
namespace {

std::string mpirun_flags(std::int64_t per_node) {
  return fmt::format(R"x(-np $(({{count}} * {0})) --host "$(echo {{nodes}} | sed 's/,/:{0},/g'):{0}")x",
                     per_node);
}

class MpirunLauncher : public Launcher {
 public:
  std::string_view preset_name() const override { return "mpirun"; }
  /// The nodes of a Kubernetes cluster seldom have MPI, or let anybody log in.
  bool suits(std::string_view scheduler) const override { return scheduler != "kubernetes"; }

  void use_preset(const Preset& preset, NodeTest& test) const override {
    test.command =
        fmt::format("mpirun {}{} {}", mpirun_flags(static_cast<std::int64_t>(preset.gpus_per_node)),
                    preset.more_arguments(), preset.program);
  }

  bool aim(LaunchCommand& command) const override {
    const auto position = command.find({"mpirun", "mpiexec"});
    if (!position || command.processes_per_node == 0) return false;
    command.replace_flags(*position, "--?(?:np|n|c|H|host|hosts|hostfile|machinefile)",
                          mpirun_flags(command.processes_per_node));
    return true;
  }
};

}  // namespace

const Launcher& mpirun_launcher() {
  static const MpirunLauncher launcher;
  return launcher;
}

}  // namespace gpuforensics::fleet
