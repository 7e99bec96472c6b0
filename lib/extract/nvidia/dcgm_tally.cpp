#include "extract/nvidia/dcgm_tally.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/regex.hpp"

namespace gpuforensics::extract::node {
namespace {

/// How deep a test goes, from the shallowest: only the software, the PCIe bus, or the GPU itself.
enum class DcgmDepth { software, bus, gpu };

DcgmDepth depth_of_test(const std::string& test) {
  const std::string name = base::lower(test);
  if (base::starts_with_any(
          name, {"software", "denylist", "blacklist", "nvml", "cuda", "permissions", "persistence",
                 "environment", "page retirement", "graphics", "inforom", "fabric manager"}))
    return DcgmDepth::software;
  return base::starts_with_any(name, {"pcie", "context"}) ? DcgmDepth::bus : DcgmDepth::gpu;
}

bool was_run(const DcgmResult& result) {
  return base::starts_with_any(base::lower(result.status), {"pass", "warn", "fail"});
}

Event& add_incomplete(const Listing& listing, const ListingLine& line, const char* why) {
  return listing.add_event("dcgm_diag", line, "dcgm.incomplete", {{"message", why}});
}

}  // namespace

void report_skipped_tests(const Listing& listing, const std::vector<DcgmResult>& results) {
  DcgmDepth deepest = DcgmDepth::software;
  std::set<std::string> tests_by_gpu;
  for (const DcgmResult& result : results) {
    deepest = std::max(deepest, depth_of_test(result.test));
    if (!result.gpus.empty()) tests_by_gpu.insert(result.test);
  }
  const DcgmResult* first_skipped = nullptr;
  std::map<int, const DcgmResult*> skipped;
  std::set<int> tested;
  for (const DcgmResult& result : results) {
    if (depth_of_test(result.test) != deepest) continue;
    if (was_run(result)) {
      // A result without GPUs covers them all, unless it only sums up a row for each.
      if (!tests_by_gpu.contains(result.test)) return;
      tested.insert(result.gpus.begin(), result.gpus.end());
      continue;
    }
    if (first_skipped == nullptr) first_skipped = &result;
    for (const int gpu : result.gpus) skipped.try_emplace(gpu, &result);
  }
  const char* why =
      deepest == DcgmDepth::software ? "every test was skipped" : "every hardware test was skipped";
  if (tested.empty()) {
    if (first_skipped != nullptr) add_incomplete(listing, first_skipped->line, why);
    return;
  }
  for (const auto& [gpu, result] : skipped) {
    if (!tested.contains(gpu)) add_incomplete(listing, result->line, why).place.gpu = gpu;
  }
}

void report_cut_tables(const Listing& listing) {
  static const base::Regex border(R"(^\+-+\+-+\+$)");
  static const base::Regex header(R"(^\| Diagnostic +\| Result\b)");
  static const base::Regex iteration(R"(^Running iteration (\d+) of (\d+))");
  const ListingLine* unclosed = nullptr;
  const ListingLine* awaited = nullptr;
  const std::vector<ListingLine>& lines = listing.lines;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    // The border above a header belongs to the next table.
    const bool is_above_header = i + 1 < lines.size() && header.find(lines[i + 1].text);
    if (border.find(lines[i].text) && !is_above_header) unclosed = nullptr;
    if (header.find(lines[i].text)) {
      if (unclosed != nullptr) break;
      unclosed = &lines[i];
    }
    if (iteration.find(lines[i].text)) awaited = &lines[i];
  }
  if (unclosed != nullptr) {
    add_incomplete(listing, *unclosed, "its table is cut short");
  } else if (awaited != nullptr) {
    const auto count = iteration.find(awaited->text);
    const bool has_table = std::any_of(lines.begin() + (awaited - lines.data()), lines.end(),
                                       [](const ListingLine& line) { return line.text.starts_with('|'); });
    if (!has_table || (*count)[1] != (*count)[2])
      add_incomplete(listing, *awaited, "its last iteration is missing");
  }
}

}  // namespace gpuforensics::extract::node
