#include "incident/lines/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "base/collections.hpp"
#include "base/cursor.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "io/text_source.hpp"

namespace gpuforensics::incident {
namespace {

/// Lets the first and the last so many lines through.
class EndsKeeper {
 public:
  EndsKeeper(std::optional<std::uint64_t> head, std::optional<std::uint64_t> tail, ShowLine show)
      : head_(head.value_or(tail ? 0 : UINT64_MAX)), tail_(tail.value_or(0)), show_(std::move(show)) {}

  /// False once no later line can be shown.
  bool add(ShownLine line) {
    if (seen_++ < head_) {
      show_(line);
    } else if (tail_ > 0) {
      if (last_.size() == tail_) last_.pop_front();
      last_.push_back(std::move(line));
    }
    return seen_ < head_ || tail_ > 0;
  }

  void finish() {
    for (const ShownLine& line : last_) show_(line);
    last_.clear();
    seen_ = 0;
  }

 private:
  std::uint64_t head_;
  std::uint64_t tail_;
  ShowLine show_;
  std::uint64_t seen_ = 0;
  std::deque<ShownLine> last_;
};

/// Lets through the lines that match, and their neighbours.
class MatchKeeper {
 public:
  MatchKeeper(const LineSelection& selection, EndsKeeper& next) : selection_(selection), next_(next) {}

  bool add(const PlacedLine& placed) {
    const bool matches = !selection_.matches || selection_.matches(placed.text);
    if (!matches && selection_.context == 0) return true;
    ShownLine line = shown_from(placed);
    line.is_context = !matches;
    if (!matches && still_due_ == 0) {
      if (before_.size() == selection_.context) before_.pop_front();
      before_.push_back(std::move(line));
      return true;
    }
    still_due_ = matches ? selection_.context : still_due_ - 1;
    for (ShownLine& earlier : std::exchange(before_, {})) next_.add(std::move(earlier));
    return next_.add(std::move(line));
  }

  void finish() {
    before_.clear();
    still_due_ = 0;
    next_.finish();
  }

 private:
  const LineSelection& selection_;
  EndsKeeper& next_;
  std::deque<ShownLine> before_;
  std::uint64_t still_due_ = 0;
};

/// "a/b.log:12", which may be followed by a colon and the line's text, or by a sentence's punctuation.
std::optional<std::uint64_t> line_cited_in(std::string_view citation, std::string_view file) {
  if (!base::take(citation, file) && !base::take(citation, base::printable(file))) return std::nullopt;
  const auto number = base::take(citation, ":") ? base::take_number(citation) : std::nullopt;
  return number && *number > 0 ? std::optional(static_cast<std::uint64_t>(*number)) : std::nullopt;
}

}  // namespace

bool LineSelection::wants(const File& file) const {
  const auto shares = [](const auto& own, const auto& wanted) {
    return wanted.empty() || std::any_of(own.begin(), own.end(), [&](const auto& value) {
             return std::binary_search(wanted.begin(), wanted.end(), value);
           });
  };
  const bool is_job_output = file.text.type == extract::TextType::job_output || file.text.has_job_section;
  // A long log can hold lines of ranks and hosts that its analysis never needed to read.
  const bool may_hold_others = is_job_output && file.ranks.size() != 1;
  return (types.empty() ? extract::is_evidence(file.text.type) : base::has(types, file.text.type)) &&
         (may_hold_others || (shares(file.ranks, ranks) && shares(file.hosts, hosts)));
}

bool LineSelection::wants(const PlacedLine& line) const {
  return (ranks.empty() || (line.rank && std::binary_search(ranks.begin(), ranks.end(), *line.rank))) &&
         (hosts.empty() || std::binary_search(hosts.begin(), hosts.end(), line.host)) &&
         (attempt == 0 || line.attempt == attempt) && (!since || line.time >= since) &&
         (!until || (line.time && line.time <= until));
}

ShownLine shown_from(const PlacedLine& line) {
  return {{std::string(line.file), line.number, base::printable(line.text)},
          std::string(line.host),
          line.rank,
          line.time};
}

void select_lines(const PlacedLineReader& reader, const LineSelection& selection, const ShowLine& show) {
  // The first or last N of the merged lines are among the first or last N of each file, so only those are
  // gathered.
  std::vector<ShownLine> gathered;
  const ShowLine gather = [&gathered](const ShownLine& line) { gathered.push_back(line); };
  EndsKeeper of_file(selection.head, selection.tail, selection.merge ? gather : show);
  MatchKeeper matching(selection, of_file);
  reader.read([&](const File& file) { return selection.wants(file); },
              [&](const PlacedLine& line) { return !selection.wants(line) || matching.add(line); },
              [&] { matching.finish(); });
  std::stable_sort(gathered.begin(), gathered.end(), [](const ShownLine& a, const ShownLine& b) {
    return std::pair(!a.time, a.time) < std::pair(!b.time, b.time);
  });
  EndsKeeper of_all(selection.head, selection.tail, show);
  for (ShownLine& line : gathered) of_all.add(std::move(line));
  of_all.finish();
}

void show_cited_line(const bundle::Input& input, std::string_view citation, std::uint64_t context,
                     const ShowLine& show) {
  citation = base::trim(citation);
  std::vector<std::string> names;
  std::optional<std::uint64_t> lines_in_file;
  std::vector<ShownLine> lines;
  base::ThreadPool one_at_a_time(1);
  bundle::read_input(input, one_at_a_time, [&](const bundle::Artifact& artifact, bundle::ByteSource& source) {
    const std::optional<std::uint64_t> cited = line_cited_in(citation, artifact.name);
    names.push_back(artifact.name);
    if (!cited) return;
    bundle::TextSource text(source);
    if (!text.is_text())
      throw base::Error(artifact.name, "it is not text",
                        "'gpuforensics attribute --json' shows what was read from it.");
    lines_in_file = 0;
    for_each_stored_line(text, input.limits.line_bytes, [&](std::uint64_t number, std::string_view line) {
      if (number > *cited && number - *cited > context) return false;
      lines_in_file = number;
      if (number >= *cited || *cited - number <= context)
        lines.push_back(
            {.citation = {artifact.name, number, base::printable(base::replace_all(line, "\r", " "))},
             .is_context = number != *cited});
      return true;
    });
  });
  if (std::any_of(lines.begin(), lines.end(), [](const ShownLine& line) { return !line.is_context; })) {
    for (const ShownLine& line : lines) show(line);
    return;
  }
  if (lines_in_file)
    throw base::Error(std::string(citation), "that file has only " + base::counted(*lines_in_file, "line"),
                      "");
  const auto guess = base::closest(citation.substr(0, citation.rfind(':')), names);
  throw base::Error(
      "--at", fmt::format("'{}' is no FILE:LINE of this input", citation),
      guess ? fmt::format("Did you mean {}:LINE?", *guess) : "'gpuforensics logs INPUT' lists the files.");
}

}  // namespace gpuforensics::incident
