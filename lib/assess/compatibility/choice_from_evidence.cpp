#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "assess/compatibility/installed.hpp"
#include "assess/compatibility/stack_choice.hpp"

namespace gpuforensics::assess {
namespace {

/// A board with NVSwitches has at least this many GPUs.
constexpr int gpus_on_nvswitch_board = 8;

std::string line_showing(const CitedValue& shown) {
  return fmt::format("{}:{}", shown.source.file, shown.source.line);
}

/// The one value that the nodes show, if they show any. One recipe cannot serve two.
CitedValue only_value(const std::map<std::string, CitedValue>& values, const std::string& flag) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const auto& value : values) names.push_back(value.first);
  if (names.size() > 1) {
    throw base::Error(flag, "the nodes differ: " + base::join(names, ", "),
                      "Give " + flag + ", or choose like nodes with --nodes.");
  }
  return names.empty() ? CitedValue{} : values.begin()->second;
}

const CitedValue* first_version_of(const std::vector<InstalledStack>& stacks,
                                   std::initializer_list<const char*> components) {
  for (const InstalledStack& stack : stacks) {
    for (const char* component : components) {
      if (!stack.all(component).empty()) return &stack.all(component).front();
    }
  }
  return nullptr;
}

/// A job's own nvidia-smi lists only its share of the GPUs, so a small count decides only where the probes
/// ran.
bool is_too_small_for_nvswitch(const NodeEvidence& evidence) {
  return !evidence.nodes.empty() &&
         std::all_of(evidence.nodes.begin(), evidence.nodes.end(), [&](const auto& node) {
           const auto& devices = node.facts->pci_devices;
           const extract::GpuCount* count = node.gpu_count();
           return evidence.is_probed(node.host) && count != nullptr &&
                  count->count < gpus_on_nvswitch_board &&
                  std::none_of(devices.begin(), devices.end(),
                               [](const auto& device) { return device.kind == "nvswitch"; });
         });
}

void choose_gpu(const StackData& data, const NodeEvidence& evidence,
                const std::vector<InstalledStack>& stacks, StackChoice& choice) {
  std::map<std::string, CitedValue> models;
  for (const InstalledStack& stack : stacks) {
    for (const CitedValue& name : stack.gpus) {
      const GpuEntry* gpu = data.gpu_called(name.text);
      const bool is_card = gpu != nullptr && gpu->has_nvswitch() && !gpu->is_on_nvswitch(name.text);
      models.try_emplace(gpu == nullptr ? name.text : gpu->id + (is_card ? " without NVSwitch" : ""), name);
    }
  }
  const CitedValue model = only_value(models, "--gpu");
  if (model.text.empty()) return;
  const GpuEntry* gpu = data.gpu_called(model.text);
  choice.gpu = gpu != nullptr ? gpu->id : model.text;
  choice.basis["gpu"] = line_showing(model);
  choice.without_nvswitch |= gpu != nullptr && !gpu->is_on_nvswitch(model.text);
  choice.without_nvswitch |=
      is_too_small_for_nvswitch(evidence) && first_version_of(stacks, {"fabric_manager"}) == nullptr;
}

/// The system's own name decides. Without it, the kernel's build shows the release.
CitedValue system_of(const StackData& data, const InstalledStack& stack) {
  const std::string field = stack.all("os").empty() ? "kernel" : "os";
  if (stack.all(field).empty()) return {};
  const CitedValue& shown = stack.all(field).back();
  const std::string& text = field == "os" ? shown.text : shown.source.text;
  for (const SystemEntry& system : data.systems) {
    if (system.recognised_by.holds([&](std::string_view name) { return name == field ? text : ""; }))
      return {system.id, shown.source};
  }
  return field == "os" ? shown : CitedValue{};
}

/// A node with InfiniBand often has an Ethernet port for storage too, so InfiniBand decides.
CitedValue fabric_of(const NodeEvidence& evidence, const std::vector<InstalledStack>& stacks) {
  std::map<std::string, extract::Citation> seen;
  for (const auto& node : evidence.nodes) {
    for (const auto& port : node.ports) {
      const std::string layer = port.history.text("link_layer");
      if (base::starts_with_any(port.device, {"efa", "rdmap"}) && layer != "infiniband" &&
          layer != "ethernet")
        seen.try_emplace("efa", port.source.citation);
      if (port.history.text("state") == "active" && (layer == "infiniband" || layer == "ethernet"))
        seen.try_emplace(layer == "ethernet" ? "roce" : layer, port.source.citation);
    }
  }
  if (const CitedValue* efa = first_version_of(stacks, {"efa"})) seen.try_emplace("efa", efa->source);
  for (const std::string& fabric : stack_fabrics) {
    if (const auto* source = base::lookup(seen, fabric)) return {fabric, *source};
  }
  return {};
}

bool probes_found_no_port(const NodeEvidence& evidence) {
  return !evidence.nodes.empty() &&
         std::all_of(evidence.nodes.begin(), evidence.nodes.end(),
                     [&](const auto& node) { return evidence.is_probed(node.host) && node.ports.empty(); });
}

}  // namespace

StackChoice choose_from_evidence(const StackData& data, const NodeEvidence& evidence, StackChoice choice) {
  const std::vector<InstalledStack> stacks = installed_stacks(evidence);
  const auto take = [&](std::string& member, const char* name, const std::string& value, std::string basis) {
    if (!member.empty() || value.empty()) return;
    member = value;
    choice.basis[name] = std::move(basis);
  };
  if (choice.gpu.empty()) choose_gpu(data, evidence, stacks, choice);
  if (choice.os.empty()) {
    std::map<std::string, CitedValue> systems;
    for (const InstalledStack& stack : stacks) {
      if (const CitedValue system = system_of(data, stack); !system.text.empty())
        systems.try_emplace(system.text, system);
    }
    const CitedValue system = only_value(systems, "--os");
    take(choice.os, "os", system.text, line_showing(system));
  }

  const CitedValue fabric = fabric_of(evidence, stacks);
  take(choice.fabric, "fabric", fabric.text, line_showing(fabric));
  if (probes_found_no_port(evidence))
    take(choice.fabric, "fabric", "none", "the probes, which found no RDMA port");

  const std::string& scheduler = evidence.analysis.verdict.workload.scheduler;
  if (base::has(stack_platforms, scheduler))
    take(choice.platform, "platform", scheduler, "the job's scheduler");
  if (const CitedValue* slurm = first_version_of(stacks, {"scheduler"});
      slurm != nullptr && slurm->text.starts_with("slurm"))
    take(choice.platform, "platform", "slurm", line_showing(*slurm));
  if (const CitedValue* kubelet = first_version_of(stacks, {"kubelet", "gpu_operator"}))
    take(choice.platform, "platform", "kubernetes", line_showing(*kubelet));

  // Reinforcement learning has an inference server installed too, so the job's steps come first.
  if (evidence.attempt != nullptr && !evidence.attempt->steps.empty())
    take(choice.intent, "intent", "training", "the job's steps");
  if (const CitedValue* server = first_version_of(stacks, {"pip:vllm", "pip:sglang", "pip:tensorrt-llm"}))
    take(choice.intent, "intent", "inference", line_showing(*server));
  return choice;
}

}  // namespace gpuforensics::assess
