#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fleet/remediate/action_log.hpp"
#include "fleet/remediate/policy.hpp"
#include "fleet/schedulers/scheduler.hpp"

namespace gpuforensics::fleet {

/// Whether one culprit of one verdict is to be drained.
struct DrainDecision {
  /// Has a host, as the scheduler names it, wherever the verdict has one.
  NodeCase node;
  /// Why not, as a clause. Empty means drain.
  std::string refusal;
};

/// What is known of the cluster when deciding.
struct ClusterView {
  std::string name;
  /// Empty in a plan that was made where the scheduler cannot be reached.
  std::optional<ClusterNodes> nodes;
  RemediationState state;
  base::Time now;
};

/// Applies the checks that no policy can switch off, and then the policy's rules.
DrainDecision decide_drain(const RemediationPolicy& policy, const attribute::Verdict& verdict,
                           const Culprit& culprit, const ClusterView& cluster);

/// `inventory` has a line for each GPU that the node has now. A GPU that is merely absent was not replaced:
/// it may have fallen off the bus.
bool was_replaced(const NodeCase& node, const std::string& inventory);

/// Why taking out `adding` more nodes would pass a cap, as a clause, or "".
std::string breaker_objection(const RemediationPolicy& policy, const ClusterView& cluster,
                              const std::vector<std::string>& adding);

/// The reason that is left with the scheduler, by which the node is later known as ours.
std::string drain_reason(const NodeCase& node);
bool is_held_by_us(const NodeCase& node, const NodeStatus& status);

}  // namespace gpuforensics::fleet
