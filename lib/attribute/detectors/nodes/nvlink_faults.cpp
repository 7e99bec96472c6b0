#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "attribute/detectors/nodes/node_input.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

/// The smallest board with NVLinks has this many GPUs.
constexpr std::size_t fewest_gpus_of_a_board = 4;
/// Fewer new errors than this are the odd corrected packet.
constexpr double least_nvlink_errors = 100;

/// Boards on which every NVLink is wired. PCIe cards and export models leave links unused.
bool has_all_nvlinks_wired(const std::string& model) {
  for (const char* reduced : {"PCIe", "PCIE", "NVL", "A800", "H800", "V100", "GH200"}) {
    if (base::contains(model, reduced)) return false;
  }
  return base::contains(model, "SXM") || base::contains(model, "HBM3") || base::contains(model, "H200") ||
         base::contains(model, "B200");
}

void report_inactive_nvlinks(const NodeDetectorInput& input, const NodeView& node) {
  std::vector<const GpuView*> gpus;
  double most_up = 0;
  for (const GpuView& gpu : node.gpus) {
    const auto up = gpu.history.number("nvlinks_up");
    // MIG turns a GPU's links off.
    if (!up || gpu.history.is_set("mig")) continue;
    gpus.push_back(&gpu);
    most_up = std::max(most_up, *up);
  }
  for (const GpuView* gpu : gpus) {
    const double up = gpu->history.number("nvlinks_up").value();
    const double down = gpu->history.number("nvlinks_down").value_or(0);
    const extract::Source& source = gpu->history.latest(down > 0 ? "nvlinks_down" : "nvlinks_up")->source;
    const bool is_wired = has_all_nvlinks_wired(gpu->model);
    if (most_up == 0) {
      // One or two GPUs that are passed to a virtual machine have no links either, but their indexes are low.
      const bool is_on_board = std::any_of(
          gpus.begin(), gpus.end(), [](const GpuView* other) { return other->place.gpu.value_or(0) >= 2; });
      if (is_wired && gpus.size() == 1 && is_on_board) {
        input.report("smi.no_nvlink_up", gpu->place, source);
      } else if (is_wired && (is_on_board || gpus.size() >= fewest_gpus_of_a_board)) {
        input.report("smi.nvlinks_all_inactive", {node.host}, source);
      }
      return;
    }
    if (is_wired ? up < most_up || down > 0 : up > 0 && up < most_up) {
      input.report("smi.nvlink_inactive", gpu->place, source,
                   {{"up", plain_number(up)},
                    {"expected", plain_number(std::max(most_up, is_wired ? up + down : 0))}});
    }
  }
}

/// What `nvidia-smi topo -m` shows of one GPU.
struct NvlinkPaths {
  int links = 0;  // the most to any peer
  std::set<int> unlinked;
  const extract::Source* source = nullptr;
};

/// 3 of "GPU3" or "NV3".
std::optional<int> number_after(std::string_view prefix, std::string_view name) {
  return name.starts_with(prefix) ? base::numbered<int>(base::parse_int(name.substr(prefix.size())))
                                  : std::nullopt;
}

std::map<int, NvlinkPaths> nvlink_paths_of(const NodeView& node) {
  std::map<int, NvlinkPaths> gpus;
  for (const extract::TopologyLink& relation : node.facts->relations) {
    const auto from = number_after("GPU", relation.from);
    const auto to = number_after("GPU", relation.to);
    if (!from || !to) continue;
    const int links = number_after("NV", relation.path).value_or(0);
    for (const auto& [self, peer] : {std::pair(*from, *to), std::pair(*to, *from)}) {
      NvlinkPaths& paths = gpus[self];
      paths.links = std::max(paths.links, links);
      if (links == 0) paths.unlinked.insert(peer);
      if (paths.source == nullptr ||
          (self == *from && paths.source->citation.line < relation.source.citation.line))
        paths.source = &relation.source;
    }
  }
  return gpus;
}

/// Behind NVSwitches every GPU reaches every other over all of its links. Bridges and direct wiring join at
/// most four GPUs each to each, and a display card beside those has no link by design.
void report_unswitched_gpus(const NodeDetectorInput& input, const NodeView& node) {
  constexpr std::size_t most_joined_without_switch = 4;
  const std::map<int, NvlinkPaths> gpus = nvlink_paths_of(node);
  int most = 0;
  for (const auto& entry : gpus) most = std::max(most, entry.second.links);
  std::size_t switched = 0;
  for (const auto& [index, paths] : gpus) {
    if (paths.links < most) continue;
    const auto is_whole = [&](int peer) { return gpus.at(peer).links == most; };
    if (std::any_of(paths.unlinked.begin(), paths.unlinked.end(), is_whole)) return;
    ++switched;
  }
  if (switched <= most_joined_without_switch) return;
  for (const auto& [index, paths] : gpus) {
    const auto is_it = [&, index = index](const GpuView& gpu) { return gpu.place.gpu == index; };
    const auto view = std::find_if(node.gpus.begin(), node.gpus.end(), is_it);
    const bool is_known = view != node.gpus.end();
    const bool is_explained = is_known && (view->history.is_set("mig") || view->history.number("nvlinks_up"));
    if (paths.links == most || is_explained) continue;
    input.report(
        "smi.nvlink_inactive", is_known ? view->place : extract::Place{.host = node.host, .gpu = index},
        *paths.source,
        {{"up", std::to_string(paths.links)}, {"expected", std::to_string(most)}, {"confidence", "medium"}});
  }
}

void report_nvlink_errors(const NodeDetectorInput& input, const GpuView& gpu) {
  const extract::Fields fields{{"link", gpu.history.text("worst_nvlink")},
                               {"errors", gpu.history.text("nvlink_errors")}};
  if (const auto growth = gpu.history.growth("nvlink_errors");
      growth && growth->amount >= least_nvlink_errors) {
    input.report("smi.nvlink_errors_growing", gpu.place, *growth, fields);
  } else if (gpu.history.number("nvlink_errors").value_or(0) >= least_nvlink_errors) {
    input.report("smi.nvlink_errors", gpu.place, gpu.history.latest("nvlink_errors")->source, fields);
  }
}

}  // namespace

void detect_nvlink_faults(const NodeDetectorInput& input) {
  for (const NodeView& node : input.nodes) {
    report_inactive_nvlinks(input, node);
    report_unswitched_gpus(input, node);
    for (const GpuView& gpu : node.gpus) report_nvlink_errors(input, gpu);
  }
}

}  // namespace gpuforensics::attribute::detectors
