#include "collect/schedulers/kubernetes_job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "extract/kubernetes/job_kinds.hpp"

namespace gpuforensics::collect {
namespace {

using extract::job::JobKind;

std::string kube_uid(const base::Json& object) { return base::json_text(object, "metadata.uid"); }
std::string kube_name(const base::Json& object) { return base::json_text(object, "metadata.name"); }

/// Those that `typed` may mean, such as "jobset", "jobsets" or "jobsets.jobset.x-k8s.io". All of them for "".
std::vector<const JobKind*> kinds_called(const std::string& typed) {
  std::vector<const JobKind*> kinds;
  for (const JobKind& kind : extract::job::job_kinds()) {
    if (typed == kind.name) {
      kinds.insert(kinds.begin(), &kind);
    } else if (typed.empty() || typed == base::lower(kind.kind) || typed == kind.name + "s" ||
               typed == kind.resource()) {
      kinds.push_back(&kind);
    }
  }
  return kinds;
}

/// An owner of some pod that has this name, whatever its kind; or else such a pod.
KubeObjects owner_called(KubeCluster& cluster, const std::string& kind, const std::string& name) {
  KubeObjects found{.record = cluster.all_of("pods").record};
  for (const base::Json& pod : cluster.all_of("pods").items) {
    std::vector<const base::Json*> candidates = cluster.owners_above(pod).owners;
    candidates.insert(candidates.begin(), &pod);
    for (const base::Json* candidate : candidates) {
      if (kube_name(*candidate) == name &&
          (kind.empty() || kind == base::lower(base::json_text(*candidate, "kind"))))
        found.items = base::Json::array({*candidate});
    }
    if (!found.items.empty() && base::json_text(found.items.front(), "kind") != "Pod") break;
  }
  return found;
}

/// Stands for a job that has been deleted, whose pods' names follow from its own.
KubeObjects deleted_job(const JobKind& kind, const std::string& name, const Context& context) {
  context.evidence.add_gap(
      as_gap(workload_record("job", "kubernetes"), Status::unreadable,
             fmt::format("the cluster has no {} {}, so only Loki can have its logs", kind.kind, name),
             "If it ran more than a day ago, say when with --since and --until."));
  return {base::Json::array(
      {{{"apiVersion", kind.group + "/v1"}, {"kind", kind.kind}, {"metadata", {{"name", name}}}}})};
}

KubeObjects named_object(KubeCluster& cluster, const std::string& kind, const std::string& name,
                         const Context& context) {
  const std::vector<const JobKind*> kinds = kinds_called(kind);
  std::vector<std::string> resources;
  resources.reserve(kinds.size());
  for (const JobKind* known : kinds) resources.push_back(known->resource());
  if (kinds.empty()) resources.push_back(kind);
  std::string refusal;
  for (const std::string& resource : resources) {
    KubeObjects found = cluster.get({fmt::format("{}/{}", resource, name), "--ignore-not-found"});
    if (!found.items.empty()) return found;
    if (found.ok() || base::contains(found.record.reason, "have a resource type")) continue;
    refusal = found.record.reason;
    if (!found.is_unavailable())
      throw base::Error("--k8s", "kubectl failed: " + refusal, "Check that 'kubectl get pods' works here.");
  }
  if (KubeObjects owner = owner_called(cluster, kind, name); !owner.items.empty()) return owner;
  if (!kind.empty() && !kinds.empty() && !context.config.loki.url.empty())
    return deleted_job(*kinds.front(), name, context);
  throw base::Error(
      "--k8s",
      fmt::format("the namespace has no job called {}{}", name,
                  refusal.empty() ? "" : " that can be read: " + refusal),
      "Check the name, or pick its pods with --k8s NAMESPACE --selector LABEL=VALUE. For a job that was "
      "deleted, give NAMESPACE/KIND/NAME and --loki URL.");
}

/// The job that a Workload or a pod is of. Any other object is itself the job.
const base::Json& job_behind(KubeCluster& cluster, const base::Json& named) {
  const std::string kind = base::json_text(named, "kind");
  if (kind == "Pod") {
    const base::Json* job = job_among(cluster.owners_above(named));
    return job == nullptr ? named : *job;
  }
  if (kind != "Workload") return named;
  for (const base::Json& reference : base::json_items(named, "metadata.ownerReferences")) {
    if (base::json_text(reference, "kind") != "Pod")
      return *cluster.referred_to(reference, named).owners.front();
  }
  return named;
}

bool is_pod_of_workload(const base::Json& pod, const base::Json& workload) {
  return pod_group_of(pod) == kube_name(workload) ||
         std::ranges::any_of(
             base::json_items(workload, "metadata.ownerReferences"),
             [&](const base::Json& reference) { return base::json_text(reference, "uid") == kube_uid(pod); });
}

/// The namespace's pods or, if they are too many to list, those that have the job's label.
KubeObjects candidate_pods(KubeCluster& cluster, const base::Json& job) {
  const KubeObjects& all = cluster.all_of("pods");
  const JobKind* kind = extract::job::job_kind_of(job);
  if (all.ok() || kind == nullptr || kind->labels.empty() || kind->label_suffix) return all;
  return cluster.get({"pods", fmt::format("--selector={}={}", kind->labels.back(), kube_name(job))});
}

/// Takes the pods below `root`, and the objects in between.
void add_pods_below(KubeCluster& cluster, const base::Json& root, KubeJob& job) {
  job.pods = candidate_pods(cluster, root);
  const base::Json candidates = std::exchange(job.pods.items, base::Json::array());
  const bool is_workload = base::json_text(root, "kind") == "Workload";
  std::set<const base::Json*> between;
  for (const base::Json& pod : candidates) {
    const OwnerChain chain = cluster.owners_above(pod);
    const auto above = std::ranges::find_if(
        chain.owners, [&](const base::Json* owner) { return kube_uid(*owner) == kube_uid(root); });
    // Labels decide only where the references do not, since jobs of two kinds may have one name.
    const bool is_labelled = (chain.owners.empty() || !chain.is_whole) &&
                             extract::job::job_from_labels(extract::job::labels_of(pod)) == kube_name(root);
    const bool is_itself = base::json_text(root, "kind") == "Pod" && kube_name(pod) == kube_name(root);
    if (above == chain.owners.end() && !is_labelled && !is_itself &&
        !(is_workload && is_pod_of_workload(pod, root)))
      continue;
    job.pods.items.push_back(pod);
    for (auto owner = chain.owners.begin(); above != chain.owners.end() && owner != above; ++owner) {
      if (extract::job::job_kind_of(**owner) != nullptr && between.insert(*owner).second)
        job.objects.items.push_back(**owner);
    }
  }
}

/// A TrainJob's restarts are counted by its JobSet, which has the same name and outlives the pods.
void add_namesakes_below(KubeCluster& cluster, const base::Json& root, KubeJob& job) {
  const JobKind* own = extract::job::job_kind_of(root);
  for (const JobKind& kind : extract::job::job_kinds()) {
    if (own == nullptr || &kind <= own || kind.restarts.empty() || kind.labels != own->labels) continue;
    const KubeObjects namesakes =
        cluster.get({fmt::format("{}/{}", kind.resource(), kube_name(root)), "--ignore-not-found"});
    for (const base::Json& object : namesakes.items) job.objects.items.push_back(object);
  }
}

void add_queue_records(KubeCluster& cluster, const base::Json& root, KubeJob& job) {
  std::vector<std::string> uids{kube_uid(root)};
  for (const base::Json* owner : cluster.owners_above(root).owners) uids.push_back(kube_uid(*owner));
  const KubeObjects queued =
      cluster.get({extract::job::job_kinds().back().resource(),
                   fmt::format("--selector=kueue.x-k8s.io/job-uid in ({})", base::join(uids, ","))});
  for (const base::Json& workload : queued.items) job.objects.items.push_back(workload);
}

/// Kueue admits each group of a LeaderWorkerSet as a Workload, and the groups fail independently.
void keep_pods_of_workload(const base::Json& workload, KubeJob& job) {
  base::Json own = base::Json::array();
  for (const base::Json& pod : job.pods.items) {
    if (is_pod_of_workload(pod, workload)) own.push_back(pod);
  }
  if (own.empty() || own.size() == job.pods.items.size()) return;
  job.pods.items = std::move(own);
  job.pod_pattern.clear();
}

}  // namespace

KubeJob find_kube_job(KubeCluster& cluster, const std::string& kind, const std::string& name,
                      const Context& context) {
  const KubeObjects found = named_object(cluster, kind, name, context);
  const base::Json& named = found.items.front();
  const base::Json& root = job_behind(cluster, named);
  KubeJob job{.objects = {base::Json::array({root}), found.record},
              .pod_pattern = extract::job::pod_name_pattern(root)};
  add_pods_below(cluster, root, job);
  if (job.pods.items.empty()) add_namesakes_below(cluster, root, job);
  if (base::json_text(named, "kind") != "Workload") {
    if (!kube_uid(root).empty()) add_queue_records(cluster, root, job);
  } else if (&named != &root) {
    job.objects.items.push_back(named);
    keep_pods_of_workload(named, job);
  }
  return job;
}

}  // namespace gpuforensics::collect
