#include "extract/log/matcher.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <tuple>

#include "base/collections.hpp"
#include "base/cursor.hpp"
#include "base/error.hpp"
#include "extract/log/collective_trace.hpp"
#include "extract/log/quotation.hpp"
#include "extract/log/traceback.hpp"
#include "extract/vocabulary.hpp"
#include "scan/byte_counts.hpp"
#include "scan/controls.hpp"
#include "scan/digitless.hpp"
#include "scan/match_memory.hpp"
#include "scan/records.hpp"
#include "scan/required_literals.hpp"

namespace gpuforensics::extract {
namespace {

auto precedence_of(const Pattern& pattern) {
  return std::tuple(
      pattern.fallback, -static_cast<int>(pattern.kind.role),
      -static_cast<int>(level_named(pattern.kind.defaults.get("weight")).value_or(Level::none)));
}

/// A setting or a step counts wherever it stands: programs print them in dictionaries and in traces.
bool is_quoted(const Pattern& pattern, const scan::Line& line, std::string_view words) {
  const bool tells_what_happened =
      pattern.kind.role != Role::fact || pattern.kind.on_node || pattern.kind.defaults.has("state");
  return tells_what_happened && quotes(line, words, pattern.artifact == "kernel_log");
}

/// All that a match and `is_quoted` depend on, but for the digits.
std::uint64_t hash_of_wording(const scan::Line& line, std::uint64_t matcher) {
  const auto offset_of = [&line](std::string_view part) {
    const bool is_own = part.data() >= line.text.data() && part.data() < line.text.data() + line.text.size();
    return is_own ? part.data() - line.text.data() : -1;
  };
  return base::Hash{}(std::tuple(scan::hash_without_digits(line.text), offset_of(line.message),
                                 line.message.size(), offset_of(line.label), line.label.size(),
                                 line.from_kernel, matcher));
}

std::atomic<std::uint64_t> matchers_made = 0;

/// What every frame of a Python traceback holds.
constexpr std::string_view frame_marker = "\", line ";

std::uint32_t offset_in_block(std::size_t offset) { return static_cast<std::uint32_t>(offset); }

/// Collects the lines of a block on which literals were found.
class HitCollector {
 public:
  explicit HitCollector(ScannedBlock& block) : block_(block), text_(block.block.text()) {}

  /// The line that holds the byte before `end`, which grows from call to call.
  HitLine& line_at(std::size_t end) {
    if (block_.hits.empty() || end > block_.hits.back().end) {
      const std::size_t begin = scan::start_of_line(text_, end - 1);
      add_lines_after_frame(begin);
      add_line(begin);
    }
    return block_.hits.back();
  }

  /// The latest line is a frame. Its source line, a line of carets and the exception may follow.
  void note_frame() {
    block_.hits.back().is_near_frame = true;
    lines_near_frame_ = 3;
  }

  void finish() { add_lines_after_frame(text_.size()); }

 private:
  void add_line(std::size_t begin) {
    if (begin > counted_to_) index_ += scan::count_line_feeds(text_.substr(counted_to_, begin - counted_to_));
    const std::size_t end = std::min(text_.find('\n', begin), text_.size());
    HitLine& hit = block_.hits.emplace_back();
    hit.begin = offset_in_block(begin);
    hit.end = offset_in_block(end);
    hit.index = offset_in_block(index_++);
    hit.first_literal = offset_in_block(block_.literals.size());
    hit.digitless_hash = scan::hash_without_digits(text_.substr(begin, end - begin));
    hit.is_near_frame = lines_near_frame_ > 0;
    lines_near_frame_ -= hit.is_near_frame ? 1 : 0;
    counted_to_ = end + 1;
  }

  void add_lines_after_frame(std::size_t before) {
    while (lines_near_frame_ > 0 && counted_to_ < before) add_line(counted_to_);
  }

