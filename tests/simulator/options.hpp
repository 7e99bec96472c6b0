#pragma once

#include <string>
#include <string_view>

#include "simulator/simulator.hpp"

// A scenario as words such as "fault=gpu_off_bus ranks=64 noise=1", so that a test can print how to repeat
// it.
namespace gpuforensics::simulator {

/// Throws for an unknown name or a bad value. `size=1G` sets the steps.
Scenario parse_scenario(std::string_view words);

/// The names and their defaults, for a usage message.
std::string scenario_usage();

}  // namespace gpuforensics::simulator
