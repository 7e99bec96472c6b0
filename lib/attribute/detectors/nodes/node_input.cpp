#include "attribute/detectors/nodes/node_input.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace gpuforensics::attribute::detectors {
namespace {

/// Empty for NVIDIA, whose tools the remedies name unless they are told otherwise.
std::string_view gpu_vendor_of(const extract::NodeFacts& facts) {
  if (!facts.gpus.empty()) return facts.gpus.front().readings.text("vendor");
  for (const extract::PciDevice& device : facts.pci_devices) {
    if (device.kind == "gpu") return device.readings.text("vendor");
  }
  return {};
}

}  // namespace

incident::PlacedEvent& NodeDetectorInput::report(std::string kind, const extract::Place& place,
                                                 const extract::Source& source,
                                                 extract::Fields fields) const {
  incident::PlacedEvent& event = found.emplace_back();
  event.kind = std::move(kind);
  event.place = place;
  event.fields = std::move(fields);
  const extract::NodeFacts* facts = base::lookup(job.incident.nodes, place.host);
  if (facts != nullptr && base::starts_with_any(event.kind, {"smi.", "amd_smi.", "pci."}))
    event.fields.set("vendor", gpu_vendor_of(*facts));
  event.citation = source.citation;
  event.stamp = source.stamp;
  event.is_snapshot = true;
  event.time = event.last_time = incident::moment_of(job.incident, place.host, source.stamp);
  return event;
}

incident::PlacedEvent& NodeDetectorInput::report(std::string kind, const extract::Place& place,
                                                 const Growth& growth, extract::Fields fields) const {
  fields.set("rise", plain_number(growth.amount));
  incident::PlacedEvent& event = report(std::move(kind), place, growth.to->source, std::move(fields));
  event.support.push_back(growth.from->source.citation);
  const incident::Moment start = incident::moment_of(job.incident, place.host, growth.from->source.stamp);
  if (start.frame == event.time.frame) event.time.earliest = start.earliest;
  return event;
}

bool NodeDetectorInput::is_in_job(const std::string& host) const {
  if (job.attempt == nullptr || !job.attempt->hosts_complete || !incident::is_named_host(host)) return true;
  return std::binary_search(job.attempt->hosts.begin(), job.attempt->hosts.end(), host);
}

std::string plain_number(double value) { return fmt::format("{:.15g}", value); }

namespace {

void detect_node_faults(const DetectorInput& input, Events& found) {
  const std::vector<NodeView> own =
      input.nodes == nullptr ? view_nodes(input.incident) : std::vector<NodeView>();
  const NodeDetectorInput nodes{input, input.nodes == nullptr ? own : *input.nodes, found};
  detect_gpu_states(nodes);
  detect_missing_gpus(nodes);
  detect_nvlink_faults(nodes);
  detect_narrow_links(nodes);
  detect_slow_gpus(nodes);
  detect_port_faults(nodes);
  detect_switch_faults(nodes);
  detect_version_faults(nodes);
  detect_hung_probes(nodes);
}

}  // namespace

const std::vector<Detector>& node_detectors() {
  static const std::vector<Detector> all{{
      .name = "nodes",
      .reads = {{"kind", "switch.link_down switch.link_up switch.link_errors switch.link_slow",
                 "link end_host end_nic"}},
      .facts = {Fact::nodes, Fact::probe_records},
      .emits = {{"smi.remap_failed smi.memory_worn_out smi.remap_precaution smi.remap_pending "
                 "smi.ecc_uncorrectable smi.thermal_slowdown smi.power_brake smi.cool_slowdown "
                 "smi.hardware_slowdown smi.fabric_unregistered smi.fabric_unhealthy smi.gpu_lost "
                 "smi.unreadable smi.sensor_error smi.reset_required dcgm.last_xid "
                 "smi.other_failure smi.gpu_answers amd_smi.xgmi_errors amd_smi.xgmi_down",
                 "errors temperature clock state fatal action code gpus pages said down vendor"},
                {"smi.gpu_missing smi.fewer_gpus pci.gpu_lost pci.nic_lost pci.nvswitch_lost",
                 "seen expected basis address vendor"},
                {"smi.nvlink_errors smi.nvlink_errors_growing smi.nvlink_inactive smi.nvlinks_all_inactive "
                 "smi.no_nvlink_up",
                 "link counter errors rise total up usual expected confidence vendor"},
                {"pci.narrow_link pci.narrow_adapter", "width usual expected address vendor"},
                {"smi.slow_gpu smi.hot_gpu smi.warm_gpu smi.low_power_limit",
                 "clock peer_clock temperature peer_temperature limit peer_limit vendor"},
                {"port.down port.unused_down port.not_activated port.slow port.flapped port.bad_signal "
                 "port.errors_growing port.old_errors port.unused_errors",
                 "state physical_state rate usual counter errors error_rate rise alone expected total"},
                {"fabric.link_down fabric.link_flapped fabric.link_degraded fabric.other_link",
                 "message link end_host end_nic rise"},
                {"version.differs version.drift version.nccl_drift",
                 "component version usual odd_hosts usual_hosts"},
                {"probe.gpu_hung probe.slow", "waited tool"}},
      .run = detect_node_faults,
  }};
  return all;
}

}  // namespace gpuforensics::attribute::detectors
