#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "attribute/detectors/nodes/node_input.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

/// Some servers wire half of a GPU's lanes, but none wires only one in this many.
constexpr int far_too_narrow = 4;
/// How many links it takes to show the usual width: in the same slot of other nodes or, which is weaker
/// evidence, among one node's devices of a model.
constexpr std::size_t fewest_like_slots = 3;
constexpr std::size_t fewest_like_devices = 4;

struct PcieLink {
  extract::Place place;
  bool is_gpu = true;
  std::string model;
  const extract::Reading* width = nullptr;
  double most_lanes = 0;

  double lanes() const { return base::parse_double(width->value).value_or(0); }
  std::string slot() const { return model + (place.pci ? place.pci->text() : place.host); }
};

void add_pcie_links(const NodeView& node, std::vector<PcieLink>& links) {
  std::set<std::optional<base::PciAddress>> seen;
  for (const GpuView& gpu : node.gpus) {
    if (const auto* width = gpu.history.latest("pcie_width")) {
      links.push_back({gpu.place, true, gpu.model, width, gpu.history.number("pcie_max_width").value_or(0)});
      seen.insert(gpu.place.pci);
    }
  }
  for (const extract::PciDevice& device : node.facts->pci_devices) {
    const auto* width = device.readings.find("pcie_width");
    if (device.kind == "nvswitch" || width == nullptr || !seen.insert(device.address).second) continue;
    links.push_back({{.host = node.host, .pci = device.address},
                     device.kind == "gpu",
                     device.description,
                     width,
                     device.readings.number("pcie_max_width").value_or(0)});
  }
}

/// Desktop boards give a second card four lanes, and no server does.
bool is_data_centre_gpu(const PcieLink& link) {
  const auto names = [&](const char* line) { return base::contains(link.model, line); };
  return link.is_gpu && !link.model.empty() && !names("GeForce") && !names("RTX") && !names("Quadro") &&
         !names("TITAN");
}

std::optional<double> expected_lanes(const PcieLink& link, const std::vector<double>& in_slot,
                                     const std::vector<double>& on_node) {
  const auto is_usual_in = [&](const std::vector<double>& widths) {
    return widths.size() > 1 && majority(widths) == link.lanes();
  };
  if (is_usual_in(in_slot)) return std::nullopt;
  if (in_slot.size() >= fewest_like_slots) return majority(in_slot);
  // A node's adapters for storage often sit in narrower slots than those for its GPUs, but then in pairs.
  const bool may_be_by_design = !link.is_gpu && std::count(on_node.begin(), on_node.end(), link.lanes()) > 1;
  if (on_node.size() >= fewest_like_devices && !may_be_by_design) return majority(on_node);
  const bool is_far_too_narrow =
      is_data_centre_gpu(link) && link.lanes() * far_too_narrow <= link.most_lanes && !is_usual_in(on_node);
  return is_far_too_narrow ? std::optional(link.most_lanes) : std::nullopt;
}

}  // namespace

/// Many boards wire a slot with fewer lanes than its card has, so a link is judged by the same slot of other
/// nodes, or else by the node's other devices of its model. Its speed falls whenever it idles, and is not
/// judged.
void detect_narrow_links(const NodeDetectorInput& input) {
  std::vector<PcieLink> links;
  for (const NodeView& node : input.nodes) add_pcie_links(node, links);
  // A virtual function, or a device in a virtual machine, reports no lanes.
  std::erase_if(links, [](const PcieLink& link) { return link.lanes() == 0; });
  std::map<std::string, std::vector<double>> by_slot;
  std::map<std::string, std::vector<double>> by_node;
  for (const PcieLink& link : links) {
    by_slot[link.slot()].push_back(link.lanes());
    by_node[link.model + link.place.host].push_back(link.lanes());
  }
  for (const PcieLink& link : links) {
    const auto expected = expected_lanes(link, by_slot[link.slot()], by_node[link.model + link.place.host]);
    if (!expected || link.lanes() >= *expected || (!link.is_gpu && link.lanes() == link.most_lanes)) continue;
    input.report(link.is_gpu ? "pci.narrow_link" : "pci.narrow_adapter", link.place, link.width->source,
                 {{"width", link.width->value}, {"expected", plain_number(*expected)}});
  }
}

}  // namespace gpuforensics::attribute::detectors
