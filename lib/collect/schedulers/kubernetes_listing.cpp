#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "collect/schedulers/kubectl.hpp"
#include "collect/schedulers/kubernetes_job.hpp"
#include "extract/kubernetes/job_kinds.hpp"
#include "extract/kubernetes/job_status.hpp"

namespace gpuforensics::collect {
namespace {

using extract::TerminalState;

/// A job with all that tells whether it failed.
struct JobInCluster {
  const base::Json* object = nullptr;
  std::vector<const base::Json*> pods;
  /// The latest sign of a failure, in Kubernetes's word.
  std::string failure;
  base::Time failed_at;

  void note_failure(const std::string& word, std::optional<base::Time> time) {
    const base::Time when = time.value_or(
        base::parse_time(base::json_text(*object, "metadata.creationTimestamp")).value_or(base::now()));
    if (!failure.empty() && when < failed_at) return;
    failure = word.empty() ? "Failed" : word;
    failed_at = when;
  }
};

bool is_kube_failure(TerminalState state) {
  return state == TerminalState::failed || state == TerminalState::timeout ||
         state == TerminalState::preempted || state == TerminalState::node_fail;
}

void note_pod_failures(const base::Json& pod, JobInCluster& job) {
  bool has_told = false;
  for (const char* list : {"status.initContainerStatuses", "status.containerStatuses"}) {
    for (const base::Json& container : base::json_items(pod, list)) {
      for (const char* path : {"state.terminated", "lastState.terminated"}) {
        const base::Json& end = base::json_at(container, path);
        if (base::json_int(end, "exitCode").value_or(0) == 0) continue;
        job.note_failure(base::json_text(end, "reason"),
                         base::parse_time(base::json_text(end, "finishedAt")));
        has_told = true;
      }
    }
  }
  if (!has_told && base::json_text(pod, "status.phase") == "Failed")
    job.note_failure(base::json_text(pod, "status.reason"),
                     base::parse_time(base::json_text(pod, "status.startTime")));
}

std::optional<base::Time> first_pod_start(const JobInCluster& job) {
  std::optional<base::Time> first;
  for (const base::Json* pod : job.pods) {
    const auto start = base::parse_time(base::json_text(*pod, "status.startTime"));
    if (start && (!first || start < first)) first = start;
  }
  return first;
}

/// Gathers the cluster's jobs by the UID of their outermost object.
class KubeJobFinder {
 public:
  explicit KubeJobFinder(KubeCluster& cluster) : cluster_(cluster) {}

  std::map<std::string, JobInCluster> find() {
    const KubeObjects& pods = cluster_.all_of("pods");
    if (!pods.ok())
      throw base::Error("", "kubectl failed: " + pods.record.reason,
                        "Check that 'kubectl get pods' works here.");
    for (const base::Json& workload : cluster_.all_of(extract::job::job_kinds().back().resource()).items)
      workloads_[{base::json_text(workload, "metadata.namespace"),
                  base::json_text(workload, "metadata.name")}] = &workload;
    for (const base::Json& pod : pods.items) add_pod(pod);
    for (const extract::job::JobKind& kind : extract::job::job_kinds()) {
      for (const base::Json& object : cluster_.all_of(kind.resource()).items) add_object(object);
    }
    // A LeaderWorkerSet replaces a failed group at once, and only this event tells of it.
    const KubeObjects events = cluster_.get({"events", "--field-selector=reason=RecreateGroup"});
    for (const base::Json& event : events.items) {
      if (JobInCluster* job = base::lookup(jobs_, base::json_text(event, "involvedObject.uid")))
        job->note_failure("RecreateGroup", base::parse_time(extract::job::kube_reason_of(event).time));
    }
    return std::move(jobs_);
  }

 private:
  JobInCluster& job_for(const base::Json& object) {
    return jobs_.try_emplace(base::json_text(object, "metadata.uid"), JobInCluster{&object}).first->second;
  }

  void add_pod(const base::Json& pod) {
    const base::Json* owner = job_among(cluster_.owners_above(pod));
    if (owner == nullptr) {
      const auto* workload =
          base::lookup(workloads_, std::pair(base::json_text(pod, "metadata.namespace"), pod_group_of(pod)));
      owner = workload != nullptr ? *workload : &pod;
    }
    // A namespace also holds services. Of unknown kinds, those with GPUs are taken for jobs.
    const bool has_gpus = std::ranges::any_of(base::json_items(pod, "spec.containers"), asks_for_gpus);
    if (extract::job::job_kind_of(*owner) == nullptr &&
        (!has_gpus || base::json_text(*owner, "kind") == "DaemonSet"))
      return;
    JobInCluster& job = job_for(*owner);
    job.pods.push_back(&pod);
    note_pod_failures(pod, job);
  }

