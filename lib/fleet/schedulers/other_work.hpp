#pragma once

#include "fleet/shell.hpp"

namespace gpuforensics::fleet {

/// What `command` would disturb on `nodes`, as a clause, or "". A test harms other work and is slowed by it.
/// Only a command that starts through ssh, mpirun or the like is checked, since a scheduler places any other.
/// Other work is a scheduler's job, except the allocation that this process runs in, or any process on a GPU.
std::string other_work(const std::string& command, const std::vector<std::string>& nodes,
                       const Cancelled& cancelled);

}  // namespace gpuforensics::fleet
