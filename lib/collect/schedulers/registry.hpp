#pragma once

#include <vector>

#include "collect/schedulers/scheduler.hpp"

namespace gpuforensics::collect {

/// The site's own `workload_command`.
const Scheduler& site_scheduler();
const Scheduler& slurm_scheduler();
const Scheduler& pbs_scheduler();
const Scheduler& lsf_scheduler();
const Scheduler& kubernetes_scheduler();

/// All of them, in the order in which they are asked.
const std::vector<const Scheduler*>& schedulers();
/// The names that --scheduler takes.
std::vector<std::string> scheduler_names();

/// Those that are present here. If the configuration names one, it is the only one beside the site's command.
std::vector<const Scheduler*> present_schedulers(const Config& config);

/// Who describes a job that `lister` found: the site's command takes every id that goes with --job.
const Scheduler& describer_for(const Scheduler& lister, const Config& config);

}  // namespace gpuforensics::collect
