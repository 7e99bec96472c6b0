#pragma once

#include <string>
#include <vector>

#include "collect/context.hpp"
#include "collect/processes/running_job.hpp"
#include "collect/transports/shell.hpp"
#include "collect/workload.hpp"

// Finds jobs by their processes, where no scheduler tells of them.
namespace gpuforensics::collect {

/// What runs on some nodes.
struct RunningJobs {
  /// In the order of `join_job_parts`.
  std::vector<RunningJob> jobs;
  /// For each node that did not answer, so that it need not be waited for again.
  std::vector<bundle::Record> unreached;
  /// For each node whose ranks could not all be seen.
  std::vector<bundle::Record> gaps;
  /// When the nodes had answered.
  Clock::time_point seen;
};

/// Asks the hosts of `nodes`. Stores nothing in `context.evidence`.
RunningJobs find_running_jobs(const Workload& nodes, const Context& context);

/// Whether this machine has ranks, even if they are another user's.
bool ranks_run_here(const Context& context);

}  // namespace gpuforensics::collect