  void add_object(const base::Json& object) {
    OwnerChain chain = cluster_.owners_above(object);
    const bool is_workload = base::json_text(object, "kind") == "Workload";
    if (!is_workload) chain.owners.insert(chain.owners.begin(), &object);
    const base::Json* owner = job_among(chain);
    if (owner == nullptr || (is_workload && jobs_.contains(base::json_text(object, "metadata.uid"))))
      owner = &object;
    if (extract::job::job_kind_of(*owner) == nullptr &&
        !jobs_.contains(base::json_text(*owner, "metadata.uid")))
      return;
    JobInCluster& job = job_for(*owner);
    const extract::job::JobStatus status = extract::job::job_status_of(object);
    if (is_kube_failure(status.state)) {
      job.note_failure(status.ending, base::parse_time(status.end));
    } else if (!status.earlier.empty()) {
      job.note_failure("Restarted", base::parse_time(status.earlier.back().end));
    } else if (status.restarts > 0) {
      job.note_failure("Restarted", first_pod_start(job));
    }
  }

  KubeCluster& cluster_;
  std::map<std::pair<std::string, std::string>, const base::Json*> workloads_;
  std::map<std::string, JobInCluster> jobs_;
};

bool is_running_pod(const base::Json* pod) { return base::json_text(*pod, "status.phase") == "Running"; }

/// Empty if the query does not ask for this job.
std::optional<ListedJob> listed_kube_job(const JobInCluster& job, const JobQuery& query) {
  const base::Json& object = *job.object;
  const auto* kind = extract::job::job_kind_of(object);
  ListedJob listed{.name = base::json_text(object, "metadata.name")};
  listed.id =
      fmt::format("{}/{}/{}", base::json_text(object, "metadata.namespace"),
                  kind != nullptr ? kind->name : base::lower(base::json_text(object, "kind")), listed.name);
  for (const base::Json* pod : job.pods) listed.hosts.push_back(base::json_text(*pod, "spec.nodeName"));
  std::erase(listed.hosts, "");
  base::sort_unique(listed.hosts, base::natural_less);

  const extract::job::JobStatus status = extract::job::job_status_of(object);
  const base::Time created =
      base::parse_time(base::json_text(object, "metadata.creationTimestamp")).value_or(base::now());
  const base::Time start = first_pod_start(job).value_or(base::parse_time(status.start).value_or(created));
  if ((!query.name.empty() && query.name != listed.name) || std::min(start, created) > query.window.until)
    return std::nullopt;
  // A controller that has finished kills the pods that it no longer needs, so their exit codes mean nothing.
  const bool was_ended = status.state == TerminalState::cancelled ||
                         (status.state == TerminalState::completed && status.restarts.value_or(0) == 0 &&
                          base::json_int(object, "status.failed").value_or(0) == 0);
  if (!job.failure.empty() && !was_ended && job.failed_at >= query.window.since) {
    listed.state = is_kube_failure(status.state) ? status.ending : job.failure;
    listed.time = job.failed_at;
    return listed;
  }
  if (status.ending.empty() && std::ranges::any_of(job.pods, is_running_pod)) {
    listed.standing = ListedJob::Standing::running;
    listed.state = "Running";
    listed.time = start;
    return listed;
  }
  listed.standing = ListedJob::Standing::ended;
  listed.state = !status.ending.empty() ? status.ending
                 : job.pods.empty()     ? "Pending"
                                        : base::json_text(*job.pods.front(), "status.phase");
  listed.time = base::parse_time(status.end).value_or(start);
  return !query.name.empty() && listed.time >= query.window.since ? std::optional(listed) : std::nullopt;
}

/// The pods whose logs tell whether the job is making progress.
std::vector<const base::Json*> pods_to_listen_to(const JobInCluster& job) {
  const auto* kind = extract::job::job_kind_of(*job.object);
  if (kind != nullptr ? kind->serves : base::json_text(*job.object, "apiVersion").starts_with("apps/"))
    return {};
  std::vector<const base::Json*> pods = job.pods;
  std::erase_if(pods, [](const base::Json* pod) { return !is_running_pod(pod); });
  std::ranges::sort(pods, [](const base::Json* a, const base::Json* b) {
    return base::natural_less(base::json_text(*a, "metadata.name"), base::json_text(*b, "metadata.name"));
  });
  // A launcher, the first rank or the last one prints the progress.
  constexpr std::ptrdiff_t at_each_end = 4;
  if (std::ssize(pods) > 2 * at_each_end) pods.erase(pods.begin() + at_each_end, pods.end() - at_each_end);
  return pods;
}

}  // namespace

std::vector<ListedJob> list_kube_jobs(const JobQuery& query, const Context& context) {
  KubeCluster cluster("", context, query.all_users);
  std::vector<ListedJob> listed;
  std::vector<std::vector<const base::Json*>> pods;
  for (const auto& entry : KubeJobFinder(cluster).find()) {
    auto job = listed_kube_job(entry.second, query);
    if (!job) continue;
    pods.push_back(job->standing == ListedJob::Standing::running ? pods_to_listen_to(entry.second)
                                                                 : std::vector<const base::Json*>());
    listed.push_back(std::move(*job));
  }
  const auto outputs = last_outputs(pods, context);
  for (std::size_t i = 0; i < listed.size(); ++i) listed[i].last_output = outputs[i];
  return listed;
}

}  // namespace gpuforensics::collect
