#include "incident/lines/odd_lines.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "extract/log/line_shape.hpp"
#include "extract/log/traceback.hpp"

namespace gpuforensics::incident {
namespace {

/// A line after the failure counts as this many times as far from it.
constexpr std::uint64_t after_failure_handicap = 4;
/// A line's first words tell its kind. Later ones are often its data.
constexpr std::size_t words_in_a_shape = 12;
/// Text that a model generates makes every line a new shape. Past this many shapes, those farthest from the
/// failure are dropped.
constexpr std::size_t most_shapes = 200'000;
constexpr std::size_t longest_odd_line = 400;
/// Writers are few if they are at most one in this many.
constexpr std::size_t few_in = 8;
constexpr std::uint64_t most_rare_repeats = 2;
/// Rank 0 normally prints much that no other rank does. So the distance of its odd lines from the failure is
/// multiplied by this.
constexpr std::uint64_t first_rank_handicap = 4;

/// Empty for a line that says nothing by itself: a traceback's frames, an error's details, a rule of dashes.
std::optional<std::uint64_t> full_shape_of(std::string_view message) {
  const bool is_detail = (message.starts_with("  ") && !message.starts_with("  what():")) ||
                         base::starts_with_any(message, {"\t", "frame #"});
  if (is_detail || base::contains(message, extract::traceback_header)) return std::nullopt;
  std::uint64_t hash = 0;
  std::size_t words = 0;
  for (const std::string_view word : base::words(message.substr(0, longest_odd_line))) {
    const bool varies =
        std::any_of(word.begin(), word.end(), [](char c) { return base::is_digit(c) || c == '/'; });
    const std::string_view fixed = varies ? word.substr(0, word.find('=') + 1) : word;
    if (std::none_of(fixed.begin(), fixed.end(), base::is_alpha)) continue;
    hash = base::Hash{}(std::pair(hash, fixed));
    if (++words == words_in_a_shape) break;
  }
  return words > 0 ? std::optional(hash) : std::nullopt;
}

bool counts_steps(std::string_view message) {
  const extract::LineShape shape = extract::shape_of(message);
  return shape.topic == extract::LineShape::Topic::work && shape.has_named_counter();
}

/// Where each file, and each rank in it, shows its first trouble.
class FailurePoints {
 public:
  explicit FailurePoints(const Incident& incident, int attempt) {
    // A launcher may report a failure before it prints the error, so faults come first.
    for (const extract::Role role : {extract::Role::fault, extract::Role::symptom}) {
      for (const PlacedEvent& event : incident.events) {
        const bool is_other_attempt = attempt > 0 && event.attempt && event.attempt != attempt;
        if (role_of_line(event) == role && !event.fields.has("outlived") && !is_other_attempt) note(event);
      }
    }
  }

  /// How many lines lie between `line` and the failure. Those after it count as further away, since they say
  /// less about its cause.
  std::uint64_t distance(const PlacedLine& line, const File& file) const {
    const Span* span = base::lookup(spans_, std::pair(line.file, line.rank));
    if (span == nullptr) span = base::lookup(spans_, std::pair(line.file, std::optional<base::Rank>()));
    if (span == nullptr) return file.lines - std::min(file.lines, line.number);
    if (line.number > span->last) return after_failure_handicap * (line.number - span->last);
    return span->first - std::min(span->first, line.number);
  }

 private:
  /// From a traceback's first line to its exception.
  struct Span {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
  };

  void note(const PlacedEvent& event) {
    const auto start = static_cast<std::uint64_t>(event.fields.number("chain").value_or(0));
    const Span span{start > 0 ? std::min(start, event.citation.line) : event.citation.line,
                    event.citation.line};
    spans_.try_emplace({event.citation.file, std::nullopt}, span);
    if (event.place.rank && !event.meaning->defaults.has("launcher"))
      spans_.try_emplace({event.citation.file, event.place.rank}, span);
  }

  static extract::Role role_of_line(const PlacedEvent& event) {
    const bool is_line = event.meaning != nullptr && !event.is_snapshot;
    return !is_line                    ? extract::Role::fact
           : event.fields.has("cause") ? extract::Role::fault
                                       : event.meaning->role;
  }

  std::map<std::pair<std::string_view, std::optional<base::Rank>>, Span> spans_;
};

/// Writers that can be expected to print the same: the ranks, or the hosts' files of one type.
struct PeerGroup {
  std::map<std::pair<std::optional<base::Rank>, std::string>, std::size_t> numbers;