  ScannedBlock& block_;
  std::string_view text_;
  /// The start of the line after the latest hit, and that line's index.
  std::size_t counted_to_ = 0;
  std::size_t index_ = 0;
  int lines_near_frame_ = 0;
};

void note_anchor(ScannedBlock& block, std::size_t reader, std::size_t offset) {
  // Enough to tell a tool's heading from a sentence with the same word, and too little to reach a varying
  // part.
  constexpr std::size_t bytes_around = 32;
  const std::string_view text = block.block.text();
  const std::size_t from = offset - std::min(offset, bytes_around);
  std::string_view around = text.substr(from, offset - from + bytes_around);
  around = around.substr(0, around.find('\n', offset - from));
  around.remove_prefix(scan::start_of_line(around, std::min(offset - from, around.size())));
  block.anchors.push_back(
      {offset_in_block(reader), offset_in_block(offset), scan::hash_without_digits(around)});
}

void add_candidates(std::vector<std::uint32_t>& candidates, const std::vector<std::uint32_t>& more) {
  candidates.insert(candidates.end(), more.begin(), more.end());
}

}  // namespace

Matcher::Matcher(const Catalogue& catalogue, const std::vector<SectionReader>& sections,
                 std::string_view prepared_scanner)
    : catalogue_(catalogue), serial_(++matchers_made) {
  // Among equals, a site's pattern wins over a built-in one.
  std::vector<const Pattern*> patterns;
  for (const auto& pattern : catalogue.patterns()) patterns.push_back(pattern.get());
  std::stable_partition(patterns.begin(), patterns.end(),
                        [](const Pattern* pattern) { return !pattern->kind.place.starts_with("rulesets/"); });
  std::stable_sort(patterns.begin(), patterns.end(),
                   [](const Pattern* a, const Pattern* b) { return precedence_of(*a) < precedence_of(*b); });

  std::map<scan::Literal, Trigger> rare;
  std::map<scan::Literal, Trigger> routine;
  for (const Pattern* pattern : patterns) {
    for (const base::Regex& expression : pattern->expressions) {
      const std::vector<scan::Literal> literals = scan::required_literals(expression.text());
      if (literals.empty()) {
        throw base::Error(expression.place(), "this expression can match without any fixed text",
                          "Include words that every such line has: the scan looks for those first.");
      }
      for (const scan::Literal& literal : literals) {
        Trigger& trigger = (pattern->routine ? routine : rare)[literal];
        trigger.candidates.push_back(static_cast<std::uint32_t>(candidates_.size()));
      }
      candidates_.push_back({pattern, &expression});
      if (std::string loose = scan::with_any_digits(expression.text()); loose != expression.text())
        candidates_.back().with_any_digits.emplace(std::move(loose), expression.place());
    }
  }
  for (std::size_t reader = 0; reader < sections.size(); ++reader) {
    for (const std::string_view anchor : sections[reader].anchors)
      rare[{std::string(anchor)}].sections.push_back(reader);
  }
  for (const std::string_view marker : scan::record_markers)
    rare[{std::string(marker)}].is_record_marker = true;
  rare[{std::string(trace_marker)}].is_trace = true;
  rare[{std::string(traceback_header)}].is_traceback_header = true;
  rare[{std::string(frame_marker)}].is_frame = true;

  const auto compile = [](std::map<scan::Literal, Trigger>& triggers, Prefilter& prefilter,
                          std::string_view prepared) {
    for (auto& [literal, trigger] : triggers) {
      prefilter.literals.push_back(literal);
      prefilter.triggers.push_back(std::move(trigger));
    }
    prefilter.scanner = std::make_unique<scan::Scanner>(prefilter.literals, prepared);
  };
  const auto rare_size = static_cast<std::size_t>(base::take_number(prepared_scanner).value_or(0));
  base::take(prepared_scanner, " ");
  compile(rare, rare_, prepared_scanner.substr(0, rare_size));
  compile(routine, routine_, prepared_scanner.substr(std::min(rare_size, prepared_scanner.size())));
}

std::string Matcher::prepare_scanner() const {
  const std::string rare = scan::Scanner::prepare(rare_.literals);
  return std::to_string(rare.size()) + " " + rare + scan::Scanner::prepare(routine_.literals);
}

ScannedBlock Matcher::scan(scan::Block block, const scan::Peeler& peeler) const {
  const scan::ByteCounts counts = block.counts();
  if (counts.has_controls) block.truncate(scan::strip_controls(block.data(), block.text().size()));
  ScannedBlock scanned{.block = std::move(block), .line_feeds = counts.line_feeds};
  if (!scan_into(scanned, false)) {
    scanned = {.block = scan::Block(scan::decode_records(scanned.block.text()))};
    scanned.line_feeds = scanned.block.counts().line_feeds;
    scan_into(scanned, true);
  }
  scanned.peeler = &peeler;
  return scanned;
}

bool Matcher::scan_into(ScannedBlock& scanned, bool records_decoded) const {
  const std::string_view text = scanned.block.text();
  TraceCounter traces(text);
  HitCollector hits(scanned);
  const bool finished = rare_.scanner->scan(text, [&](std::size_t literal, std::size_t end) {
    const Trigger& trigger = rare_.triggers[literal];
    if (trigger.is_record_marker && !records_decoded) return false;
    if (trigger.is_trace) traces.count(end);
    for (const std::size_t reader : trigger.sections) note_anchor(scanned, reader, end - 1);
    if (trigger.candidates.empty() && !trigger.is_traceback_header && !trigger.is_frame) return true;
    HitLine& hit = hits.line_at(end);
    hit.has_patterns_literal |= !trigger.candidates.empty();
    hit.is_traceback_header |= trigger.is_traceback_header;
    if (trigger.is_frame) hits.note_frame();
    scanned.literals.push_back({offset_in_block(literal), offset_in_block(end)});
    ++hit.literal_count;
    return true;
  });
  if (!finished) return false;
  hits.finish();
  scanned.traces = traces.take();
  return true;
}

void Matcher::match(const ScannedBlock& block, HitLine& hit) const {
  if (std::exchange(hit.is_matched, true)) return;
  const auto found = std::span(block.literals).subspan(hit.first_literal, hit.literal_count);
  const char* const start = block.block.text().data();
  std::vector<const char*> ends;
  for (const ScannedBlock::FoundLiteral& one : found) ends.push_back(start + one.end);
  std::vector<scan::Line> pieces;
  block.peeler->split_messages_near(block.text_of(hit), ends, pieces);
  join_quoted_messages(pieces);
  hit.messages = messages_of(pieces);

  std::vector<std::uint32_t> candidates;
  auto next = found.begin();
  for (Message& message : hit.messages) {
    candidates.clear();
    const std::string_view text = message.line.text;
    for (; next != found.end() && start + next->end <= text.data() + text.size(); ++next)
      add_candidates(candidates, rare_.triggers[next->literal].candidates);
    base::sort_unique(candidates);
    match(message, candidates);
  }
}

std::vector<const Pattern*> Matcher::candidates_if_digits_decide(const ScannedBlock& block,
                                                                 const HitLine& hit) const {
  std::vector<const Pattern*> patterns;
  bool digits_decide = false;
  for (const auto& found : std::span(block.literals).subspan(hit.first_literal, hit.literal_count)) {
    for (const std::uint32_t index : rare_.triggers[found.literal].candidates) {
      const Candidate& candidate = candidates_[index];
      patterns.push_back(candidate.pattern);
      const auto could_match = [&candidate](const Message& message) {
        return candidate.with_any_digits->occurs_in(candidate.pattern->whole_line ? message.line.text
                                                                                  : message.line.message);
      };
      digits_decide =
          digits_decide || (candidate.with_any_digits && std::ranges::any_of(hit.messages, could_match));
    }
  }
  if (!digits_decide) patterns.clear();
  return patterns;
}

void Matcher::match(Message& message, const std::vector<std::uint32_t>& candidates) const {
  const scan::Line& line = message.line;
  if (candidates.empty()) return;
  // A job's files share their wordings.
  thread_local scan::MatchMemory memory;
  const std::uint64_t wording = hash_of_wording(line, serial_);
  bool explained = false;
  bool is_told = false;
  for (const std::uint32_t index : candidates) {
    const Pattern* pattern = candidates_[index].pattern;
    const base::Regex* expression = candidates_[index].expression;
    const bool digits_decide = candidates_[index].with_any_digits.has_value();
    const bool exclusive = pattern->kind.role != Role::fact || pattern->fallback > 0;
    const bool is_catch_all = pattern->kind.role == Role::notice && pattern->fallback > 0;
    if ((exclusive && explained) || (is_catch_all && is_told) ||
        (!message.matches.empty() && message.matches.back().pattern == pattern))
      continue;
    const auto capture = [&] {
      auto captured = expression->capture(pattern->whole_line ? line.text : line.message);
      if (captured && is_quoted(*pattern, line, captured->whole)) captured.reset();
      return captured;
    };
    if (auto captured = digits_decide ? capture() : memory.recall(wording + index, line.text, capture)) {
      message.matches.push_back({pattern, std::move(*captured)});
      explained |= exclusive;
      is_told |= !pattern->kind.says.empty();
    }
  }
}

void Matcher::match(Message& message, const Prefilter& prefilter) const {
  std::vector<std::uint32_t> candidates;
  prefilter.scanner->scan(message.line.text, [&](std::size_t literal, std::size_t) {
    add_candidates(candidates, prefilter.triggers[literal].candidates);
    return true;
  });
  base::sort_unique(candidates);
  match(message, candidates);
}

void Matcher::match_rare(Message& message) const { match(message, rare_); }

void Matcher::match_routine(Message& message) const { match(message, routine_); }

bool Matcher::may_hold_routine(std::string_view text) const {
  return !routine_.scanner->scan(text, [](std::size_t, std::size_t) { return false; });
}

scan::RuleFinder Matcher::rule_finder() const {
  return [this](std::string_view message) {
    std::size_t first = std::string_view::npos;
    for (const Prefilter* prefilter : {&rare_, &routine_}) {
      prefilter->scanner->scan(message, [&](std::size_t literal, std::size_t) {
        for (const std::uint32_t index : prefilter->triggers[literal].candidates) {
          const Pattern* pattern = candidates_[index].pattern;
          const base::Regex* expression = candidates_[index].expression;
          const auto captured = pattern->whole_line ? std::nullopt : expression->capture(message);
          if (!captured) continue;
          // What stands before a quotation is its frame, and must not be learned as a prefix.
          const auto at = static_cast<std::size_t>(captured->whole.data() - message.data());
          if (!is_quotation(message, at)) first = std::min(first, at);
        }
        return true;
      });
    }
    return first;
  };
}

std::vector<Message> Matcher::match_slowly(std::string_view line) const {
  std::vector<std::uint32_t> all;
  for (std::uint32_t index = 0; index < candidates_.size(); ++index) {
    if (!candidates_[index].pattern->routine) all.push_back(index);
  }
  std::vector<scan::Line> pieces;
  scan::Peeler(catalogue_.formats()).split_messages(line, pieces);
  join_quoted_messages(pieces);
  std::vector<Message> messages = messages_of(pieces);
  for (Message& message : messages) match(message, all);
  return messages;
}

}  // namespace gpuforensics::extract
