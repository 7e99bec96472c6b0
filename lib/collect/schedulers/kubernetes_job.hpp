#pragma once

#include <string>
#include <vector>

#include "collect/schedulers/kubernetes_objects.hpp"
#include "collect/schedulers/scheduler.hpp"

namespace gpuforensics::collect {

/// A job on Kubernetes, as the API has it now.
struct KubeJob {
  /// The job's own object first, then those between it and its pods, and its Kueue Workloads. There are none
  /// for pods that were picked by a selector.
  KubeObjects objects;
  KubeObjects pods;
  /// A regular expression for the names of its pods, deleted ones too; or "".
  std::string pod_pattern;
};

/// `kind` is empty to try each known one, and then any owner of a pod. Throws if there is no such job.
KubeJob find_kube_job(KubeCluster& cluster, const std::string& kind, const std::string& name,
                      const Context& context);

/// The jobs of kubectl's namespace or, for all users, of every namespace.
std::vector<ListedJob> list_kube_jobs(const JobQuery& query, const Context& context);

}  // namespace gpuforensics::collect