  std::size_t number_of(const PlacedLine& line) {
    return numbers.try_emplace({line.rank, line.rank ? "" : std::string(line.host)}, numbers.size())
        .first->second;
  }
};

struct ShapeTally {
  const PeerGroup* group = nullptr;
  std::vector<bool> writers;
  std::uint64_t count = 0;
  bool is_progress = false;  ///< One rank often reports the steps for all.
  std::uint64_t distance = UINT64_MAX;
  ShownLine nearest;
};

std::optional<OddLine> oddity_of(ShapeTally& tally, bool has_good_run) {
  const std::size_t peers = tally.group->numbers.size();
  const auto printed = static_cast<std::size_t>(std::count(tally.writers.begin(), tally.writers.end(), true));
  const std::size_t few = std::max<std::size_t>(1, peers / few_in);
  OddLine odd{.line = std::move(tally.nearest), .peers = peers, .count = tally.count};
  if (peers > 1 && printed <= few) {
    odd.oddity = OddLine::Oddity::only_these;
  } else if (peers > 2 && printed < peers && peers - printed <= few) {
    odd.oddity = OddLine::Oddity::all_but;
  } else {
    return has_good_run || (peers == 1 && tally.count <= most_rare_repeats) ? std::optional(std::move(odd))
                                                                            : std::nullopt;
  }
  tally.writers.resize(peers);
  for (const auto& [writer, number] : tally.group->numbers) {
    if (tally.writers[number] != (odd.oddity == OddLine::Oddity::only_these)) continue;
    if (writer.first) odd.ranks.push_back(*writer.first);
    if (!writer.second.empty()) odd.hosts.push_back(writer.second);
  }
  if (odd.oddity != OddLine::Oddity::only_these || odd.ranks.size() != 1 || has_good_run) return odd;
  const bool is_first_rank = odd.ranks.front() == base::Rank{0};
  if (tally.count > most_rare_repeats && (is_first_rank || tally.is_progress)) return std::nullopt;
  if (is_first_rank) tally.distance *= first_rank_handicap;
  return odd;
}

bool is_about(const OddLine& odd, const LineSelection& selection) {
  const auto names_one_of = [](const auto& named, const auto& wanted) {
    return std::any_of(named.begin(), named.end(),
                       [&](const auto& value) { return base::has(wanted, value); });
  };
  const bool is_own_line = odd.oddity != OddLine::Oddity::all_but;
  return (selection.ranks.empty() || names_one_of(odd.ranks, selection.ranks) ||
          (is_own_line && odd.line.rank && base::has(selection.ranks, *odd.line.rank))) &&
         (selection.hosts.empty() || names_one_of(odd.hosts, selection.hosts) ||
          (is_own_line && base::has(selection.hosts, odd.line.host))) &&
         (!selection.matches || selection.matches(odd.line.citation.text));
}

bool is_log(const File& file) {
  return file.text.type == extract::TextType::job_output || file.text.type == extract::TextType::node_log ||
         file.text.has_job_section;
}

}  // namespace

LineShapes shapes_in(const PlacedLineReader& reader) {
  LineShapes shapes;
  reader.read([](const File&) { return true; },
              [&](const PlacedLine& line) {
                if (const auto shape = full_shape_of(line.message)) shapes.insert(*shape);
                return true;
              });
  return shapes;
}

std::vector<OddLine> find_odd_lines(const PlacedLineReader& reader, const LineSelection& selection,
                                    const LineShapes& usual) {
  const LineSelection of_all_writers{
      .types = selection.types, .since = selection.since, .until = selection.until};
  const FailurePoints failures(reader.incident, selection.attempt);
  std::map<std::tuple<extract::TextType, bool, bool>, PeerGroup> groups;
  std::map<std::pair<const PeerGroup*, std::uint64_t>, ShapeTally> tallies;
  std::uint64_t farthest_kept = UINT64_MAX;
  const File* file = nullptr;
  const auto is_wanted = [&](const File& next) {
    file = &next;
    return selection.types.empty() ? is_log(next) && next.lines > 0 : of_all_writers.wants(next);
  };
  reader.read(is_wanted, [&](const PlacedLine& line) {
    const bool is_other_attempt =
        selection.attempt > 0 && line.attempt > 0 && line.attempt != selection.attempt;
    if (is_other_attempt || !of_all_writers.wants(line)) return true;
    PeerGroup& group = groups[{file->text.type, line.rank.has_value(), !line.rank && line.host.empty()}];
    const std::size_t writer = group.number_of(line);
    const std::optional<std::uint64_t> shape = full_shape_of(line.message);
    if (!shape || usual.contains(*shape)) return true;
    const std::uint64_t distance = failures.distance(line, *file);
    while (tallies.size() >= most_shapes) {
      farthest_kept = std::min(farthest_kept, file->lines) / 2;
      std::erase_if(tallies, [&](const auto& entry) { return entry.second.distance >= farthest_kept; });
    }
    ShapeTally& tally = tallies[{&group, *shape}];
    tally.group = &group;
    if (++tally.count == 1) tally.is_progress = counts_steps(line.message);
    if (tally.writers.size() <= writer) tally.writers.resize(writer + 1);
    tally.writers[writer] = true;
    if (distance < tally.distance) {
      tally.distance = distance;
      PlacedLine cut = line;
      cut.text = line.text.substr(0, longest_odd_line);
      tally.nearest = shown_from(cut);
    }
    return true;
  });

  std::vector<std::pair<std::uint64_t, OddLine>> found;
  for (auto& [key, tally] : tallies) {
    std::optional<OddLine> odd = oddity_of(tally, !usual.empty());
    const auto is_printed_by = [&, id = key](const auto& group) {
      return &group.second != id.first && tallies.contains({&group.second, id.second});
    };
    if (odd && odd->oddity == OddLine::Oddity::rare &&
        std::any_of(groups.begin(), groups.end(), is_printed_by))
      continue;
    if (odd && is_about(*odd, selection)) found.emplace_back(tally.distance, std::move(*odd));
  }
  std::sort(found.begin(), found.end(), [](const auto& a, const auto& b) {
    return std::tie(a.first, a.second.oddity, a.second.line.citation) <
           std::tie(b.first, b.second.oddity, b.second.line.citation);
  });
  std::vector<OddLine> lines;
  lines.reserve(found.size());
  for (auto& [distance, odd] : found) lines.push_back(std::move(odd));
  return lines;
}

}  // namespace gpuforensics::incident
