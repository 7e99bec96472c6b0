#include <algorithm>
#include <string>
#include <utility>

#include "base/regex.hpp"
#include "extract/toolkit/formats.hpp"
#include "extract/toolkit/listing.hpp"

namespace gpuforensics::extract::node {
namespace {

/// `dcgmi nvlink -s`: "gpuId 0:", and below it a letter for each link. X is disabled, and _ is not supported.
void read_dcgm_nvlink(const Listing& listing) {
  static const base::Regex header(R"(^gpuId (\d+):$)");
  static const base::Regex states(R"(^[UDX_](?: [UDX_])+$)");
  for (std::size_t i = 1; i < listing.lines.size(); ++i) {
    const ListingLine& line = listing.lines[i];
    const auto named = header.find(listing.lines[i - 1].text);
    if (!named || !states.find(line.text)) continue;
    Gpu gpu{listing.source(line), small_number((*named)[1])};
    gpu.readings.set("nvlinks_up", std::to_string(std::count(line.text.begin(), line.text.end(), 'U')),
                     gpu.source);
    gpu.readings.set("nvlinks_down", std::to_string(std::count(line.text.begin(), line.text.end(), 'D')),
                     gpu.source);
    listing.facts("nvlink_status").gpus.push_back(std::move(gpu));
  }
}

}  // namespace

void add_dcgm_nvlink(Readers& readers) {
  readers.sections.push_back({{" gpuId "}, base::kib, each_listing<read_dcgm_nvlink>});
}

}  // namespace gpuforensics::extract::node
