#include "incident/lines/rank_lines.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace gpuforensics::incident {
namespace {

constexpr std::size_t last_lines_of_a_rank = 8;
constexpr std::size_t odd_lines_of_a_rank = 4;
constexpr std::size_t longest_rank_line = 240;
/// Finding the writer of every line is far slower than the analysis, which skips most lines. This many take
/// some seconds.
constexpr std::uint64_t most_lines_placed = 2'000'000;

}  // namespace

std::map<base::Rank, RankLines> read_rank_lines(const PlacedLineReader& reader, int attempt,
                                                const std::vector<base::Rank>& ranks) {
  const LineSelection selection{.ranks = ranks, .types = {extract::TextType::job_output}, .attempt = attempt};
  std::uint64_t total = 0;
  for (const File& file : reader.incident.files)
    total += file.text.type == extract::TextType::job_output ? file.lines : 0;
  if (ranks.empty() || total > most_lines_placed || !bundle::can_be_read_again(reader.input)) return {};

  std::map<base::Rank, RankLines> lines;
  reader.read([&](const File& file) { return selection.wants(file) && file.lines > 0; },
              [&](const PlacedLine& line) {
                if (!selection.wants(line) || base::trim(line.message).empty()) return true;
                std::vector<extract::Citation>& last = lines[*line.rank].last;
                if (last.size() == last_lines_of_a_rank) last.erase(last.begin());
                last.push_back({std::string(line.file), line.number,
                                base::printable(base::shorten(line.text, longest_rank_line))});
                return true;
              });
  for (const OddLine& odd : find_odd_lines(reader, selection, {})) {
    for (const base::Rank rank : odd.ranks) {
      if (std::binary_search(ranks.begin(), ranks.end(), rank) &&
          lines[rank].odd.size() < odd_lines_of_a_rank)
        lines[rank].odd.push_back(odd);
    }
  }
  return lines;
}

}  // namespace gpuforensics::incident
