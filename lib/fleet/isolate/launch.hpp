#pragma once

#include <cstdint>
#include <string>

#include "fleet/isolate/launchers/launcher.hpp"

// Ready-made commands for a NodeTest.
namespace gpuforensics::fleet {

/// Sets the command that runs nccl-tests with one process a GPU.
void use_preset(NodeTest& test, const Preset& preset);

/// Sets the command that replays the recipe at `path`, and returns the recipe's nodes. Throws if a secret
/// that the command needs is not in the environment.
HostGroup use_recipe(NodeTest& test, const std::string& path);

/// A job's launch command, with its own choice of nodes replaced by {nodes} and {count}. Throws an Error at
/// `place` if no launcher understands it.
std::string aim_launch(const std::string& command, std::optional<std::int64_t> ranks_per_node,
                       const std::string& place);

}  // namespace gpuforensics::fleet
