#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fleet/isolate/launchers/launch_command.hpp"
#include "fleet/isolate/node_test.hpp"

// The programs through which `isolate` starts a test on chosen nodes. A new one is a file in this folder that
// implements Launcher, its function below, and a place in the list in launcher.cpp. The lines with which it
// refuses a run go into matrices/presets/launch-failures.yaml.
namespace gpuforensics::fleet {

/// A run of nccl-tests with one process a GPU.
struct Preset {
  std::string launcher;  // one of `preset_names`
  std::string program = "all_reduce_perf -b 512M -e 4G -f 2 -g 1 -c 1";
  std::uint64_t gpus_per_node = 8;
  /// More arguments for the launcher, as shell text.
  std::string arguments;

  // For a launcher that starts containers.
  std::string image;
  /// Each is "NAME=COUNT". If there are none, the launcher asks for the RDMA devices that the nodes offer.
  std::vector<std::string> resources;
  /// More networks to attach, with commas between them.
  std::string networks;
  /// A run that passes over TCP counts, though it leaves an RDMA fabric untested.
  bool allow_tcp = false;

  /// `arguments` with a space before it, or "".
  std::string more_arguments() const { return arguments.empty() ? "" : " " + arguments; }
};

/// A launcher overrides what it can do. Its commands say {nodes} for a comma-separated list and {count} for
/// the length of that list.
class Launcher {
 public:
  virtual ~Launcher() = default;

  /// What --preset calls it. Empty if it has no preset.
  virtual std::string_view preset_name() const { return {}; }
  /// Whether the preset, with no more flags, runs on a cluster of that scheduler. "" stands for none.
  virtual bool suits(std::string_view /*scheduler*/) const { return false; }
  /// Sets the test's command. Throws if the preset lacks something that it needs.
  virtual void use_preset(const Preset& /*preset*/, NodeTest& /*test*/) const {}

  /// If the command uses this launcher, replaces its choice of nodes. Returns true if the command then runs
  /// on {nodes}, so that no later launcher need be asked.
  virtual bool aim(LaunchCommand& /*command*/) const { return false; }
  /// Makes the command run once on each of {nodes}. Returns false if this launcher cannot do that.
  virtual bool start_on_each_node(LaunchCommand& /*command*/) const { return false; }

  /// After a timeout, cancels a job that `command` submitted and that outlives it. Returns true if that job
  /// was still in the queue.
  virtual bool cancel_submitted_job(const std::string& /*command*/,
                                    const base::ProcessResult& /*process*/) const {
    return false;
  }
};

const Launcher& torchrun_launcher();
const Launcher& sbatch_launcher();
const Launcher& srun_launcher();
const Launcher& mpirun_launcher();
const Launcher& kubernetes_launcher();

/// In the order in which they are asked.
std::span<const Launcher* const> launchers();
std::vector<std::string> preset_names();
/// The first preset that suits a cluster of that scheduler, or "".
std::string preset_for(std::string_view scheduler);

}  // namespace gpuforensics::fleet
