#pragma once

#include <map>
#include <vector>

#include "incident/lines/odd_lines.hpp"

namespace gpuforensics::incident {

/// What a reader wants to see of one rank.
struct RankLines {
  std::vector<extract::Citation> last;
  std::vector<OddLine> odd;
};

/// The last and the odd lines of `ranks`, which are sorted, in one attempt. It reads the input twice more,
/// and gives nothing if that cannot be done or would take long.
std::map<base::Rank, RankLines> read_rank_lines(const PlacedLineReader& reader, int attempt,
                                                const std::vector<base::Rank>& ranks);

}  // namespace gpuforensics::incident
