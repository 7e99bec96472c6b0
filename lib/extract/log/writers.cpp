#include "extract/log/writers.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "extract/log/capture.hpp"
#include "extract/log/run_recorder.hpp"

namespace gpuforensics::extract {
namespace {

constexpr std::size_t longest_last_line = 300;
/// A process that keeps starting children would otherwise be ever more writers.
constexpr std::uint64_t most_pids_in_a_place = 1024;

std::string_view captured_as(const PatternMatch& match, std::string_view name) {
  for (const Capture& capture : match.captured.captures) {
    if (capture.name == name) return capture.value;
  }
  return {};
}

std::optional<double> step_seconds(const PatternMatch& match) {
  if (const auto milliseconds = base::parse_double(captured_as(match, "ms"))) return *milliseconds / 1000;
  if (const auto rate = base::parse_double(captured_as(match, "per_second")); rate && *rate > 0)
    return 1 / *rate;
  return base::parse_double(captured_as(match, "seconds"));
}

/// A line that shows life but no step, such as a server's, counts as its line number, out of 0.
ProgressPoint declared_step(const PatternMatch& match, const scan::Line& source, std::uint64_t line) {
  const auto number = base::parse_int(captured_as(match, "step"));
  return {line, source.stamp, number.value_or(static_cast<std::int64_t>(line)),
          number ? base::parse_int(captured_as(match, "total")) : 0, step_seconds(match)};
}

ProgressPoint counted_step(const Counter& counter, const scan::Line& source, std::uint64_t line) {
  constexpr double largest_step = 1e15;
  const auto whole = [](double value) {
    return static_cast<std::int64_t>(std::min(value, double{largest_step}));
  };
  return {line, source.stamp, whole(counter.value),
          counter.total > 0 ? std::optional(whole(counter.total)) : std::nullopt};
}

void remember(Citation& citation, std::uint64_t line, std::string_view text) {
  citation.line = line;
  citation.text.assign(text.substr(0, longest_last_line));
}

/// `Numbered` is a Place or a scan::Line.
template <typename Numbered>
std::uint64_t hash_of_writer(std::string_view host, std::string_view source, const Numbered& writer) {
  const auto number = [](const auto& value) { return value ? static_cast<std::int64_t>(*value) : -1; };
  const std::array numbers{number(writer.rank), number(writer.local_rank), number(writer.task),
                           number(writer.pid), number(writer.cuda_device)};
  return base::Hash{}(std::tuple(
      host, source, std::string_view(reinterpret_cast<const char*>(numbers.data()), sizeof numbers)));
}

}  // namespace

std::size_t WriterTable::PlaceHash::operator()(const Place& place) const {
  return hash_of_writer(place.host, place.source, place);
}

WriterState& WriterTable::writer_of(const scan::Line& source, std::uint64_t line) {
  const std::uint64_t key =
      hash_of_writer(source.host.empty() ? source.label : source.host, source.source, source);
  if (WriterState* const* known = base::lookup(states_by_prefix_, key)) return **known;
  WriterState& state = writer_at(admit(place_of(source)), line);
  // Many prefixes share a state once there are too many writers.
  if (states_by_prefix_.size() <= 2 * states_.size()) states_by_prefix_[key] = &state;
  return state;
}

Place WriterTable::admit(Place place) {
  const std::size_t writers = findings_.log.writers.size();
  if (writers < std::min(most_pids_in_a_place, 2 * limits_.ranks) || states_.contains(place)) return place;
  if (writers >= 2 * limits_.ranks) {
    const std::string problem =
        "more processes write in it than --max-ranks allows, and the rest count as one";
    if (!base::has(findings_.problems, problem)) findings_.problems.push_back(problem);
    return {};
  }
  const std::optional<std::int64_t> pid = std::exchange(place.pid, std::nullopt);
  if (pid && ++pids_in_[place] <= most_pids_in_a_place) place.pid = pid;
  return place;
}

WriterState& WriterTable::writer_at(const Place& place, std::uint64_t line) {
  const bool has_room = findings_.log.writers.size() < 2 * limits_.ranks;
  const auto [entry, is_new] = states_.try_emplace(has_room || states_.contains(place) ? place : Place{});
  if (is_new) {
    entry->second.index = findings_.log.writers.size();
    findings_.log.writers.push_back({.place = entry->first, .first_line = line});
  }
  return entry->second;
}

void WriterTable::note_last_line(const WriterState& state, std::uint64_t line, std::string_view text,
                                 const base::Stamp& stamp) const {
  WriterSummary& summary = summary_of(state);
  remember(summary.last, line, text);
  if (stamp) summary.last_stamp = stamp;
}

void WriterTable::note_step(WriterState& state, const Advance& advance, const PatternMatch* declared,
                            const scan::Line& source, std::uint64_t line) const {
  // A log with many writers keeps fewer steps of each, to bound its memory.
  constexpr std::size_t many_writers = 16;
  const std::size_t steps_kept = size() > many_writers ? 16 : 64;

  // Steps come from the lines that a rule knows, or else from the series that has moved most often.
  const std::uint64_t series = declared != nullptr ? 0 : advance.series;
  ProgressPoint step;
  if (declared != nullptr) {
    step = declared_step(*declared, source, line);
  } else if (advance.step && (series == state.step_series || advance.moves / 2 >= state.step_moves)) {
    step = counted_step(*advance.step, source, line);
  } else {
    return;
  }
  WriterSummary& summary = summary_of(state);
  if (std::exchange(state.step_series, series) != series) {
    summary.steps.clear();
    state.steps = {};
  }
  state.step_moves = declared != nullptr ? UINT64_MAX : advance.moves;
  state.steps.add(summary.steps, step, steps_kept);
  remember(summary.last_step, line, source.text);
}

std::vector<WriterState*> WriterTable::with_open_events() {
  std::vector<WriterState*> waiting;
  for (auto& [place, state] : states_) {
    if (state.open_event) waiting.push_back(&state);
  }
  std::sort(waiting.begin(), waiting.end(), [](const WriterState* a, const WriterState* b) {
    return std::pair(a->open_event->event.citation.line, a->index) <
           std::pair(b->open_event->event.citation.line, b->index);
  });
  return waiting;
}

void WriterTable::end_run() {
  states_.clear();
  states_by_prefix_ = {};
  pids_in_.clear();
}

void WriterTable::finish() {
  std::erase_if(findings_.log.writers, [](const WriterSummary& summary) { return summary.last.line == 0; });
  // With a file for each rank, spare capacity adds up.
  findings_.log.writers.shrink_to_fit();
  for (WriterSummary& summary : findings_.log.writers) {
    summary.last = cite(findings_.artifact.name, summary.last.line, summary.last.text);
    make_printable(summary.activity);
    if (!summary.steps.empty())
      summary.last_step = cite(findings_.artifact.name, summary.last_step.line, summary.last_step.text);
    if (summary.place.rank || summary.place.cuda_device) findings_.types.insert("job_log");
  }
}

}  // namespace gpuforensics::extract
