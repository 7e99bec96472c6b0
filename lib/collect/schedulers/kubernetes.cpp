#include "collect/schedulers/kubernetes.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "collect/probes/job_paths.hpp"
#include "collect/schedulers/kubectl.hpp"
#include "collect/schedulers/registry.hpp"
#include "collect/this_machine.hpp"

namespace gpuforensics::collect {
namespace {

using base::Json;
using base::json_items;
using base::json_text;

struct KubeKind {
  std::string_view name;  // in lower case
  std::string_view resource;
  std::string_view pod_label;
};

constexpr std::array<KubeKind, 4> kube_kinds{{
    {"jobset", "jobsets.jobset.x-k8s.io", "jobset.sigs.k8s.io/jobset-name"},
    {"pytorchjob", "pytorchjobs.kubeflow.org", "training.kubeflow.org/job-name"},
    {"job", "jobs.batch", "job-name"},
    {"workload", "workloads.kueue.x-k8s.io", "kueue.x-k8s.io/pod-group-name"},
}};

/// Removes the values of variables outside the allowlist, and the copies of the manifest that hold them too.
void drop_other_variables(Json& value, const Catalogue& catalogue) {
  if (value.is_object()) {
    value.erase("managedFields");
    value.erase("kubectl.kubernetes.io/last-applied-configuration");
    if (value.contains("env") && value["env"].is_array()) {
      for (Json& entry : value["env"]) {
        if (entry.is_object() && !catalogue.allows_variable(json_text(entry, "name"))) entry.erase("value");
      }
    }
  }
  if (!value.is_structured()) return;
  for (Json& member : value) drop_other_variables(member, catalogue);
}

struct Objects {
  Json items = Json::array();
  bundle::Record record;

  bool ok() const { return record.status == Status::stored; }
};

class Cluster {
 public:
  Cluster(std::string name_space, const Context& context)
      : namespace_(std::move(name_space)), context_(context) {}

  Objects get(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "get");
    arguments.emplace_back("--output=json");
    const auto argv = kubectl_argv(context_.config, namespace_, std::move(arguments));
    const base::ProcessResult result =
        context_.run({.argv = argv, .max_output = base::Limits{}.document_bytes});
    Objects objects{.record = describe_run({}, argv, result)};
    if (!result.ok() || base::trim(result.out).empty()) return objects;
    auto document = base::try_parse_json(result.out);
    if (!document || !document->is_object()) {
      objects.record = as_gap(objects.record, Status::failed, "kubectl did not print JSON", "");
    } else {
      objects.items =
          base::json_at(*document, "items").is_array() ? (*document)["items"] : Json::array({*document});
      drop_other_variables(objects.items, context_.catalogue);
    }
    return objects;
  }

  void store(const Objects& objects, std::string_view file) const {
    bundle::Record record = objects.record;
    record.name = workload_record(file, "").name;
    record.type = "kubernetes";
    if (!objects.ok()) {
      record.remedy = "A cluster administrator can run this command.";
      return context_.evidence.add_gap(std::move(record));
    }
    context_.evidence.store(std::move(record), base::dump_json({{"apiVersion", "v1"},
                                                                {"kind", "List"},
                                                                {"metadata", Json::object()},
                                                                {"items", objects.items}}));
  }

