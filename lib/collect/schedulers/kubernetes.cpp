#include "collect/schedulers/kubernetes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/regex.hpp"
#include "base/text.hpp"
#include "collect/probes/job_paths.hpp"
#include "collect/schedulers/kubectl.hpp"
#include "collect/schedulers/kubernetes_job.hpp"
#include "collect/schedulers/registry.hpp"
#include "extract/kubernetes/job_kinds.hpp"
#include "extract/kubernetes/job_status.hpp"

namespace gpuforensics::collect {
namespace {

using base::Json;
using base::json_items;
using base::json_text;

std::map<std::string, std::vector<std::string>> containers_by_node(const Json& pods) {
  std::map<std::string, std::vector<std::string>> containers;
  for (const Json& pod : pods) {
    const std::string container = main_container(pod);
    if (container.empty()) continue;
    containers[json_text(pod, "spec.nodeName")] = {"pod/" + json_text(pod, "metadata.name"),
                                                   "--container=" + container,
                                                   "--namespace=" + json_text(pod, "metadata.namespace")};
  }
  return containers;
}

/// From the job's creation, since a restart deletes the pods that could tell when it first ran.
Window kube_job_span(const KubeJob& job, bool has_running_pods) {
  std::vector<base::Time> starts;
  std::vector<base::Time> ends;
  const auto note = [](std::vector<base::Time>& times, const std::string& text) {
    if (const auto time = base::parse_time(text)) times.push_back(*time);
  };
  for (const Json& pod : job.pods.items) {
    note(starts, json_text(pod, "status.startTime"));
    for (const Json& status : json_items(pod, "status.containerStatuses"))
      note(ends, json_text(status, "state.terminated.finishedAt"));
  }
  const Json root = job.objects.items.empty() ? Json() : job.objects.items.front();
  const auto* kind = extract::job::job_kind_of(root);
  if (kind != nullptr && kind->serves && !starts.empty()) {
    // It may have been created months ago. The hour before its youngest pod holds that pod's predecessor.
    starts.push_back(std::ranges::max(starts) - std::chrono::hours(1));
  } else {
    note(starts, json_text(root, "metadata.creationTimestamp"));
  }
  for (const Json& object : job.objects.items) {
    const extract::job::JobStatus status = extract::job::job_status_of(object);
    note(starts, status.start);
    note(ends, status.end);
  }
  // A Ray cluster, and an MPIJob's workers, go on running when the job has ended.
  const bool is_over =
      !ends.empty() && (!has_running_pods || !extract::job::job_status_of(root).ending.empty());
  const base::Time until = is_over ? std::ranges::max(ends) : base::now();
  return {starts.empty() ? until - std::chrono::hours(24) : std::min(until, std::ranges::min(starts)), until};
}

void describe_pods(const KubeJob& job, std::vector<std::string> hosts, Workload& workload,
                   const ProbeCatalogue& catalogue) {
  for (const Json& pod : job.pods.items) {
    if (const std::string node = json_text(pod, "spec.nodeName"); !node.empty()) hosts.push_back(node);
    for (const Json& container : json_items(pod, "spec.containers")) {
      Variables variables;
      for (const Json& entry : json_items(container, "env"))
        variables[json_text(entry, "name")] = literal_glob(json_text(entry, "value"));
      base::append(workload.files, files_from_variables(variables, catalogue));
    }
  }
  base::sort_unique(workload.files);
  workload.job_containers = containers_by_node(job.pods.items);
  const Window span = kube_job_span(job, !workload.job_containers.empty());
  choose_attempts({{std::move(hosts), span.since, span.until}}, "", workload);
  if (!job.objects.items.empty() && !extract::job::job_status_of(job.objects.items.front()).ending.empty())
    return;
  for (const auto& entry : workload.job_containers) workload.running_on.push_back(entry.first);
}

/// Those about the job's objects and its pods, deleted ones too.
KubeObjects events_of_job(const KubeJob& job, const Workload& workload, KubeCluster& cluster) {
  std::set<std::pair<std::string, std::string>> own;
  for (const KubeObjects* objects : {&job.objects, &job.pods}) {
    for (const Json& object : objects->items)
      own.emplace(json_text(object, "kind"), json_text(object, "metadata.name"));
  }
  std::set<std::string> living;
  if (!workload.pod_pattern.empty()) {
    for (const Json& pod : cluster.all_of("pods").items) living.insert(json_text(pod, "metadata.name"));
  }
  const base::Regex pattern(workload.pod_pattern);
  KubeObjects events = cluster.get({"events"});
  for (Json& event : std::exchange(events.items, Json::array())) {
    const std::string kind = json_text(event, "involvedObject.kind");
    const std::string name = json_text(event, "involvedObject.name");
    const bool is_of_deleted_pod = kind == "Pod" && !living.contains(name) && pattern.matches(name);
    if (is_of_deleted_pod || own.contains({kind, name})) events.items.push_back(std::move(event));
  }
  return events;
}

/// The nodes whose kubelets reported on the job's pods. Nothing else tells where deleted pods ran.
std::vector<std::string> nodes_in_events(const KubeObjects& events) {
  std::vector<std::string> nodes;
  for (const Json& event : events.items) {
    if (json_text(event, "source.component") == "kubelet") nodes.push_back(json_text(event, "source.host"));
  }
  std::erase(nodes, "");
  return nodes;
}

void capture_nodes(const std::vector<std::string>& hosts, const Context& context) {
  if (hosts.empty()) return;
  const KubeCluster cluster("", context);
  const std::set<std::string> wanted(hosts.begin(), hosts.end());
  KubeObjects events =
      cluster.get({"events", "--all-namespaces", "--field-selector=involvedObject.kind=Node"});
  for (Json& event : std::exchange(events.items, Json::array())) {
    if (wanted.contains(json_text(event, "involvedObject.name"))) events.items.push_back(std::move(event));
  }
  cluster.store(events, "node-events.json");
  std::vector<std::string> nodes{"--ignore-not-found"};
  for (const std::string& host : hosts) nodes.push_back("node/" + host);
  cluster.store(cluster.get(nodes), "nodes.json");
}

void note_deleted_pods(const KubeJob& job, const Context& context) {
  if (!job.pods.ok() || !job.pods.items.empty()) return;
  const Json& root = job.objects.items.front();
  const bool is_known = extract::job::job_kind_of(root) != nullptr;
  context.evidence.add_gap(
      as_gap(workload_record("pods", "pod_log"), Status::unreadable,
             is_known ? "the job has no pods: they have been deleted with their logs, or were never made"
                      : fmt::format("no pod has this {} among its owners", json_text(root, "kind")),
             is_known ? "Add --loki URL if logs are shipped there, and name its nodes with --nodes."
                      : "If it has pods, pick them with --k8s NAMESPACE --selector LABEL=VALUE."));
  // KubeRay copies the end of a failed job's output into the RayJob's status.
  if (const std::string message = json_text(root, "status.message"); base::contains(message, "\n"))
    context.evidence.store(workload_record("pods/last-output.log", "pod_log"), message + "\n");
}

std::vector<std::string> split_target(const std::string& target, bool has_selector) {
  std::vector<std::string> parts;
  for (const std::string_view part : base::split(target, '/')) parts.push_back(base::lower(part));
  if (!base::Regex(has_selector ? R"((\w[\w.-]*)?)" : R"(\w[\w.-]*(/\w[\w.-]*){1,2})").matches(target)) {
    throw base::Error(
        "--k8s", fmt::format("'{}' is not {}", target, has_selector ? "a namespace" : "NAMESPACE/NAME"),
        "Write it like research/llama-70b, or research/jobset/llama-70b; with --selector, like research.");
  }
  return parts.empty() ? std::vector<std::string>{""} : parts;
}

KubeJob selected_pods(const KubeCluster& cluster, const std::string& selector) {
  KubeJob job{.pods = cluster.get({"pods", "--selector=" + selector})};
  if (!job.pods.items.empty()) return job;
  throw base::Error("--selector",
                    job.pods.ok() ? fmt::format("no pod matches '{}'", selector)
                                  : "kubectl failed: " + job.pods.record.reason,
                    "Check it with 'kubectl get pods -l', and name the namespace with --k8s.");
}

Workload kubernetes_workload(const std::string& target, const std::string& selector, const Context& context) {
  const std::vector<std::string> parts = split_target(target, !selector.empty());
  KubeCluster cluster(parts.front(), context);
  KubeJob job = selector.empty()
                    ? find_kube_job(cluster, parts.size() == 3 ? parts[1] : "", parts.back(), context)
                    : selected_pods(cluster, selector);
  Workload workload{.scheduler = "kubernetes",
                    .id = selector,
                    .kube_namespace = parts.front(),
                    .pod_pattern = job.pod_pattern};
  if (selector.empty()) {
    const Json& root = job.objects.items.front();
    workload.id = json_text(root, "metadata.name");
    // A lone pod is stored with the pods, and a deleted job has no object.
    if (json_text(root, "kind") != "Pod" && !json_text(root, "metadata.uid").empty())
      cluster.store(job.objects, "job.json");
    note_deleted_pods(job, context);
  }
  cluster.store(job.pods, "pods.json");
  for (const Json& pod : job.pods.items) {
    workload.pods.push_back(json_text(pod, "metadata.name"));
    workload.kube_namespace = json_text(pod, "metadata.namespace");
  }
  const KubeObjects events = events_of_job(job, workload, cluster);
  cluster.store(events, "events.json");
  describe_pods(job, nodes_in_events(events), workload, context.catalogue);
  capture_nodes(workload.hosts, context);
  workload.read_logs = [items = std::move(job.pods.items)](const Context& later) {
    capture_pod_logs(items, later);
  };
  return workload;
}

class KubernetesScheduler : public Scheduler {
 public:
  std::string_view name() const override { return "kubernetes"; }
  std::string_view title() const override { return "Kubernetes"; }
  std::string_view job_flag() const override { return "--k8s"; }
  bool is_present(const Config& config) const override { return base::is_on_path(config.kubectl.at(0)); }
  bool is_job_id(std::string_view text) const override { return base::contains(text, "/"); }

  std::vector<ListedJob> list_jobs(const JobQuery& query, const Context& context) const override {
    return list_kube_jobs(query, context);
  }

  Workload describe(const JobChoice& job, const Context& context) const override {
    return kubernetes_workload(job.id, job.selector, context);
  }
};

}  // namespace

const Scheduler& kubernetes_scheduler() {
  static const KubernetesScheduler scheduler;
  return scheduler;
}

void find_node_agents(Workload& workload, const Context& context) {
  const KubeCluster cluster(context.config.agent_namespace, context);
  const KubeObjects agents = cluster.get({"pods", "--selector=" + context.config.agent_selector});
  if (!agents.ok()) cluster.store(agents, "node-agents.json");
  workload.agent_containers = containers_by_node(agents.items);
}

}  // namespace gpuforensics::collect
