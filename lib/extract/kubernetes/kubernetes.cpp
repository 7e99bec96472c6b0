#include "extract/kubernetes/kubernetes.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "extract/toolkit/source_text.hpp"

namespace gpuforensics::extract::job {
namespace {

struct ReasonMeaning {
  std::string_view reason;
  std::string_view message_part;  // in lower case
  std::string_view kind;
  TerminalState state;
  bool blames_node;
};

/// The first row that fits decides.
const ReasonMeaning* meaning_of(std::string_view reason, std::string_view message) {
  using enum TerminalState;
  static constexpr ReasonMeaning meanings[] = {
      {"OOMKilled", "", "kubernetes.oom_killed", failed, true},
      {"Evicted", "memory", "kubernetes.evicted_for_memory", failed, true},
      {"Evicted", "storage", "kubernetes.evicted_for_disk", failed, true},
      {"Evicted", "diskpressure", "kubernetes.evicted_for_disk", failed, true},
      {"Evicted", "emptydir", "kubernetes.evicted_for_disk", failed, true},
      {"Evicted", "", "kubernetes.evicted", preempted, false},
      {"EvictionByEvictionAPI", "", "kubernetes.evicted", preempted, false},
      {"TerminationByKubelet", "shutdown", "kubernetes.evicted", preempted, false},
      {"Terminated", "shutdown", "kubernetes.evicted", preempted, false},
      {"NodeShutdown", "", "kubernetes.evicted", preempted, false},
      {"Preempted", "", "kubernetes.preempted", preempted, false},
      {"Preempting", "", "kubernetes.preempted", preempted, false},
      {"PreemptionByScheduler", "", "kubernetes.preempted", preempted, false},
      {"Evict", "preempt", "kubernetes.preempted", preempted, false},  // Volcano's scheduler
      {"Evict", "reclaim", "kubernetes.preempted", preempted, false},
      {"Evict", "", "kubernetes.evicted", preempted, false},
      {"DeletionByTaintManager", "", "kubernetes.pod_lost_node", node_fail, true},
      {"DeletionByPodGC", "", "kubernetes.pod_lost_node", node_fail, true},
      {"NodeLost", "", "kubernetes.pod_lost_node", node_fail, true},
      {"NodeFailures", "", "kubernetes.pod_lost_node", node_fail, true},
      {"NodeNotReady", "", "kubernetes.node_not_ready", unknown, true},
      {"DeadlineExceeded", "", "kubernetes.deadline", timeout, false},
      {"Deactivated", "maximum execution time", "kubernetes.deadline", timeout, false},
      {"Deactivated", "", "kubernetes.stopped", cancelled, false},
      {"AdmissionCheck", "", "kubernetes.stopped", cancelled, false},
      {"ClusterQueueStopped", "", "kubernetes.stopped", cancelled, false},
      {"LocalQueueStopped", "", "kubernetes.stopped", cancelled, false},
      {"PodsReadyTimeout", "", "kubernetes.pods_not_ready", failed, false},
      {"UnexpectedAdmissionError", "", "kubernetes.not_admitted", failed, true},
      {"TopologyAffinityError", "", "kubernetes.no_room", failed, true},
      {"SMTAlignmentError", "", "kubernetes.no_room", failed, true},
      {"OutOf", "", "kubernetes.no_room", failed, true},
      {"ErrImagePull", "", "kubernetes.not_started", failed, false},
      {"ImagePullBackOff", "", "kubernetes.not_started", failed, false},
      {"CreateContainerError", "", "kubernetes.not_started", failed, false},
      {"CreateContainerConfigError", "", "kubernetes.not_started", failed, false},
      {"StartError", "", "kubernetes.not_started", failed, false},
      {"TrainingRuntimeNotSupported", "", "kubernetes.not_accepted", failed, false},
      {"ValidationFailed", "", "kubernetes.not_accepted", failed, false},
      {"PreRunningDeadlineExceeded", "", "kubernetes.not_accepted", failed, false},
      {"RecreateGroup", "", "kubernetes.group_recreated", failed, false},
      {"ReachedMaxRestarts", "", "kubernetes.job_failed", failed, false},
      {"FailedJobs", "", "kubernetes.job_failed", failed, false},
      {"FailJobSetFailurePolicyAction", "", "kubernetes.job_failed", failed, false},
      {"MPIJobFailed", "", "kubernetes.job_failed", failed, false},
      {"MPIJobEvicted", "", "kubernetes.job_failed", failed, false},
      {"AppFailed", "", "kubernetes.job_failed", failed, false},
      {"SubmissionFailed", "", "kubernetes.job_failed", failed, false},
      {"BackoffLimitExceeded", "", "kubernetes.job_failed", failed, false},
      {"PodFailurePolicy", "", "kubernetes.job_failed", failed, false},
  };
  // Kueue spells its Events "EvictedDueToPreempted", and adds a cause as in "DeactivatedDueTo…".
  if (reason.starts_with("EvictedDueTo")) reason.remove_prefix(reason.find("To") + 2);
  reason = reason.substr(0, reason.find("DueTo"));
  // An MPIJob adds its launcher pod's reason, which may be empty, as in "BackoffLimitExceeded/Evicted".
  if (reason.starts_with("BackoffLimitExceeded/")) reason = reason.substr(0, reason.find('/'));
  // The kubelet names the resource that it lacks, as in "OutOfnvidia.com/gpu".
  if (reason.starts_with("OutOf")) reason = "OutOf";
  const std::string lowered = base::lower(message);
  for (const ReasonMeaning& meaning : meanings) {
    if (meaning.reason == reason && base::contains(lowered, meaning.message_part)) return &meaning;
  }
  return nullptr;
}

Event kube_event(std::string_view kind, const KubeReason& reason, const KubeSubject& subject) {
  // Any further lines are a copy of the job's output.
  const std::string_view message = base::trim(reason.message);
  Event event =
      make_event(std::string(kind), reason.citation, read_stamp(reason.time),
                 {{"job", subject.job},
                  {"pod", subject.pod},
                  {"reason", reason.reason},
                  {"message", base::shorten(message.substr(0, message.find('\n')), longest_tool_message)}});
  if (event.stamp) event.stamp_text = reason.time;
  return event;
}

/// Of two states of a job's parts, the one that describes the job. A specific end outranks a plain failure.
TerminalState decisive_state(TerminalState a, TerminalState b) {
  using enum TerminalState;
  for (const TerminalState state : {node_fail, preempted, timeout, cancelled, failed, running, completed}) {
    if (a == state || b == state) return state;
  }
  return unknown;
}

void widen_window(SchedulerRecord& record, std::string_view started, std::string_view ended) {
  const base::Stamp start = read_stamp(started);
  const base::Stamp end = read_stamp(ended);
  if (start && (!record.start || start.value < record.start.value)) record.start = start;
  if (end && (!record.end || end.value > record.end.value)) record.end = end;
}

void add_pod_to(SchedulerRecord& record, const Pod& pod) {
  if (record.scheduler.empty()) {
    record = {pod.citation, "kubernetes", pod.job, pod.job};
    record.details.set("image", pod.image);
    record.details.set("namespace", pod.name_space);
  }
  if (!pod.node.empty()) record.hosts.push_back(base::short_host(pod.node));
  // kubectl takes only a Node's exact name.
  if (const std::string_view names = record.details.get("node_names"); pod.node != base::short_host(pod.node))
    record.details.set("node_names", std::string(names) + " " + pod.node);
  if (pod.gpus > 0) record.gpus = base::numbered<int>(std::int64_t{record.gpus.value_or(0)} + pod.gpus);
}

void report_runs(const std::vector<ContainerRun>& runs, const Pod& pod, SchedulerRecord& record,
                 Findings& findings) {
  const KubeSubject subject{pod.job, pod.name, pod.node};
  for (const ContainerRun& run : runs) {
    widen_window(record, run.started, run.end.time);
    TerminalState state = report_reason(run.end, subject, findings);
    if (state == TerminalState::unknown && (run.exit_code.value_or(0) != 0 || run.end.reason == "Error")) {
      state = TerminalState::failed;
      Event event = kube_event("kubernetes.container_failed", run.end, subject);
      if (run.exit_code) event.fields.set("exit_code", std::to_string(*run.exit_code));
      event.place.host = base::short_host(pod.node);
      findings.events.push_back(std::move(event));
    }
    record.state = decisive_state(record.state, state);
  }
}

TerminalState phase_state(std::string_view phase) {
  if (phase == "Succeeded" || phase == "Completed") return TerminalState::completed;
  if (phase == "Running") return TerminalState::running;
  return phase == "Failed" ? TerminalState::failed : TerminalState::unknown;
}

/// When all of a pod's containers had ended. Empty if one has not, or if no time is known.
base::Stamp pod_end(const Pod& pod) {
  base::Stamp last;
  for (const ContainerRun& run : pod.runs) {
    const base::Stamp end = read_stamp(run.end.time);
    if (!end) return {};
    if (!last || end.value > last.value) last = end;
  }
  return last;
}

/// For each pod, which of its job's attempts it is of. A Job keeps its failed pods, and an attempt begins
/// with a pod that starts after all earlier ones have ended and one of them has failed.
std::vector<int> attempts_of_pods(const std::vector<Pod>& pods) {
  struct SoFar {
    int attempt = 0;
    base::Duration end{};
    bool has_failed = false;
  };
  std::vector<std::pair<base::Duration, std::size_t>> by_start;
  for (std::size_t i = 0; i < pods.size(); ++i) {
    const base::Stamp start = read_stamp(pods[i].started);
    if (!pods[i].job.empty()) by_start.emplace_back(start ? start.value : base::Duration::max(), i);
  }
  std::ranges::sort(by_start);
  std::map<std::string, SoFar> jobs;
  std::vector<int> attempts(pods.size());
  for (const auto& [start, i] : by_start) {
    SoFar& job = jobs[pods[i].job];
    if (job.has_failed && start >= job.end && start != base::Duration::max()) job = {job.attempt + 1};
    const base::Stamp end = pod_end(pods[i]);
    job.end = std::max(job.end, end ? end.value : base::Duration::max());
    job.has_failed = job.has_failed || pods[i].phase == "Failed";
    attempts[i] = job.attempt;
  }
  return attempts;
}

}  // namespace

TerminalState state_for_reason(const KubeReason& reason) {
  const ReasonMeaning* meaning = meaning_of(reason.reason, reason.message);
  return meaning == nullptr ? TerminalState::unknown : meaning->state;
}

TerminalState report_reason(const KubeReason& reason, const KubeSubject& subject, Findings& findings) {
  const ReasonMeaning* meaning = meaning_of(reason.reason, reason.message);
  if (meaning == nullptr) return TerminalState::unknown;
  Event event = kube_event(meaning->kind, reason, subject);
  // A pod's name is an alias of its node, and may be all that this document knows.
  if (meaning->blames_node)
    event.place.host = base::short_host(subject.node.empty() ? subject.pod : subject.node);
  findings.events.push_back(std::move(event));
  return meaning->state;
}

void report_node_condition(const std::string& node, std::string_view type, std::string_view status,
                           const KubeReason& reason, Findings& findings) {
  std::string_view kind;
  if (type == "Ready" && status != "True") {
    kind = status == "Unknown" ? "kubernetes.node_lost" : "kubernetes.node_not_ready";
  } else if (status == "True" && (type.ends_with("Pressure") || type.ends_with("Problem") ||
                                  type.ends_with("Unavailable") || type == "KernelDeadlock")) {
    kind = "kubernetes.node_condition";
  } else {
    return;
  }
  Event event = kube_event(kind, reason, {});
  event.fields.set("condition", std::string(type));
  event.place.host = base::short_host(node);
  findings.events.push_back(std::move(event));
}

void report_pods(const std::vector<Pod>& pods, Findings& findings) {
  struct Attempts {
    SchedulerRecord earlier;
    SchedulerRecord latest;
  };
  const std::vector<int> attempts = attempts_of_pods(pods);
  std::map<std::pair<std::string, int>, Attempts> jobs;
  for (std::size_t i = 0; i < pods.size(); ++i) {
    const Pod& pod = pods[i];
    if (pod.is_service) continue;
    const std::string node = base::short_host(pod.node);
    for (const std::string& alias : {pod.name, pod.address, pod.hostname}) {
      if (!alias.empty() && !node.empty() && alias != node) findings.job.aliases.push_back({alias, node});
    }
    Attempts& job = jobs[{pod.job, attempts[i]}];
    add_pod_to(job.earlier, pod);
    add_pod_to(job.latest, pod);
    report_runs(pod.earlier_runs, pod, job.earlier, findings);
    report_runs(pod.runs, pod, job.latest, findings);
    if (pod.earlier_runs.empty() && !job.latest.start) widen_window(job.latest, pod.started, {});
    job.latest.restarts = std::max(job.latest.restarts.value_or(0), pod.restarts);
    job.latest.state = decisive_state(job.latest.state, phase_state(pod.phase));
    for (const KubeReason& reason : pod.reasons) {
      job.latest.state =
          decisive_state(job.latest.state, report_reason(reason, {pod.job, pod.name, pod.node}, findings));
    }
  }
  for (auto& named : jobs) {
    Attempts& job = named.second;
    if (job.latest.state == TerminalState::running) job.latest.end = {};
    const bool has_earlier = job.earlier.state != TerminalState::unknown;
    // A pod that waits to be restarted has not begun its next attempt.
    const bool has_latest =
        !has_earlier || (job.latest.start && job.latest.start.value > job.earlier.start.value);
    for (SchedulerRecord* record :
         {has_earlier ? &job.earlier : nullptr, has_latest ? &job.latest : nullptr}) {
      if (record == nullptr) continue;
      base::sort_unique(record->hosts);
      findings.job.records.push_back(std::move(*record));
    }
  }
}

}  // namespace gpuforensics::extract::job