 private:
  std::string namespace_;
  const Context& context_;
};

struct Owner {
  Objects objects;
  std::string name;
  std::string pod_filter;  // an argument of `kubectl get pods`
};

/// `kind` may be empty, to try each.
Owner find_owner(const Cluster& cluster, const std::string& kind, const std::string& name,
                 std::string& problem) {
  for (const KubeKind& candidate : kube_kinds) {
    if (!kind.empty() && kind != candidate.name) continue;
    Objects found = cluster.get({fmt::format("{}/{}", candidate.resource, name), "--ignore-not-found"});
    if (!found.ok() && !base::contains(found.record.reason, "have a resource type"))
      problem = found.record.reason;
    if (!found.items.empty())
      return {std::move(found), name, fmt::format("--selector={}={}", candidate.pod_label, name)};
  }
  return {};
}

/// The job with its Kueue Workload, whichever of the two was named.
Owner find_job(const Cluster& cluster, const std::string& kind, const std::string& name,
               const std::string& target) {
  std::string problem;
  Owner owner = find_owner(cluster, kind, name, problem);
  if (owner.name.empty()) {
    if (!problem.empty())
      throw base::Error("--k8s", "kubectl failed: " + problem, "Check that 'kubectl get pods' works here.");
    throw base::Error("--k8s", fmt::format("{} is not a Job, JobSet, PyTorchJob or Kueue Workload", target),
                      "Check the name, or pick its pods with --k8s NAMESPACE --selector LABEL=VALUE.");
  }
  const Json named = owner.objects.items.front();
  if (json_text(named, "kind") != "Workload") {
    const Objects queued =
        cluster.get({std::string(kube_kinds.back().resource),
                     "--selector=kueue.x-k8s.io/job-uid=" + json_text(named, "metadata.uid")});
    for (const Json& item : queued.items) owner.objects.items.push_back(item);
    return owner;
  }
  const auto& references = json_items(named, "metadata.ownerReferences");
  if (references.size() != 1) return owner;
  const std::string owner_name = json_text(references.front(), "name");
  if (json_text(references.front(), "kind") == "Pod")
    owner.pod_filter = "--field-selector=metadata.name=" + owner_name;
  Owner job = find_owner(cluster, base::lower(json_text(references.front(), "kind")), owner_name, problem);
  if (job.name.empty()) return owner;
  job.objects.items.push_back(named);
  return job;
}

/// The container that has the GPUs, or else the first that runs.
std::vector<std::string> exec_arguments(const Json& pod) {
  std::set<std::string> running;
  for (const Json& status : json_items(pod, "status.containerStatuses")) {
    if (base::json_at(status, "state").contains("running")) running.insert(json_text(status, "name"));
  }
  std::string chosen;
  for (const Json& container : json_items(pod, "spec.containers")) {
    const bool has_gpus = base::json_at(container, "resources.limits").contains("nvidia.com/gpu");
    if (running.contains(json_text(container, "name")) && (chosen.empty() || has_gpus))
      chosen = json_text(container, "name");
  }
  if (chosen.empty()) return {};
  return {"pod/" + json_text(pod, "metadata.name"), "--container=" + chosen,
          "--namespace=" + json_text(pod, "metadata.namespace")};
}

std::map<std::string, std::vector<std::string>> containers_by_node(const Json& pods) {
  std::map<std::string, std::vector<std::string>> containers;
  for (const Json& pod : pods) {
    if (auto arguments = exec_arguments(pod); !arguments.empty())
      containers[json_text(pod, "spec.nodeName")] = std::move(arguments);
  }
  return containers;
}

void describe_pods(const Json& owners, const Json& pods, Workload& workload, const Catalogue& catalogue) {
  Attempt whole{{}, base::now(), {}};
  std::optional<base::Time> end;
  const auto note = [&](const Json& object, std::string_view path, bool is_end) {
    const auto time = base::parse_time(json_text(object, path));
    if (time) whole.start = std::min(whole.start, *time);
    if (time && is_end) end = std::max(end.value_or(*time), *time);
  };
  for (const Json& owner : owners) {
    note(owner, "status.startTime", false);
    for (const Json& condition : json_items(owner, "status.conditions"))
      note(condition, "lastTransitionTime", true);
  }
  for (const Json& pod : pods) {
    workload.pods.push_back(json_text(pod, "metadata.name"));
    workload.kube_namespace = json_text(pod, "metadata.namespace");
    if (const std::string node = json_text(pod, "spec.nodeName"); !node.empty()) whole.hosts.push_back(node);
    note(pod, "status.startTime", false);
    for (const Json& status : json_items(pod, "status.containerStatuses"))
      note(status, "state.terminated.finishedAt", true);
    for (const Json& container : json_items(pod, "spec.containers")) {
      Variables variables;
      for (const Json& entry : json_items(container, "env"))
        variables[json_text(entry, "name")] = literal_glob(json_text(entry, "value"));
      base::append(workload.files, files_from_variables(variables, catalogue));
    }
  }
  workload.job_containers = containers_by_node(pods);
  whole.end = workload.job_containers.empty() ? end.value_or(base::now()) : base::now();
  choose_attempts({whole}, "", workload);
  for (const auto& entry : workload.job_containers) workload.running_on.push_back(entry.first);
  base::sort_unique(workload.files);
}

template <typename Keep>
Objects events_about(Objects events, Keep keep) {
  Json kept = Json::array();
  for (const Json& event : events.items) {
    if (keep(json_text(event, "involvedObject.name"))) kept.push_back(event);
  }
  events.items = std::move(kept);
  return events;
}

void capture_events_and_nodes(const Json& owners, const Workload& workload, const Context& context) {
  const Cluster own(workload.kube_namespace, context);
  std::set<std::string> names(workload.pods.begin(), workload.pods.end());
  for (const Json& owner : owners) names.insert(json_text(owner, "metadata.name"));
  // Pods that are gone are known only by the names that a Job gives them.
  const RE2 generated(RE2::QuoteMeta(workload.id) + R"((-\d+)?-[b-df-hj-np-tv-xz24-9]{5})");
  own.store(events_about(own.get({"events"}),
                         [&](const std::string& name) {
                           return names.contains(name) || RE2::FullMatch(name, generated);
                         }),
            "events.json");
  if (workload.hosts.empty()) return;
  const Cluster all("", context);
  all.store(events_about(all.get({"events", "--all-namespaces", "--field-selector=involvedObject.kind=Node"}),
                         [&](const std::string& name) { return base::has(workload.hosts, name); }),
            "node-events.json");
  std::vector<std::string> nodes{"--ignore-not-found"};
  for (const std::string& host : workload.hosts) nodes.push_back("node/" + host);
  all.store(all.get(nodes), "nodes.json");
}

std::vector<std::string> split_target(const std::string& target, bool has_selector) {
  std::vector<std::string> parts;
  for (const std::string_view part : base::split(target, '/')) parts.push_back(base::lower(part));
  const bool is_valid =
      has_selector ? RE2::FullMatch(target, R"((\w[\w.-]*)?)")
                   : RE2::FullMatch(target, R"(\w[\w.-]*(/(?i:job|jobset|pytorchjob|workload))?/\w[\w.-]*)");
  if (!is_valid) {
    throw base::Error(
        "--k8s", fmt::format("'{}' is not {}", target, has_selector ? "a namespace" : "NAMESPACE/NAME"),
        "Write it like research/llama-70b, or research/jobset/llama-70b; with --selector, like research.");
  }
  return parts.empty() ? std::vector<std::string>{""} : parts;
}

Workload kubernetes_workload(const std::string& target, const std::string& selector, const Context& context) {
  const std::vector<std::string> parts = split_target(target, !selector.empty());
  const Cluster cluster(parts.front(), context);
  Owner owner{.name = selector, .pod_filter = "--selector=" + selector};
  if (selector.empty()) {
    owner = find_job(cluster, parts.size() == 3 ? parts[1] : "", parts.back(), target);
    cluster.store(owner.objects, "job.json");
  }
  Objects pods = cluster.get({"pods", owner.pod_filter});
  if (!selector.empty() && pods.items.empty()) {
    throw base::Error(
        "--selector",
        pods.ok() ? fmt::format("no pod matches '{}'", selector) : "kubectl failed: " + pods.record.reason,
        "Check it with 'kubectl get pods -l', and name the namespace with --k8s.");
  }
  if (pods.ok() && pods.items.empty()) {
    context.evidence.add_gap(
        as_gap(workload_record("pods", "pod_log"), Status::unreadable,
               "the job's pods have been deleted, and their logs with them",
               "Name its nodes with --nodes, and add --loki URL if logs are shipped there."));
  }
  cluster.store(pods, "pods.json");

  Workload workload{.scheduler = "kubernetes", .id = owner.name, .kube_namespace = parts.front()};
  describe_pods(owner.objects.items, pods.items, workload, context.catalogue);
  capture_events_and_nodes(owner.objects.items, workload, context);
  workload.read_logs = [items = std::move(pods.items)](const Context& later) {
    capture_pod_logs(items, later);
  };
  return workload;
}

class KubernetesScheduler : public Scheduler {
 public:
  std::string_view name() const override { return "kubernetes"; }
  std::string_view title() const override { return "Kubernetes"; }
  std::string_view job_flag() const override { return "--k8s"; }
  bool is_present(const Config& config) const override { return is_installed(config.kubectl.at(0)); }
  bool is_job_id(std::string_view text) const override { return base::contains(text, "/"); }

  std::vector<ListedJob> list_jobs(const JobQuery& /*query*/, const Context& /*context*/) const override {
    throw base::Error("", "its jobs cannot be listed", "Name one with --k8s NAMESPACE/NAME.");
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
  const Cluster cluster(context.config.agent_namespace, context);
  const Objects agents = cluster.get({"pods", "--selector=" + context.config.agent_selector});
  if (!agents.ok()) cluster.store(agents, "node-agents.json");
  workload.agent_containers = containers_by_node(agents.items);
}

}  // namespace gpuforensics::collect
