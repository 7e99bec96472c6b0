#pragma once

#include <cstdint>
#include <string>

#include "fleet/isolate/node_test.hpp"

// Ready-made commands for a NodeTest.
namespace gpuforensics::fleet {

struct Preset {
  std::string launcher;  // srun, mpirun or kubernetes
  std::string program = "all_reduce_perf -b 512M -e 4G -f 2 -g 1 -c 1";
  std::uint64_t gpus_per_node = 8;
  /// More arguments for srun, mpirun or kubectl, as shell text.
  std::string arguments;
  std::string image;  // for kubernetes
};

/// Sets the command that runs nccl-tests with one process a GPU.
void use_preset(NodeTest& test, const Preset& preset);

/// Sets the command that replays the recipe at `path`, and returns the recipe's nodes. Throws if a secret
/// that the command needs is not in the environment.
HostGroup use_recipe(NodeTest& test, const std::string& path);

/// A job's launch command, with its own choice of nodes replaced by {nodes} and {count}. It understands
/// srun, sbatch, mpirun and torchrun, and throws an Error at `place` for any other launcher.
std::string aim_launch(const std::string& command, std::optional<std::int64_t> ranks_per_node,
                       const std::string& place);

}  // namespace gpuforensics::fleet
