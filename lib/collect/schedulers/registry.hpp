#pragma once

#include <vector>

#include "collect/schedulers/scheduler.hpp"

namespace gpuforensics::collect {

/// The site's own `workload_command`.
const Scheduler& site_scheduler();
const Scheduler& slurm_scheduler();
const Scheduler& kubernetes_scheduler();

/// All of them, in the order in which they are asked.
const std::vector<const Scheduler*>& schedulers();

}  // namespace gpuforensics::collect
