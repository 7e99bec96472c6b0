// Kubernetes's nodes, through kubectl.
#include <algorithm>

#include "base/json.hpp"
#include "fleet/schedulers/scheduler.hpp"

namespace gpuforensics::fleet {
namespace {

/// A cordon has no reason of its own, so an annotation carries it.
class KubernetesScheduler : public Scheduler {
 public:
  std::string cluster() override { return {}; }

  ClusterNodes nodes() override {
    const base::Json list = get({"kubectl", "get", "nodes", "-o", "json"});
    ClusterNodes nodes;
    for (const base::Json& item : base::json_items(list, "items")) {
      NodeStatus& node = nodes[base::json_text(item, "metadata.name")];
      node.out = node.held = base::json_text(item, "spec.unschedulable") == "true";
      const base::Json& annotations = base::json_at(item, "metadata.annotations");
      if (annotations.contains(annotation)) node.reason = base::json_text(annotations[annotation]);
      for (const base::Json& condition : base::json_items(item, "status.conditions")) {
        node.out |=
            base::json_text(condition, "type") == "Ready" && base::json_text(condition, "status") != "True";
      }
    }
    return nodes;
  }

  bool is_busy(const std::string& node) override {
    const base::Json list = get({"kubectl", "get", "pods", "--all-namespaces",
                                 "--field-selector=spec.nodeName=" + node, "-o", "json"});
    const auto& pods = base::json_items(list, "items");
    return std::any_of(pods.begin(), pods.end(), holds_gpus);
  }

  /// Pods that use a GPU show among its processes, and a login node's kubectl may point at any cluster.
  std::vector<std::string> other_jobs(const std::vector<std::string>& /*nodes*/,
                                      const Cancelled& /*cancelled*/) override {
    return {};
  }

  void drain(const std::string& node, const std::string& reason) override {
    run_client({"kubectl", "annotate", "--overwrite", "node", node, std::string(annotation) + "=" + reason});
    run_client({"kubectl", "cordon", node});
  }

  void resume(const std::string& node) override {
    run_client({"kubectl", "uncordon", node});
    forget(node);
  }

  void forget(const std::string& node) override {
    run_client({"kubectl", "annotate", "node", node, std::string(annotation) + "-"});
  }

 private:
  static constexpr const char* annotation = "gpuforensics/cordon-reason";

  static base::Json get(const std::vector<std::string>& argv) {
    return base::parse_json(run_client(argv), "kubectl's output");
  }

  static bool holds_gpus(const base::Json& pod) {
    const std::string phase = base::json_text(pod, "status.phase");
    if (phase == "Succeeded" || phase == "Failed") return false;
    for (const base::Json& container : base::json_items(pod, "spec.containers")) {
      for (const auto& limit : base::json_at(container, "resources.limits").items()) {
        if (limit.key().starts_with("nvidia.com/") || limit.key().ends_with("/gpu")) return true;
      }
    }
    return !base::json_items(pod, "spec.resourceClaims").empty();
  }
};

}  // namespace

std::unique_ptr<Scheduler> make_kubernetes_scheduler() { return std::make_unique<KubernetesScheduler>(); }

}  // namespace gpuforensics::fleet
