#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collect/context.hpp"
#include "collect/workload.hpp"
#include "extract/job_facts.hpp"

namespace gpuforensics::collect {

/// What is known of a job beyond its attempts.
struct SlurmJob {
  std::string id;  // as "8812" or "8800_12"
  std::string raw_id;
  /// Set only for a job in a federation, which may have run on another cluster than this one.
  std::string cluster;
  std::string name;
  std::string work_dir;
  std::string submit_line;  // its words joined by spaces, with nothing quoted
  std::string script;
  std::vector<std::string> outputs;
  std::optional<std::int64_t> uid;
};

/// "8812" for a component of a heterogeneous job, "8812+1".
std::string whole_job_id(const extract::SchedulerRecord& record);

/// The shell pattern of the output file in a row of squeue.
std::vector<std::string> listed_slurm_outputs(const extract::SchedulerRecord& record);

/// Stores the batch script and returns it. Empty, with a gap, if it cannot be had.
std::string capture_script(const SlurmJob& job, const Context& context);

/// Adds the files that the job wrote to `workload`, and a gap if a requeue has overwritten its output.
void find_job_files(const SlurmJob& job, std::size_t attempts, Workload& workload, const Context& context);

}  // namespace gpuforensics::collect
