#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collect/schedulers/scheduler.hpp"

// Finds the job to collect when the operator has given no id.
namespace gpuforensics::collect {

/// A running job whose log has been silent for this long looks hung. It is the default timeout of a
/// collective in PyTorch, so ordinary pauses, such as for a checkpoint, are shorter.
constexpr std::chrono::minutes hung_silence(10);

/// What was typed. Without `since` a day is searched, and for a name a month if the day has no such job.
struct JobSearch {
  std::optional<base::Time> since;
  std::optional<base::Time> until;
  bool all_users = false;
  std::string name;
};

/// What one scheduler listed. Each list has the newest job first.
struct FoundJobs {
  /// Null if no scheduler answered.
  const Scheduler* scheduler = nullptr;
  Window window;
  /// The jobs that failed or look hung. Where none of a given name did, all jobs of that name.
  std::vector<ListedJob> candidates;
  /// Those that run and do not look hung.
  std::vector<ListedJob> running;
  /// Other users' candidates. They are looked for only if the user has none.
  std::vector<ListedJob> of_others;
  /// Why a scheduler did not answer, or answered only in part. Each starts with its name.
  std::vector<std::string> problems;
};

bool looks_hung(const ListedJob& job);

/// Asks the schedulers that are present in turn, until one has a candidate.
FoundJobs find_jobs(const JobSearch& search, const Context& context);

/// The failed jobs of the first scheduler that answers, in `candidates`. Throws if none answers.
FoundJobs find_failed_jobs(const JobSearch& search, const Context& context);

/// The scheduler that takes `id` with --job. Where several are present it is the one that knows the job. Null
/// if `id` is a job's name. Throws if no scheduler is present.
const Scheduler* scheduler_for_id(const std::string& id, const Context& context);

/// What `scheduler` says of a job, with nothing stored. Throws as `Scheduler::describe` does.
Workload preview_job(const Scheduler& scheduler, const std::string& id, const Context& context);

}  // namespace gpuforensics::collect
