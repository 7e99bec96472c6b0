// Slurm's sbatch, for a recipe that submits a batch script.
#include "base/regex.hpp"
#include "base/text.hpp"
#include "fleet/isolate/launchers/launcher.hpp"

namespace gpuforensics::fleet {
namespace {

class SbatchLauncher : public Launcher {
 public:
  bool aim(LaunchCommand& command) const override {
    const auto position = command.find({"sbatch"});
    if (!position) return false;
    // The script's own header says how many tasks a node runs.
    command.replace_flags(*position, "-[Nwx]|--(?:nodes|nodelist|exclude)",
                          "--wait --no-requeue --nodes={count} --nodelist={nodes}");
    return true;
  }

  /// Ending `sbatch --wait` leaves its job in the queue or on the nodes.
  bool cancel_submitted_job(const std::string& command, const base::ProcessResult& process) const override {
    static const base::Regex submitted(R"((?m)^Submitted batch job (\d+)$)");
    const auto found = base::contains(command, "sbatch") ? submitted.find(process.out) : std::nullopt;
    if (!found) return false;
    const std::string job((*found)[1]);
    const std::string state = answer_or_nothing({"squeue", "--noheader", "--jobs=" + job, "--format=%T"}, {});
    run_client({"scancel", job});
    return base::trim(state) == "PENDING";
  }
};

}  // namespace

const Launcher& sbatch_launcher() {
  static const SbatchLauncher launcher;
  return launcher;
}

}  // namespace gpuforensics::fleet
