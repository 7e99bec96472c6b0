
#include "extract/nvidia/dcgm_result.hpp"

#include "base/regex.hpp"

namespace gpuforensics::extract::node {

std::vector<int> parse_gpu_list(std::string_view text) {
  std::vector<int> gpus;
  for (const std::string_view piece : base::split(text, ',')) {
    if (const auto index = small_number(base::trim(piece))) gpus.push_back(*index);
  }
  return gpus;
}

void add_dcgm_result(const Listing& listing, std::string_view type, const DcgmResult& result) {
  static const base::Regex named(R"(\bGPU ?(\d+)\b)");
  listing.findings->types.emplace(type);
  const std::string status = base::lower(result.status);
  if (status == "pass") listing.add_event(type, result.line, "dcgm.passed", {{"test", result.test}});
  if (!status.starts_with("fail") && !status.starts_with("warn")) return;
  std::vector<std::optional<int>> gpus(result.gpus.begin(), result.gpus.end());
  // DCGM fails every GPU of a group for one GPU's fault, and only the message says which.
  std::vector<std::optional<int>> mentioned;
  for (std::string_view rest = result.message; const auto gpu = named.take(rest);) {
    mentioned.push_back(small_number((*gpu)[1]));
  }
  base::sort_unique(mentioned);
  if (!mentioned.empty() && gpus.size() != 1) gpus = mentioned;
  if (gpus.empty()) gpus.emplace_back();
  for (const std::optional<int>& gpu : gpus) {
    const bool is_a_bystander = mentioned.size() == 1 && mentioned.front() != gpu;
    if (is_a_bystander) continue;
    listing
        .add_event(type, result.line, status.starts_with("fail") ? "dcgm.failed" : "dcgm.warned",
                   {{"test", result.test}, {"message", base::shorten(result.message, longest_tool_message)}})
        .place.gpu = gpu;
  }
}

}  // namespace gpuforensics::extract::node
