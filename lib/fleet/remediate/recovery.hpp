#pragma once

#include "fleet/remediate/remediate.hpp"

namespace gpuforensics::fleet {

/// What the parts of one remediation run share.
struct RemediationRun {
  const RemediationPolicy& policy;
  Scheduler& scheduler;
  const RemediationRequest& request;
  ActionLog log;
  Remediation result;

  /// Reports a step and, when applying, logs it.
  void record(const LoggedAction& step);
  /// Logs that a step begins, so that a run that dies in it leaves a trace.
  void begin(const std::string& action, const std::string& host, const std::string& detail) const;
  bool is_cancelled() const { return request.cancelled && request.cancelled(); }
};

/// Closes the case of a node that somebody else has resumed or taken over. Returns false for one still ours.
bool release_if_not_ours(RemediationRun& run, const NodeCase& node, const ClusterNodes& nodes);

/// Collects, repairs, certifies and resumes one node, stopping at the first step that must wait or fails.
void recover(RemediationRun& run, const std::string& host);
/// The steps that `recover` would take.
void plan_recovery(RemediationRun& run, const NodeCase& node);

}  // namespace gpuforensics::fleet
