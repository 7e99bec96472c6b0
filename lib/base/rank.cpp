#include "base/rank.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/collections.hpp"
#include "base/text.hpp"

namespace gpuforensics::base {

std::string format_ranks(std::vector<Rank> ranks, std::size_t most_ranges) {
  sort_unique(ranks);
  std::string out;
  for (std::size_t first = 0, ranges = 0; first < ranks.size(); ++ranges) {
    if (ranges == most_ranges) return fmt::format("{} and {} more", out, ranks.size() - first);
    std::size_t last = first;
    while (last + 1 < ranks.size() && number(ranks[last + 1]) == number(ranks[last]) + 1) ++last;
    out += fmt::format("{}{}", out.empty() ? "" : ",", number(ranks[first]));
    if (last > first) out += fmt::format("-{}", number(ranks[last]));
    first = last + 1;
  }
  return out;
}

std::optional<std::vector<Rank>> parse_ranks(std::string_view text, std::uint64_t most) {
  std::vector<Rank> ranks;
  for (const std::string_view range : split(text, ',')) {
    const std::size_t dash = range.find('-');
    const auto first = numbered<Rank>(parse_int(trim(range.substr(0, dash))));
    const auto last =
        dash == std::string_view::npos ? first : numbered<Rank>(parse_int(trim(range.substr(dash + 1))));
    if (!first || !last || *last < *first) return std::nullopt;
    if (ranks.size() + static_cast<std::uint64_t>(number(*last) - number(*first)) >= most)
      return std::nullopt;
    for (auto rank = number(*first); rank <= number(*last); ++rank) ranks.push_back(Rank{rank});
  }
  sort_unique(ranks);
  return ranks;
}

}  // namespace gpuforensics::base
