#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "fleet/shell.hpp"

// The schedulers whose nodes `remediate` and `watch` can take out of service and put back. A new one is a
// file in this folder that implements Scheduler, its `make_` function below, and a row of the table in
// scheduler.cpp.
namespace gpuforensics::fleet {

struct NodeStatus {
  /// It takes no new work, for whatever reason.
  bool out = false;
  /// A person or a program took it out, with `reason`. A node that merely stopped answering is not held.
  bool held = false;
  /// As it was given, without what the scheduler has added to it since.
  std::string reason;
};

/// By the name that the scheduler uses.
using ClusterNodes = std::map<std::string, NodeStatus>;

/// The scheduler's name for `host`.
/// Logs and the scheduler may differ in whether they give the domain, but two domains must agree.
std::optional<std::string> node_name_in(const std::string& host, const ClusterNodes& nodes);

/// A cluster, reached through the site's own client programs. Each call throws if they fail.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  /// Empty if it has no name.
  virtual std::string cluster() = 0;
  virtual ClusterNodes nodes() = 0;
  /// Work that a repair would destroy is still running there.
  virtual bool is_busy(const std::string& node) = 0;
  /// The ids of the jobs on `nodes`, except the allocation that this process runs in. Every scheduler is
  /// asked, so one that the site does not run answers with none, and does not throw.
  virtual std::vector<std::string> other_jobs(const std::vector<std::string>& nodes,
                                              const Cancelled& cancelled) = 0;

  /// Keeps new work off the node. Running work is left to finish.
  virtual void drain(const std::string& node, const std::string& reason) = 0;
  virtual void resume(const std::string& node) = 0;
  /// Removes what `drain` left on a node that somebody else has since returned to service.
  virtual void forget(const std::string& node) = 0;
};

std::unique_ptr<Scheduler> make_slurm_scheduler();
std::unique_ptr<Scheduler> make_kubernetes_scheduler();

/// As policies and verdicts spell them. The first is the default.
std::vector<std::string> scheduler_names();
/// Throws for any other name.
std::unique_ptr<Scheduler> make_scheduler(const std::string& name);

}  // namespace gpuforensics::fleet
