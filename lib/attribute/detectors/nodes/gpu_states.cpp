#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "attribute/detectors/nodes/node_input.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

/// Drivers report a software thermal slowdown on some cold, idle GPUs. No GPU's own limit is this low.
constexpr double coolest_throttling_gpu = 70;
constexpr double coolest_throttling_memory = 85;

/// NVIDIA replaces a GPU that has retired this many pages, of the 64 that it can.
constexpr double most_retired_pages = 60;

struct GpuState {
  const GpuView* gpu = nullptr;
  const extract::Reading* proof = nullptr;
  extract::Fields fields;
};
/// By the kind of event that each becomes.
using GpuStates = std::map<std::string, std::vector<GpuState>>;

const extract::Reading* if_set(const GpuView& gpu, std::string_view name) {
  return gpu.history.is_set(name) ? gpu.history.latest(name) : nullptr;
}

void note_state(GpuStates& states, const char* kind, const GpuView& gpu, const extract::Reading* proof,
                extract::Fields fields = {}) {
  if (proof != nullptr) states[kind].push_back({&gpu, proof, std::move(fields)});
}

void note_memory_states(GpuStates& states, const GpuView& gpu) {
  const DeviceHistory& history = gpu.history;
  const auto* failed = if_set(gpu, "remap_failed");
  note_state(states, "smi.remap_failed", gpu, failed);
  note_state(states, "smi.memory_worn_out", gpu, if_set(gpu, "sram_threshold_exceeded"));
  note_state(states, "smi.memory_worn_out", gpu, if_set(gpu, "unrepairable"));
  if (history.number("retired_pages").value_or(0) >= most_retired_pages && history.text("vendor") != "amd") {
    note_state(states, "smi.memory_worn_out", gpu, history.latest("retired_pages"),
               {{"pages", history.text("retired_pages")}});
  }
  // A row is also remapped after corrected errors, which harm no job.
  const bool is_precaution =
      history.number("remapped_rows") == 0.0 && history.number("ecc_uncorrectable").value_or(0) == 0;
  for (const char* pending : {"remap_pending", "retirement_pending", "repair_pending"}) {
    const bool is_harmless = is_precaution && std::string_view(pending) == "remap_pending";
    if (failed == nullptr)
      note_state(states, is_harmless ? "smi.remap_precaution" : "smi.remap_pending", gpu,
                 if_set(gpu, pending));
  }
  if (history.number("ecc_uncorrectable").value_or(0) > 0) {
    note_state(states, "smi.ecc_uncorrectable", gpu, history.latest("ecc_uncorrectable"),
               {{"errors", base::counted(static_cast<std::uint64_t>(
                                             std::min(history.number("ecc_uncorrectable").value(), 1e18)),
                                         "uncorrectable memory error")}});
  }
}

/// The sample in which `reading` was taken, for the temperature and the clock at that moment.
const extract::Readings& sample_with(const GpuView& gpu, const extract::Reading* reading,
                                     std::string_view name) {
  for (const extract::Gpu* sample : gpu.samples) {
    if (sample->readings.find(name) == reading) return sample->readings;
  }
  return gpu.samples.back()->readings;
}

void note_slowdown(GpuStates& states, const GpuView& gpu) {
  for (const std::string_view reason :
       {"hw_thermal_slowdown", "power_brake", "sw_thermal_slowdown", "hw_slowdown"}) {
    const extract::Reading* proof = gpu.history.ever(reason);
    if (proof == nullptr) continue;
    const extract::Readings& then = sample_with(gpu, proof, reason);
    const bool is_cool =
        then.number("temperature").value_or(coolest_throttling_gpu) < coolest_throttling_gpu &&
        then.number("memory_temperature").value_or(0) < coolest_throttling_memory;
    const char* kind = "smi.thermal_slowdown";
    if (reason == "power_brake") kind = "smi.power_brake";
    if (reason == "sw_thermal_slowdown" && is_cool) kind = "smi.cool_slowdown";
    if (reason == "hw_slowdown" && (is_cool || then.find("temperature") == nullptr))
      kind = "smi.hardware_slowdown";
    note_state(states, kind, gpu, proof,
               {{"temperature", std::string(then.text("temperature"))},
                {"clock", std::string(then.text("sm_clock"))}});
    return;
  }
}

