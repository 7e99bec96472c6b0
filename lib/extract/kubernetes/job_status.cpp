#include "extract/kubernetes/job_status.hpp"

#include <algorithm>

#include "base/collections.hpp"
#include "base/json.hpp"
#include "base/rank.hpp"
#include "extract/kubernetes/job_kinds.hpp"

namespace gpuforensics::extract::job {
namespace {

void note_job_failure(KubeReason reason, JobStatus& status) {
  const TerminalState state = state_for_reason(reason);
  status.state = state == TerminalState::unknown ? TerminalState::failed : state;
  status.failures.push_back(std::move(reason));
}

void read_job_condition(const base::Json& condition, JobStatus& status) {
  if (base::json_text(condition, "status") != "True") return;
  const std::string type = base::json_text(condition, "type");
  const KubeReason reason = kube_reason_of(condition);
  if (type == "Admitted" || type == "Running" || type == "PodsReady" || type == "Available") {
    if (status.start.empty()) status.start = reason.time;
    if (status.state == TerminalState::unknown) status.state = TerminalState::running;
    return;
  }
  if (type == "Failed" || type == "Evicted" || (type == "Finished" && reason.reason == "Failed")) {
    note_job_failure(reason, status);
  } else if (type == "Complete" || type == "Completed" || type == "Succeeded" ||
             (type == "Finished" && reason.reason != "OutOfSync" && reason.reason != "OwnerNotFound")) {
    status.state = TerminalState::completed;
  } else {
    return;
  }
  status.end = reason.time;
  status.ending = reason.reason.empty() ? type : reason.reason;
}

void read_job_phase(const base::Json& object, const JobKind& kind, JobStatus& status) {
  const auto phase = std::ranges::find_if(kind.phases, [&](const JobKind::Phase& one) {
    return base::has(one.values, base::json_text(object, one.path));
  });
  if (phase == kind.phases.end()) return;
  status.state = phase->state;
  if (status.state == TerminalState::running) return;
  KubeReason reason = kube_reason_of(base::json_at(object, kind.outcome));
  status.end = reason.time = base::json_text(object, kind.ended);
  status.ending = reason.reason.empty() ? base::json_text(object, phase->path) : reason.reason;
  // A policy that ends the job when a pod fails leaves the same phase as a user who stops it.
  const bool has_failures = base::json_int(object, "status.failed").value_or(0) > 0;
  if (status.state == TerminalState::failed || (status.state == TerminalState::cancelled && has_failures))
    note_job_failure(std::move(reason), status);
}

/// An attempt lasts from a Running phase to the next Restarting.
void read_job_history(const base::Json::array_t& history, JobStatus& status) {
  std::string start;
  bool is_restarting = false;
  for (const base::Json& entry : history) {
    const std::string phase = base::json_text(entry, "status");
    const std::string time = base::json_text(entry, "lastTransitionTime");
    if (phase == "Running" && start.empty()) start = time;
    if (phase == "Restarting" && !start.empty()) status.earlier.push_back({std::exchange(start, {}), time});
    if (phase != "Failed") is_restarting = phase == "Restarting";
  }
  // The restart that reaches the limit is counted, and never happens.
  if (is_restarting && status.restarts > 0) status.restarts = status.restarts.value_or(1) - 1;
  if (start.empty() && !status.earlier.empty()) {
    start = status.earlier.back().start;
    if (status.state == TerminalState::unknown) {
      status.state = TerminalState::failed;
      status.ending = "Restarting";
      status.end = status.earlier.back().end;
    }
    status.earlier.pop_back();
  }
  status.start = start;
}

}  // namespace

KubeReason kube_reason_of(const base::Json& object) {
  KubeReason reason{{},
                    base::json_text(object, "reason"),
                    base::json_text(object, object.contains("note") ? "note" : "message")};
  for (const char* field : {"finishedAt", "lastTransitionTime", "firstTimestamp", "eventTime",
                            "lastTimestamp", "deprecatedFirstTimestamp"}) {
    if (reason.time.empty()) reason.time = base::json_text(object, field);
  }
  return reason;
}

JobStatus job_status_of(const base::Json& object) {
  JobStatus status{.start = base::json_text(object, "status.startTime")};
  if (base::json_int(object, "status.active").value_or(0) > 0) status.state = TerminalState::running;
  for (const base::Json& node : base::json_items(object, "status.unhealthyNodes"))
    status.lost_node = base::json_text(node, "name");
  for (const base::Json& condition : base::json_items(object, "status.conditions"))
    read_job_condition(condition, status);
  const JobKind* kind = job_kind_of(object);
  if (kind == nullptr) return status;
  read_job_phase(object, *kind, status);
  if (!kind->restarts.empty()) status.restarts = base::numbered<int>(base::json_int(object, kind->restarts));
  if (!kind->history.empty()) read_job_history(base::json_items(object, kind->history), status);
  if (!kind->failures.empty()) {
    const int failures = base::numbered<int>(base::json_int(object, kind->failures)).value_or(0);
    status.restarts = std::max(0, failures - (status.failures.empty() ? 0 : 1));
  }
  return status;
}

}  // namespace gpuforensics::extract::job
