#pragma once

#include <optional>
#include <string>

#include "fleet/isolate/ledger.hpp"
#include "fleet/shell.hpp"

namespace gpuforensics::fleet {

/// A command that exercises some nodes, and what makes a run of it a failure.
struct NodeTest {
  /// With {nodes} and {count}.
  std::string command;
  /// What the ledger calls it, if not `command`.
  std::string name;
  base::Duration timeout = std::chrono::minutes(30);
  /// A regular expression whose one group is the figure that the bounds apply to; the last match counts.
  /// Empty means the average bus bandwidth of nccl-tests, in GB/s.
  std::string measure;
  std::optional<double> at_least;
  std::optional<double> at_most;
  /// Settings that change the outcome, and that `name` leaves out.
  std::string settings;
  /// Starts it even on nodes that run other work.
  bool allow_busy = false;
  /// It is meant to be one run of nccl-tests across all the nodes.
  bool is_one_benchmark = false;
  /// A run that passes over TCP does not count.
  bool needs_rdma = false;
};

/// Throws for a command that cannot be aimed at nodes, or a `measure` that cannot work.
void validate(const NodeTest& test);
/// Equal for two tests only if their outcomes can be compared.
TestIdentity identity_of(const NodeTest& test);

/// {nodes} and {count}.
Placeholders placeholders_for(const HostGroup& nodes);

/// Runs the test on `run.nodes` and fills in the outcome. Throws if it was interrupted or did not run on
/// them, which says nothing about them.
base::ProcessResult run_node_test(const NodeTest& test, TestRun& run, const Cancelled& cancelled);

}  // namespace gpuforensics::fleet
