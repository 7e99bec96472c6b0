#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "collect/window.hpp"

namespace gpuforensics::collect {

struct Context;
class Scheduler;

struct FilePattern {
  enum class Source {
    user,      // every match is wanted
    output,    // the scheduler's own output file: its absence is a gap
    inferred,  // a match counts only if the job's owner wrote it while the job ran
  };

  /// An absolute shell pattern, or one under "~/". A folder stands for the files below it, and "%h" for the
  /// name of one of the job's hosts.
  std::string glob;
  Source source = Source::inferred;
  /// For an output: the pattern of the file that the scheduler will make of it, if this is only where it is
  /// held meanwhile. Either one is enough.
  std::string stands_for;

  bool operator==(const FilePattern&) const = default;
  bool operator<(const FilePattern& other) const {
    return std::tie(glob, source) < std::tie(other.glob, other.source);
  }
};

/// What a scheduler, or the operator, says is to be collected.
struct Workload {
  /// Null for a list of nodes.
  const Scheduler* described_by = nullptr;
  /// The name of that scheduler or, from a `workload_command`, the name that it printed.
  std::string scheduler;
  std::string id;
  /// The Slurm job that srun can enter, which for a task of an array is not `id`.
  std::string slurm_id;
  /// The cluster that holds it, in a federation.
  std::string slurm_cluster;
  /// The variable that marks the job's processes, such as SLURM_JOB_ID, and its value in them. For a task of
  /// an array that need not be `id`. Both are empty if there is no such variable.
  std::string job_variable;
  std::string job_value;
  /// Those of the chosen attempts.
  std::vector<std::string> hosts;
  Window span;
  /// From the first attempt's start to the last one's end.
  Window lifetime;
  /// The hosts that it is still running on.
  std::vector<std::string> running_on;
  /// This program is running as a part of it, as a batch script's trap does.
  bool is_our_own = false;
  /// What ends it. It is only ever printed.
  std::vector<std::string> cancel_command;

  std::optional<std::int64_t> owner;  // a uid
  std::string owner_home;             // as a shell pattern
  std::string work_dir;
  std::vector<FilePattern> files;
  /// Set where the scheduler itself serves the job's logs.
  std::function<void(const Context&)> read_logs;

  std::string kube_namespace;
  std::vector<std::string> pods;
  /// A regular expression for the names that its controller gives pods, deleted ones too. It may be empty.
  std::string pod_pattern;
  /// By host: what follows `kubectl exec -i` to enter the job's container, or the site's agent, there.
  std::map<std::string, std::vector<std::string>> job_containers;
  std::map<std::string, std::vector<std::string>> agent_containers;

  /// `span` with a margin on each side.
  Window window() const {
    constexpr std::chrono::minutes margin(5);
    return {span.since - margin, span.until + margin};
  }
};

/// One run of a job, as its scheduler tells it.
struct Attempt {
  std::vector<std::string> hosts;
  base::Time start;
  std::optional<base::Time> end;  // none while it runs
};

/// Fills in the hosts and times of `workload` from `attempts`, which must not be empty. `choice` is a number
/// from 1, "last", or empty for all. Throws if there is no such attempt.
void choose_attempts(std::vector<Attempt> attempts, const std::string& choice, Workload& workload);

}  // namespace gpuforensics::collect
