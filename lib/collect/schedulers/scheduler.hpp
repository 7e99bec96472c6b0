#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collect/context.hpp"
#include "collect/workload.hpp"

// What `collect` needs of a scheduler. To add one, implement `Scheduler` in a file of this folder and list it
// in registry.cpp. The readers of the records that it stores go in lib/extract.
namespace gpuforensics::collect {

/// Which jobs to list.
struct JobQuery {
  /// A job is listed if it ran at some time in here.
  Window window;
  /// Everybody's jobs, and not only those of the user who asks.
  bool all_users = false;
  /// If set, every job of this name, however it ended. If not, the jobs that failed and those that run.
  std::string name;
};

/// One line of a scheduler's list of jobs.
struct ListedJob {
  enum class Standing {
    failed,   // one of its attempts failed, even if it was then run again
    running,  // it runs, and no attempt has failed
    ended,    // it completed or was cancelled
  };

  /// As `Scheduler::describe` takes it.
  std::string id;
  std::string name;
  std::string user;
  Standing standing = Standing::failed;
  /// In the scheduler's own word, such as "NODE_FAIL".
  std::string state;
  std::vector<std::string> hosts;
  /// When it failed or ended. For a running job, when it started.
  base::Time time;
  /// When a running job last wrote to its log, if that can be seen. A long silence makes it look hung.
  std::optional<base::Time> last_output;
};

/// The job to collect.
struct JobChoice {
  /// The scheduler's id for it. For Kubernetes, NAMESPACE/NAME or NAMESPACE/KIND/NAME.
  std::string id;
  /// Kubernetes labels that pick the pods. `id` is then only a namespace, or empty.
  std::string selector;
  /// A number from 1, "last", or empty for all.
  std::string attempt;
};

/// One kind of scheduler. It keeps no state, only reads, and runs its clients through `Context::run`, which
/// applies the timeout and shows the command in a dry run.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  /// As in a verdict, such as "slurm".
  virtual std::string_view name() const = 0;
  /// As in a sentence, such as "Slurm".
  virtual std::string_view title() const = 0;
  /// The flag of `collect` that takes its job ids.
  virtual std::string_view job_flag() const { return "--job"; }

  /// Whether its clients are installed here. No server is asked.
  virtual bool is_present(const Config& config) const = 0;
  /// Whether `text` has the form of one of its job ids. Anything else is taken for a job's name.
  virtual bool is_job_id(std::string_view text) const = 0;
  /// The job that this program runs in, as its environment tells; or "".
  virtual std::string surrounding_job() const { return {}; }
  /// What `attribute --job` calls the job `id`, or "" where that is known only from the evidence.
  virtual std::string evidence_id(const std::string& id) const { return job_flag() == "--job" ? id : ""; }

  /// Each job once, in any order. Throws, with the reason, if the scheduler cannot be asked. If only some
  /// jobs can be listed, it says why with `report_partial_list`.
  virtual std::vector<ListedJob> list_jobs(const JobQuery& query, const Context& context) const = 0;

  /// Stores the scheduler's records of the job in `context.evidence`, and returns its nodes, times and files.
  /// A record that cannot be had is stored as a gap. Throws if there is no such job.
  ///
  /// Nodes are reached by ssh, unless the workload names a way into the job for one of collect/transports:
  /// `slurm_id` for srun, or `job_containers` for kubectl.
  virtual Workload describe(const JobChoice& job, const Context& context) const = 0;
};

inline void report_partial_list(const std::string& reason, const Context& context) {
  context.evidence.add_gap(as_gap(workload_record("jobs", "workload"), Status::unreadable, reason, ""));
}

}  // namespace gpuforensics::collect
