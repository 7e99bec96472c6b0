#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collect/processes/job_part.hpp"

namespace gpuforensics::collect {

/// A job that is known only by its processes.
struct RunningJob {
  /// Never empty. A host can have several.
  std::vector<JobPart> parts;

  /// Its first node's outermost launcher, or else its first rank.
  Pid pid() const;
  /// Such as "pid4711".
  std::string id() const;
  std::vector<std::string> hosts() const;
  std::int64_t rank_count() const;
  /// The ranks that its variables count, and that were not found.
  std::int64_t ranks_elsewhere() const;
  base::Duration age() const;
  /// How long ago it last printed. Empty unless all of its output is in files.
  std::optional<base::Duration> silence() const;
};

/// Joins the parts that share a rendezvous and have no rank in common. The job that has been silent longest
/// comes first, and a lone process after all that have several. A file that two jobs print to is the output
/// of neither.
std::vector<RunningJob> join_job_parts(std::vector<JobPart> parts);

}  // namespace gpuforensics::collect
