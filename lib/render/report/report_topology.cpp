#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/collections.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "incident/nodes/node_view.hpp"
#include "render/report/report_parts.hpp"

namespace gpuforensics::render {
namespace {

using incident::DeviceHistory;
using incident::GpuView;
using incident::NodeView;
using incident::PortView;

constexpr std::size_t most_drawn_devices = 72;

struct ShownReading {
  const char* name;
  const char* format;
};
constexpr ShownReading shown_readings[] = {{"state", "{}"},
                                           {"rate", "{} Gb/s"},
                                           {"link_downed", "went down {} times"},
                                           {"symbol_errors", "{} symbol errors"},
                                           {"temperature", "{} °C"},
                                           {"sm_clock", "{} MHz"},
                                           {"pcie_width", "PCIe x{}"},
                                           {"nvlinks_up", "{} NVLinks up"},
                                           {"nvlinks_down", "{} NVLinks down"},
                                           {"ecc_uncorrectable", "{} ECC errors"}};

std::vector<std::string> device_readings(const DeviceHistory& history) {
  std::vector<std::string> texts;
  for (const ShownReading& reading : shown_readings) {
    const std::string value = history.text(reading.name);
    if (!value.empty() && value != "0") texts.push_back(fmt::format(fmt::runtime(reading.format), value));
  }
  return texts;
}

bool is_same_gpu(const extract::Place& a, const extract::Place& b) {
  if (a.pci && b.pci) return a.pci == b.pci;
  return a.gpu && a.gpu == b.gpu;
}

/// The node's own listing, and any GPU that only a rank or the cause names: one that fell off the bus.
std::vector<GpuView> gpus_to_draw(const attribute::Analysis& analysis, const NodeView& node) {
  std::vector<GpuView> gpus = node.gpus;
  const auto add = [&](const extract::Place& place) {
    if (place.host != node.host || (!place.gpu && !place.pci)) return;
    const auto known = std::find_if(gpus.begin(), gpus.end(),
                                    [&](const GpuView& gpu) { return is_same_gpu(gpu.place, place); });
    if (known == gpus.end()) return gpus.push_back({.place = place});
    if (!known->place.gpu) known->place.gpu = place.gpu;
    if (!known->place.rank) known->place.rank = place.rank;
    if (known->place.nic.empty()) known->place.nic = place.nic;
  };
  if (const incident::Attempt* attempt = analysis.attempt()) {
    for (const auto& [rank, info] : attempt->ranks) add(info.place);
  }
  add(analysis.verdict.root_cause.place);
  std::sort(gpus.begin(), gpus.end(), [](const GpuView& a, const GpuView& b) {
    return std::tie(a.place.pci, a.place.gpu) < std::tie(b.place.pci, b.place.gpu);
  });
  gpus.resize(std::min(gpus.size(), most_drawn_devices));
  return gpus;
}

base::Json drawn_gpu_json(const GpuView& gpu, const NodeView& node, const extract::Place& suspect) {
  const std::string pci = gpu.place.pci ? gpu.place.pci->text() : "";
  const std::string label = gpu.place.gpu ? fmt::format("GPU{}", *gpu.place.gpu) : "";
  base::Json out{{"index", base::or_null(gpu.place.gpu)},
                 {"pci", pci},
                 {"model", gpu.model},
                 {"rank", base::or_null(gpu.place.rank)},
                 {"nic", gpu.place.nic},
                 {"readings", device_readings(gpu.history)},
                 {"suspect", suspect.host == node.host && is_same_gpu(gpu.place, suspect)}};
  if (node.facts == nullptr) return out;
  for (const extract::TopologyLink& relation : node.facts->relations) {
    const bool is_own = relation.from == label || relation.from == pci;
    if (relation.path.starts_with("NV") && (is_own || relation.to == label)) out["nvlink"] = relation.path;
    if (!is_own) continue;
    if (relation.to == "NUMA") out["numa"] = relation.path;
    if (relation.to == "PCIe switch") out["switch"] = relation.path;
    const bool is_near_nic =
        !relation.to.starts_with("GPU") && (relation.path == "PIX" || relation.path == "PXB");
    if (is_near_nic && base::json_text(out, "nic").empty()) out["nic"] = relation.to;
    if (out["nic"] == relation.to) out["nic_path"] = relation.path;
  }
  return out;
}

}  // namespace

base::Json topology_part(const attribute::Analysis& analysis) {
  const extract::Place& suspect = analysis.verdict.root_cause.place;
  const std::vector<NodeView> nodes = incident::view_nodes(analysis.incident);
  const auto found = std::find_if(nodes.begin(), nodes.end(),
                                  [&](const NodeView& node) { return node.host == suspect.host; });
  if (found == nodes.end() && suspect.host.empty() && nodes.size() != 1) return {};
  const NodeView node = found != nodes.end()   ? *found
                        : suspect.host.empty() ? nodes.front()
                                               : NodeView{.host = suspect.host};

  base::Json gpus = base::Json::array();
  for (const GpuView& gpu : gpus_to_draw(analysis, node)) gpus.push_back(drawn_gpu_json(gpu, node, suspect));
  base::Json nics = base::Json::array();
  for (const PortView& port : node.ports) {
    if (nics.size() == most_drawn_devices) break;
    nics.push_back({{"name", port.place.nic},
                    {"pci", port.place.pci ? port.place.pci->text() : ""},
                    {"readings", device_readings(port.history)},
                    {"suspect", port.is_called(suspect.nic)}});
  }
  if (gpus.empty() && nics.empty()) return {};
  return {{"host", incident::is_named_host(node.host) ? node.host : ""}, {"gpus", gpus}, {"nics", nics}};
}

}  // namespace gpuforensics::render
