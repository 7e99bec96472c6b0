#pragma once

#include <optional>
#include <string>
#include <vector>

#include "attribute/verdict/verdict.hpp"
#include "collect/context.hpp"
#include "collect/run/unscheduled.hpp"
#include "collect/schedulers/scheduler.hpp"
#include "collect/summary.hpp"
#include "collect/transports/fanout.hpp"
#include "collect/workload.hpp"

namespace gpuforensics::collect {

/// What the operator asked for. A job and nodes together mean those nodes of that job.
struct Request {
  /// Null if only nodes are asked for.
  const Scheduler* scheduler = nullptr;
  JobChoice job;
  std::vector<std::string> nodes;
  bool local = false;
  std::optional<base::Time> since;
  std::optional<base::Time> until;
  bool trigger_dump = false;
  bool vendor = false;
  /// With no scheduler: a process of the job that is wanted, as typed, and what `look_for_running_job` found.
  std::string pid;
  std::optional<UnscheduledJobs> unscheduled;
  /// The job was picked from a list, and the typed times applied only to that.
  bool is_from_list = false;
  /// The files and folders that go into the bundle anyway, and are not fetched again.
  std::vector<std::string> inputs;
  /// What could not be learnt while the job was looked for.
  std::vector<bundle::Record> gaps;
};

/// For a request of nodes alone, sets `request.unscheduled`. It comes before the bundle is opened, which is
/// made for the job that it finds. `inputs` are the paths that the operator gave.
void look_for_running_job(Request& request, const std::vector<std::string>& inputs, const Context& context);

/// Whether `Collection::revisit` has anything to run, so that a verdict is needed before the bundle is
/// sealed.
bool may_revisit(const Request& request, const Context& context);

/// One collection from a live cluster into `context.evidence`.
class Collection {
 public:
  /// Asks the scheduler. Throws for a bad setting or a job that does not exist, before any node is contacted.
  Collection(Request request, const Context& context);

  /// Takes what dies soonest first: a running job's state, its logs, the nodes, and then the backends.
  void gather();
  /// Goes back to the nodes that `verdict` points to. It takes what a claim for a broken part
  /// needs and, if asked, runs the vendor's own collector, which may change a device's state.
  void revisit(const std::optional<attribute::Verdict>& verdict);

  /// Every command that those two would run, as a commented script.
  std::string plan() const;
  Summary summary() const;

 private:
  std::vector<Phase> live_phases() const;

  Request request_;
  const Context& context_;
  Workload workload_;
  Fanout fanout_;
};

}  // namespace gpuforensics::collect