void note_fabric_states(GpuStates& states, const GpuView& gpu) {
  const DeviceHistory& history = gpu.history;
  const std::string state = history.text("fabric_state");
  const std::string status = history.text("fabric_status");
  if (state == "in progress" || state == "not started") {
    note_state(states, "smi.fabric_unregistered", gpu, history.latest("fabric_state"), {{"state", state}});
  } else if (state == "completed" && !status.empty() && status != "success" && status != "nvml_success") {
    note_state(states, "smi.fabric_unregistered", gpu, history.latest("fabric_status"), {{"state", status}});
  }
  if (history.text("fabric_health") == "unhealthy") {
    note_state(states, "smi.fabric_unhealthy", gpu, history.latest("fabric_health"),
               {{"state", "unhealthy"}});
  } else if (history.text("fabric_bandwidth") == "degraded") {
    note_state(states, "smi.fabric_unhealthy", gpu, history.latest("fabric_bandwidth"),
               {{"state", "degraded"}, {"fatal", "false"}});
  }
}

void note_driver_states(GpuStates& states, const GpuView& gpu) {
  const DeviceHistory& history = gpu.history;
  const auto* unreadable = history.ever("unreadable");
  note_state(states, "smi.gpu_lost", gpu, history.ever("lost"));
  note_state(states, "smi.unreadable", gpu, unreadable);
  if (unreadable == nullptr) note_state(states, "smi.sensor_error", gpu, if_set(gpu, "sensor_error"));
  const std::string action = history.text("recovery_action");
  if (!action.empty() && action != "none") {
    note_state(states, "smi.reset_required", gpu, history.latest("recovery_action"), {{"action", action}});
  } else {
    note_state(states, "smi.reset_required", gpu, if_set(gpu, "reset_required"));
  }
  note_state(states, "smi.other_failure", gpu, history.latest("other_failure"),
             {{"said", history.text("other_failure")}});
  if (history.number("last_xid").value_or(0) > 0) {
    note_state(states, "dcgm.last_xid", gpu, history.latest("last_xid"),
               {{"code", history.text("last_xid")}});
  }
}

void note_xgmi_states(GpuStates& states, const GpuView& gpu) {
  const DeviceHistory& history = gpu.history;
  note_state(states, "amd_smi.xgmi_errors", gpu, history.ever("xgmi_errors"));
  if (history.number("xgmi_links_down").value_or(0) > 0) {
    note_state(states, "amd_smi.xgmi_down", gpu, history.latest("xgmi_links_down"),
               {{"down", history.text("xgmi_links_down")}});
  }
}

/// A state that all of a node's GPUs share is the node's: its power supply, its cooling, its Fabric Manager.
void report_states(const NodeDetectorInput& input, const NodeView& node, const GpuStates& states) {
  for (const auto& [kind, seen] : states) {
    const bool is_shared =
        seen.size() >= 2 && seen.size() >= node.gpus.size() &&
        (base::contains(kind, "fabric") || base::contains(kind, "slowdown") || kind == "smi.power_brake");
    for (const GpuState& state : seen) {
      incident::PlacedEvent& event = input.report(
          kind, is_shared ? extract::Place{node.host} : state.gpu->place, state.proof->source, state.fields);
      if (!is_shared) continue;
      event.fields.set("gpus", std::to_string(seen.size()));
      for (std::size_t i = 1; i < seen.size(); ++i) event.support.push_back(seen[i].proof->source.citation);
      break;
    }
  }
}

/// Notes each GPU that answers a query, so that rules can see that it has recovered from a fault in an older
/// log.
void report_answering_gpus(const NodeDetectorInput& input, const NodeView& node) {
  for (const GpuView& gpu : node.gpus) {
    const extract::Reading* temperature = gpu.history.latest("temperature");
    if (temperature != nullptr && gpu.place.pci)
      input.report("smi.gpu_answers", gpu.place, temperature->source);
  }
}

}  // namespace

void detect_gpu_states(const NodeDetectorInput& input) {
  for (const NodeView& node : input.nodes) {
    GpuStates states;
    for (const GpuView& gpu : node.gpus) {
      note_memory_states(states, gpu);
      note_slowdown(states, gpu);
      note_fabric_states(states, gpu);
      note_driver_states(states, gpu);
      note_xgmi_states(states, gpu);
    }
    report_states(input, node, states);
    if (input.job.attempt == nullptr) report_answering_gpus(input, node);
  }
}

}  // namespace gpuforensics::attribute::detectors
