#include "fleet/watch/node_condition.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "fleet/schedulers/scheduler.hpp"
#include "fleet/shell.hpp"
#include "fleet/stored.hpp"

namespace gpuforensics::fleet {

/// kubectl needs the Node's exact name, which often has a domain that the host's own name lacks.
std::string NodeCondition::node_name() {
  if (!node_name_.empty()) return node_name_;
  try {
    node_name_ = node_name_in(host_, make_kubernetes_scheduler()->nodes()).value_or(host_);
  } catch (const base::Error&) {
    return host_;  // an account may be allowed to patch its node, and not to list them all
  }
  return node_name_;
}

std::optional<WatchEvent> NodeCondition::publish(const std::vector<std::string>& problems, base::Time now) {
  constexpr std::chrono::minutes heartbeat(5);
  const std::string message =
      problems.empty() ? "No fault has been seen." : base::shorten(base::join(problems, " "), 1000);
  const bool has_changed = message != message_;
  if (!has_changed && !is_due(published_, heartbeat, now)) return std::nullopt;
  if (has_changed) changed_ = now;
  const char* status = problems.empty() ? "False" : "True";
  if (apply_) {
    const base::Json condition{{"type", "GPUNodeProblem"},
                               {"status", status},
                               {"reason", problems.empty() ? "NoFault" : "FaultSeen"},
                               {"message", message},
                               {"lastHeartbeatTime", time_json(now)},
                               {"lastTransitionTime", time_json(changed_)}};
    const base::Json patch{{"status", {{"conditions", base::Json::array({condition})}}}};
    run_client({"kubectl", "patch", "node", node_name(), "--subresource=status", "--patch",
                base::dump_json_line(patch)});
  }
  message_ = message;
  published_ = now;
  if (!has_changed) return std::nullopt;
  return WatchEvent{"watch", "watch.condition", WatchEvent::Severity::info,
                    fmt::format("The node condition GPUNodeProblem {} {}.",
                                apply_ ? "is now" : "would, with --apply, be", status)};
}

}  // namespace gpuforensics::fleet
