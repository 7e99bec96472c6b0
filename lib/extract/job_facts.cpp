#include "extract/job_facts.hpp"

#include <algorithm>

namespace gpuforensics::extract {

std::optional<double> peak_bus_gbps(const BandwidthRun& run) {
  std::optional<double> peak;
  for (const BandwidthRow& row : run.rows) peak = std::max({peak, row.bus_gbps, row.in_place_bus_gbps});
  return peak;
}

std::int64_t wrong_values(const BandwidthRun& run) {
  constexpr std::int64_t most = std::int64_t{1} << 60;
  std::int64_t total = 0;
  for (const BandwidthRow& row : run.rows) total = std::min(most, total + row.wrong.value_or(0));
  return total > 0 ? total : run.out_of_bounds.value_or(0);
}

void Members::add(base::Rank rank) {
  ++size_;
  const std::int64_t value = base::number(rank);
  if (!runs_.empty()) {
    Run& run = runs_.back();
    if (run.count == 1) run.stride = value - run.first;
    if (run.stride != 0 && value == run.first + run.stride * run.count) {
      ++run.count;
      return;
    }
  }
  runs_.push_back({value, 0, 1});
}

bool Members::contains(base::Rank rank) const {
  return std::any_of(runs_.begin(), runs_.end(), [&](const Run& run) {
    const std::int64_t distance = base::number(rank) - run.first;
    if (run.stride == 0) return distance == 0;
    return distance % run.stride == 0 && distance / run.stride >= 0 && distance / run.stride < run.count;
  });
}

std::optional<base::Rank> Members::at(base::GroupRank index) const {
  std::int64_t left = base::number(index);
  for (const Run& run : runs_) {
    if (left < run.count) return static_cast<base::Rank>(run.first + run.stride * left);
    left -= run.count;
  }
  return std::nullopt;
}

std::vector<base::Rank> Members::ranks() const {
  std::vector<base::Rank> ranks;
  ranks.reserve(size_);
  for (const Run& run : runs_) {
    for (std::int64_t i = 0; i < run.count; ++i)
      ranks.push_back(static_cast<base::Rank>(run.first + run.stride * i));
  }
  return ranks;
}

}  // namespace gpuforensics::extract
