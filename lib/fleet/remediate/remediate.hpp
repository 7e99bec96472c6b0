#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "attribute/analysis.hpp"
#include "base/json_fwd.hpp"
#include "fleet/remediate/action_log.hpp"
#include "fleet/remediate/policy.hpp"
#include "fleet/schedulers/scheduler.hpp"

namespace gpuforensics::fleet {

struct RemediationRequest {
  std::vector<attribute::Verdict> verdicts;
  /// The rules for judging the evidence that is fetched from a node to confirm its fault. If null, none is
  /// fetched.
  std::shared_ptr<const attribute::Ruleset> ruleset;
  /// Without it nothing is changed or written, and the steps are a plan.
  bool apply = false;
  /// Leaves collecting, repairing and certifying to a later run.
  bool drain_only = false;
  bool reset_breaker = false;
  /// Nodes that a person has repaired.
  std::vector<std::string> repaired;
  Cancelled cancelled;
  /// Told when a long step starts.
  std::function<void(const LoggedAction&)> on_start;
};

struct Remediation {
  bool applied = false;
  std::vector<LoggedAction> steps;
  /// The nodes that remediation holds, after the run.
  std::vector<std::string> out;
  std::string tripped;  // as in RemediationState
  /// What a plan could not check, as sentences.
  std::vector<std::string> warnings;

  /// A step other than certification failed, which is the tool's trouble and not the node's.
  bool has_errors() const;
};

/// Drains what the verdicts and the policy call for, and takes every node that is out as far towards its
/// return as it can go.
Remediation remediate(const RemediationPolicy& policy, Scheduler& scheduler,
                      const RemediationRequest& request);

/// The gpuforensics.remediation/1 document.
base::Json to_json(const Remediation& remediation);

}  // namespace gpuforensics::fleet
