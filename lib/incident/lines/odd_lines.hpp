#pragma once

#include <string>
#include <vector>

#include "base/hash_map.hpp"
#include "incident/lines/selection.hpp"

namespace gpuforensics::incident {

/// A line whose shape, which is its words without numbers, names and paths, sets some writers apart.
struct OddLine {
  enum class Oddity {
    only_these,  // these ranks or hosts printed it, and their peers did not
    all_but,     // all of their peers printed it, and these did not
    rare,        // its writer has no peers, and printed it only once or twice
  };

  /// Of the lines of that shape, the nearest to the failure.
  ShownLine line;
  Oddity oddity = Oddity::rare;
  std::vector<base::Rank> ranks;
  std::vector<std::string> hosts;
  std::uint64_t peers = 0;
  std::uint64_t count = 0;
};

using LineShapes = base::HashSet<std::uint64_t>;

/// The shapes of all lines, as of a run that worked.
LineShapes shapes_in(const PlacedLineReader& reader);

/// The odd lines whose shape is not among `usual`, nearest to the failure first. `selection` picks the files
/// by type and the lines by time. Its ranks and hosts pick among the results, since a line is odd only beside
/// its peers. Memory follows the number of shapes.
std::vector<OddLine> find_odd_lines(const PlacedLineReader& reader, const LineSelection& selection,
                                    const LineShapes& usual);

}  // namespace gpuforensics::incident
