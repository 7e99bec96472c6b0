#include <fmt/core.h>

#include <string>
#include <utility>
#include <vector>

#include "base/regex.hpp"
#include "extract/nvidia/gpu_values.hpp"
#include "extract/toolkit/formats.hpp"

namespace gpuforensics::extract::node {
namespace {

void add_to_reading(Gpu& gpu, std::string_view name, double more, const Source& source) {
  const auto before = gpu.readings.number(name);
  if (!before || more > 0) gpu.readings.set(name, fmt::format("{:.0f}", before.value_or(0) + more), source);
}

/// Counters of damaged data. The FEC histogram and the packet counts are huge on a healthy link.
bool is_nvlink_error(std::string_view counter) {
  static const base::Regex errors(
      R"(^(?:Replay|Recovery|CRC|Symbol|Effective|Data CRC|Flit CRC) Errors$|^Link recovery failed events$)");
  return errors.find(counter).has_value();
}

void read_link_line(const Source& source, std::string_view link, std::string_view state, Gpu& gpu) {
  const bool is_up = state.ends_with("GB/s");
  if (is_up || base::contains(base::lower(state), "inactive")) {
    add_to_reading(gpu, "nvlinks_up", is_up ? 1 : 0, source);
    add_to_reading(gpu, "nvlinks_down", is_up ? 0 : 1, source);
  } else if (const auto counter = key_value(state); counter && is_nvlink_error(counter->key)) {
    const double errors = base::parse_double(leading_number(counter->value)).value_or(0);
    if (errors > gpu.readings.number("nvlink_errors").value_or(0)) {
      gpu.readings.set("worst_nvlink", std::string(link), source);
    }
    add_to_reading(gpu, "nvlink_errors", errors, source);
  }
}

/// `nvidia-smi -L`, and `nvidia-smi nvlink -s` and `-e`, which put their links under the same lines.
void read_smi_nvlink(const Listing& listing) {
  static const base::Regex header(R"(^GPU (\d+): (.*?) \(UUID: ([^)]*)\))");
  static const base::Regex link(R"(^Link (\d+): (.*))");
  std::vector<Gpu> gpus;
  for (const ListingLine& line : listing.lines) {
    if (const auto named = header.find(line.text)) {
      Gpu& gpu = gpus.emplace_back(Gpu{listing.source(line)});
      set_gpu_value(gpu, "index", (*named)[1], gpu.source);
      set_gpu_value(gpu, "model", (*named)[2], gpu.source);
      set_gpu_value(gpu, "uuid", (*named)[3], gpu.source);
    } else if (gpus.empty()) {
      continue;
    } else if (const auto state = link.find(line.text)) {
      read_link_line(listing.source(line), (*state)[1], (*state)[2], gpus.back());
    } else if (base::contains(base::lower(line.text), "all links are inactive")) {
      gpus.back().readings.set("nvlinks_up", "0", listing.source(line));
    }
  }
  if (gpus.empty()) return;
  bool has_links = false;
  for (const Gpu& gpu : gpus) has_links |= !gpu.readings.values.empty();
  NodeFacts& facts = listing.facts(has_links ? "nvlink_status" : "nvidia_smi");
  const int count = static_cast<int>(gpus.size());
  if (!has_links && gpus.back().index == count - 1) facts.gpu_counts.push_back({gpus.back().source, count});
  base::append(facts.gpus, std::move(gpus));
}

}  // namespace

void add_smi_nvlink(Readers& readers) {
  readers.sections.push_back({{" (UUID: "}, 64 * base::kib, each_listing<read_smi_nvlink>});
}

}  // namespace gpuforensics::extract::node
