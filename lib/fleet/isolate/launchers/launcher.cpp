#include "fleet/isolate/launchers/launcher.hpp"

#include <array>

namespace gpuforensics::fleet {

std::span<const Launcher* const> launchers() {
  // torchrun runs inside the others, and tells them how many processes to start. A scheduler's launchers come
  // before mpirun, which takes its nodes from an allocation where there is one.
  static const std::array all{&torchrun_launcher(), &sbatch_launcher(), &srun_launcher(), &mpirun_launcher(),
                              &kubernetes_launcher()};
  return all;
}

std::vector<std::string> preset_names() {
  std::vector<std::string> names;
  for (const Launcher* launcher : launchers()) {
    if (!launcher->preset_name().empty()) names.emplace_back(launcher->preset_name());
  }
  return names;
}

std::string preset_for(std::string_view scheduler) {
  for (const Launcher* launcher : launchers()) {
    if (launcher->suits(scheduler)) return std::string(launcher->preset_name());
  }
  return {};
}

}  // namespace gpuforensics::fleet
