#include "extract/log/matcher.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "extract/log/collective_trace.hpp"
#include "extract/log/quotation.hpp"
#include "extract/log/traceback.hpp"
#include "extract/vocabulary.hpp"
#include "scan/byte_counts.hpp"
#include "scan/controls.hpp"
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

void note_anchor(std::vector<ScannedBlock::SectionAnchor>& anchors, std::size_t reader, std::size_t offset) {
  const auto known =
      std::find_if(anchors.begin(), anchors.end(), [&](const auto& a) { return a.reader == reader; });
  if (known == anchors.end()) {
    anchors.push_back({reader, offset, offset});
  } else {
    known->last = offset;
  }
}

}  // namespace

Matcher::Matcher(const Catalogue& catalogue, const std::vector<SectionReader>& sections,
                 std::string_view prepared_scanner)
    : catalogue_(catalogue) {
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
        trigger.wants_line = true;
      }
      candidates_.push_back({pattern, &expression});
    }
  }
  for (std::size_t reader = 0; reader < sections.size(); ++reader) {
    for (const std::string_view anchor : sections[reader].anchors)
      rare[{std::string(anchor)}].sections.push_back(reader);
  }
  for (const std::string_view marker : scan::record_markers)
    rare[{std::string(marker)}].is_record_marker = true;
  rare[{std::string(trace_marker)}].is_trace = true;
  rare[{std::string(traceback_header)}].wants_line = true;

  const auto compile = [](std::map<scan::Literal, Trigger>& triggers, Prefilter& prefilter,
                          std::string_view prepared) {
    for (auto& [literal, trigger] : triggers) {
      prefilter.literals.push_back(literal);
      prefilter.triggers.push_back(std::move(trigger));
    }
    prefilter.scanner = std::make_unique<scan::Scanner>(prefilter.literals, prepared);
  };
  compile(rare, rare_, prepared_scanner);
  compile(routine, routine_, {});
}

ScannedBlock Matcher::scan(scan::Block block, const scan::Peeler& peeler) const {
  const scan::ByteCounts counts = block.counts();
  if (counts.has_controls) block.truncate(scan::strip_controls(block.data(), block.text().size()));
  ScannedBlock scanned{.block = std::move(block), .line_feeds = counts.line_feeds};
  if (!scan_into(scanned, peeler, false)) {
    scanned = {.block = scan::Block(scan::decode_records(scanned.block.text()))};
    scanned.line_feeds = scanned.block.counts().line_feeds;
    scan_into(scanned, peeler, true);
  }
  return scanned;
}

bool Matcher::scan_into(ScannedBlock& scanned, const scan::Peeler& peeler, bool records_decoded) const {
  const std::string_view text = scanned.block.text();
  TraceCounter traces(text);
  std::vector<std::uint32_t> candidates;
  std::size_t counted_to = 0;
  std::uint64_t index = 0;
  const auto finish_line = [&] {
    if (scanned.hits.empty()) return;
    ScannedBlock::HitLine& hit = scanned.hits.back();
    hit.messages = match_line(text.substr(hit.begin, hit.end - hit.begin), peeler, candidates);
    candidates.clear();
  };
  const bool finished = rare_.scanner->scan(text, [&](std::size_t literal, std::size_t end) {
    const Trigger& trigger = rare_.triggers[literal];
    if (trigger.is_record_marker && !records_decoded) return false;
    if (trigger.is_trace) traces.count(end);
    for (const std::size_t reader : trigger.sections) note_anchor(scanned.anchors, reader, end - 1);
    if (!trigger.wants_line) return true;
    if (scanned.hits.empty() || end > scanned.hits.back().end) {
      finish_line();
      const std::size_t begin = text.rfind('\n', end - 1) + 1;
      index += scan::count_line_feeds(text.substr(counted_to, begin - counted_to));
      counted_to = begin;
      scanned.hits.push_back({begin, std::min(text.find('\n', end), text.size()), index, {}});
    }
    for (const std::uint32_t candidate : trigger.candidates) {
      if (!base::has(candidates, candidate)) candidates.push_back(candidate);
    }
    return true;
  });
  if (!finished) return false;
  finish_line();
  scanned.traces = traces.take();
  return true;
}

std::vector<Message> Matcher::match_line(std::string_view line, const scan::Peeler& peeler,
                                         std::vector<std::uint32_t>& candidates) const {
  std::sort(candidates.begin(), candidates.end());
  std::vector<scan::Line> pieces;
  peeler.split_messages(line, pieces);
  join_quoted_messages(pieces);
  std::vector<Message> messages;
  messages.reserve(pieces.size());
  for (const scan::Line& piece : pieces) {
    messages.push_back({piece, {}});
    match(messages.back(), candidates);
  }
  return messages;
}

void Matcher::match(Message& message, const std::vector<std::uint32_t>& candidates) const {
  bool explained = false;
  bool is_told = false;
  for (const std::uint32_t index : candidates) {
    const auto [pattern, expression] = candidates_[index];
    const bool exclusive = pattern->kind.role != Role::fact || pattern->fallback > 0;
    const bool is_catch_all = pattern->kind.role == Role::notice && pattern->fallback > 0;
    if ((exclusive && explained) || (is_catch_all && is_told) ||
        (!message.matches.empty() && message.matches.back().pattern == pattern))
      continue;
    if (auto captured = expression->capture(pattern->whole_line ? message.line.text : message.line.message)) {
      if (is_quoted(*pattern, message.line, captured->whole)) continue;
      message.matches.push_back({pattern, std::move(*captured)});
      explained |= exclusive;
      is_told |= !pattern->kind.says.empty();
    }
  }
}

void Matcher::match_routine(Message& message) const {
  std::vector<std::uint32_t> candidates;
  routine_.scanner->scan(message.line.text, [&](std::size_t literal, std::size_t) {
    const auto& more = routine_.triggers[literal].candidates;
    candidates.insert(candidates.end(), more.begin(), more.end());
    return true;
  });
  base::sort_unique(candidates);
  match(message, candidates);
}

bool Matcher::may_hold_routine(std::string_view text) const {
  return !routine_.scanner->scan(text, [](std::size_t, std::size_t) { return false; });
}

scan::RuleFinder Matcher::rule_finder() const {
  return [this](std::string_view message) {
    std::size_t first = std::string_view::npos;
    for (const Prefilter* prefilter : {&rare_, &routine_}) {
      prefilter->scanner->scan(message, [&](std::size_t literal, std::size_t) {
        for (const std::uint32_t index : prefilter->triggers[literal].candidates) {
          const auto [pattern, expression] = candidates_[index];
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
  return match_line(line, scan::Peeler(catalogue_.formats()), all);
}

}  // namespace gpuforensics::extract
