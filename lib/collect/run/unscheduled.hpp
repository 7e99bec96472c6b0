#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collect/evidence.hpp"
#include "collect/transports/running_jobs.hpp"
#include "collect/workload.hpp"

// Collecting a job that no scheduler tells of. A bundle holds one job, so one of those that run is chosen.
namespace gpuforensics::collect {

struct UnscheduledJobs {
  /// Its `jobs` are those that are left out.
  RunningJobs running;
  std::optional<RunningJob> chosen;
  /// The operator gave its logs as INPUT, so it is only sampled.
  bool has_logs = false;

  /// The id that the bundle is made for, or "".
  std::string id() const { return chosen && !has_logs ? chosen->id() : ""; }
};

/// Chooses the job of the process `pid`, which is PID or HOST:PID; or else one that writes to `inputs`; or
/// else, if there are none, the first. Throws if no job has that process.
UnscheduledJobs choose_running_job(RunningJobs running, const std::string& pid,
                                   const std::vector<std::string>& inputs);

/// Makes `workload`, which lists the nodes that were asked, that of the chosen job.
void describe_running_job(const UnscheduledJobs& jobs, Workload& workload);

/// Stores what a scheduler's record would say of the chosen job, and a gap for each thing that is out of
/// reach.
void store_running_job(const UnscheduledJobs& jobs, const Workload& workload, Evidence& evidence);

}  // namespace gpuforensics::collect
