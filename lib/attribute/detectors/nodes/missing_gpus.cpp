#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "attribute/detectors/nodes/node_input.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

using Addresses = std::set<base::PciAddress>;

/// On a node with fewer GPUs, a job that was given all but one is common.
constexpr int fewest_gpus_to_miss_one = 4;

/// Those that nvidia-smi or DCGM could read. Fabric Manager's log and /proc also list a GPU that has since
/// gone.
Addresses answering_gpus(const NodeView& node) {
  Addresses addresses;
  for (const GpuView& gpu : node.gpus) {
    const bool answers = std::any_of(gpu.samples.begin(), gpu.samples.end(), [](const extract::Gpu* sample) {
      return sample->index || !sample->readings.values.empty();
    });
    if (gpu.place.pci && answers) addresses.insert(*gpu.place.pci);
  }
  return addresses;
}

Addresses gpus_on_bus(const NodeView& node) {
  Addresses addresses;
  for (const extract::PciDevice& device : node.facts->pci_devices) {
    if (device.kind == "gpu" && !device.description.empty()) addresses.insert(device.address);
  }
  return addresses;
}

/// Reports a node that lists fewer GPUs than `expected`. A scheduler or a container often shows a job only
/// its share of them, but seldom all but one, so only that is taken for a lost GPU.
void report_missing(const NodeDetectorInput& input, const NodeView& node, int expected,
                    const Addresses& usual, const std::string& basis) {
  const extract::GpuCount& seen = *node.gpu_count();
  int ranks = 0;
  if (input.job.attempt != nullptr) {
    for (const auto& entry : input.job.attempt->ranks) ranks += entry.second.place.host == node.host ? 1 : 0;
  }
  const auto& records = input.job.incident.input.records;
  const bool is_restricted = std::any_of(records.begin(), records.end(), [&](const bundle::Record& record) {
    return record.name == seen.source.citation.file && record.status == bundle::Record::Status::unreadable;
  });
  const bool is_lost = expected >= fewest_gpus_to_miss_one && seen.count == expected - 1 &&
                       ranks != seen.count && !is_restricted;
  Addresses missing = usual;
  for (const base::PciAddress& address : answering_gpus(node)) missing.erase(address);
  extract::Place place{node.host};
  if (missing.size() == 1) place.pci = *missing.begin();
  input.report(
      is_lost ? "smi.gpu_missing" : "smi.fewer_gpus", place, seen.source,
      {{"seen", std::to_string(seen.count)}, {"expected", std::to_string(expected)}, {"basis", basis}});
}

bool report_dead_devices(const NodeDetectorInput& input, const NodeView& node) {
  bool any = false;
  for (const extract::PciDevice& device : node.facts->pci_devices) {
    const extract::Reading* lost = device.readings.find("lost");
    if (lost == nullptr) continue;
    extract::Place place{node.host};
    if (device.kind == "gpu") place.pci = device.address;
    input.report("pci." + device.kind + "_lost", place, lost->source, {{"address", device.address.text()}});
    any |= device.kind == "gpu";
  }
  return any;
}

std::string model_of(const NodeView& node) { return node.gpus.empty() ? "" : node.gpus.front().model; }

}  // namespace

void detect_missing_gpus(const NodeDetectorInput& input) {
  // By model, the node with the most GPUs, and how many nodes have each count.
  std::map<std::string, const NodeView*> fullest;
  std::map<std::string, std::map<int, int>> counts;
  for (const NodeView& node : input.nodes) {
    if (node.host.empty() || node.gpu_count() == nullptr) continue;
    const NodeView*& best = fullest[model_of(node)];
    if (best == nullptr || node.gpu_count()->count > best->gpu_count()->count) best = &node;
    ++counts[model_of(node)][node.gpu_count()->count];
  }
  for (const NodeView& node : input.nodes) {
    if (report_dead_devices(input, node) || node.gpu_count() == nullptr) continue;
    const int count = node.gpu_count()->count;
    const NodeView* peer = node.host.empty() ? &node : fullest.at(model_of(node));
    const int usual = peer->gpu_count()->count;
    if (const Addresses on_bus = gpus_on_bus(node); static_cast<int>(on_bus.size()) > count) {
      report_missing(input, node, static_cast<int>(on_bus.size()), on_bus, "its PCI bus has");
    } else if (usual > count && counts[model_of(node)][usual] >= counts[model_of(node)][count]) {
      report_missing(input, node, usual, answering_gpus(*peer), "its peers have");
    }
  }
}

}  // namespace gpuforensics::attribute::detectors
