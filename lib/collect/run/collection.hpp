#pragma once

#include <optional>
#include <string>
#include <vector>

#include "attribute/verdict/verdict.hpp"
#include "collect/context.hpp"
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
};

/// One collection from a live cluster into `context.evidence`.
class Collection {
 public:
  /// Asks the scheduler. Throws for a bad setting or a job that does not exist, before any node is contacted.
  Collection(Request request, const Context& context);

  /// Takes what dies soonest first: a running job's state, its logs, the nodes, and then the backends.
  void gather();
  /// Runs the vendor's own collector, which may change a device's state, on `suspects` or on the only node.
  void run_vendor_tools(const std::vector<std::string>& suspects);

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

/// The nodes that a verdict blames, or cannot clear.
std::vector<std::string> suspect_hosts(const attribute::Verdict& verdict);

}  // namespace gpuforensics::collect
