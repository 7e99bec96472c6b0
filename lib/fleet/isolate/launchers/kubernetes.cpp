// An Indexed Job of Kubernetes, which matrices/presets/kubernetes-job.sh creates and follows.
#include <fmt/core.h>

#include "base/error.hpp"
#include "base/regex.hpp"
#include "base/system/resources.hpp"
#include "base/text.hpp"
#include "fleet/isolate/launchers/launcher.hpp"

namespace gpuforensics::fleet {
namespace {

/// The script writes these into the Job's YAML as they are.
void require_kubernetes_names(const Preset& preset) {
  static const base::Regex resource(R"([A-Za-z0-9][\w./-]*=\d+[A-Za-z]{0,2})");
  static const base::Regex networks(R"([\w./@,-]*)");
  for (const std::string& given : preset.resources) {
    if (resource.matches(given)) continue;
    throw base::Error("--resource", fmt::format("'{}' is not a resource and a count", given),
                      "Write it like rdma/rdma_shared_device_a=1.");
  }
  if (!networks.matches(preset.networks)) {
    throw base::Error("--network", fmt::format("'{}' is not a list of networks", preset.networks),
                      "Give the names of NetworkAttachmentDefinitions, with commas between them.");
  }
}

class KubernetesLauncher : public Launcher {
 public:
  std::string_view preset_name() const override { return "kubernetes"; }

  void use_preset(const Preset& preset, NodeTest& test) const override {
    if (preset.image.empty()) {
      throw base::Error("--preset", "a Kubernetes Job needs an image",
                        "Name one that has nccl-tests, Open MPI and sshd with --image.");
    }
    require_kubernetes_names(preset);
    const std::string resources = base::join(preset.resources, ",");
    test.command =
        fmt::format("set -- {{nodes}} {{count}} {} {} {} {} {}{}\n{}", preset.gpus_per_node,
                    base::shell_quote(preset.image), base::shell_quote(preset.program),
                    base::shell_quote(resources), base::shell_quote(preset.networks), preset.more_arguments(),
                    base::resource_text("matrices/presets/kubernetes-job.sh"));
    test.name = fmt::format("a Kubernetes Job of {} that runs {}", preset.image, preset.program);
    test.settings = fmt::format("{} GPUs a node{}", preset.gpus_per_node, preset.more_arguments());
    if (!resources.empty()) test.settings += ", with " + resources;
    if (!preset.networks.empty()) test.settings += ", on " + preset.networks;
    test.needs_rdma = !preset.allow_tcp;
  }
};

}  // namespace

const Launcher& kubernetes_launcher() {
  static const KubernetesLauncher launcher;
  return launcher;
}

}  // namespace gpuforensics::fleet
