#include "extract/log/log_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "base/collections.hpp"
#include "base/hash_map.hpp"
#include "base/text.hpp"
#include "extract/log/capture.hpp"

namespace gpuforensics::extract {
namespace {

constexpr std::size_t most_anchors = 48;
constexpr std::size_t most_restarts = 1000;
/// Enough to see progress of an unknown spelling, and so whether the job went on.
constexpr std::uint64_t lines_after_a_fault = 48;
constexpr std::uint64_t lines_to_linked_traceback = 4;
/// Reading so many takes some ten milliseconds.
constexpr std::uint64_t many_messages = 4000;
constexpr std::size_t longest_last_line = 300;
constexpr std::size_t longest_words = 200;

std::string_view captured_as(const PatternMatch& match, std::string_view name) {
  for (const Capture& capture : match.captured.captures) {
    if (capture.name == name) return capture.value;
  }
  return {};
}

constexpr std::uint64_t most_pids_in_a_place = 1024;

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

/// A warning may stand on a progress line, as a loss that is no number does. An error may not.
bool is_trouble(const PatternMatch& match) {
  return match.pattern->kind.role >= Role::symptom ||
         (match.pattern->whole_line && match.pattern->kind.role != Role::fact);
}

void remember(Citation& citation, std::uint64_t line, std::string_view text) {
  citation.line = line;
  citation.text.assign(text.substr(0, longest_last_line));
}

bool names_writer(const Capture& capture) {
  constexpr std::array<std::string_view, 5> about_progress{"step", "total", "seconds", "ms", "per_second"};
  return !base::has(about_progress, capture.name);
}

bool marks_progress(const PatternMatch& match) { return match.pattern->mark == Pattern::Mark::progress; }

bool marks_end_of_run(const PatternMatch& match) {
  return match.pattern->mark == Pattern::Mark::end || match.pattern->mark == Pattern::Mark::restart;
}

bool is_abnormal(const PatternMatch& match) { return match.pattern->kind.role != Role::fact; }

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

std::size_t LogReader::PlaceHash::operator()(const Place& place) const {
  return hash_of_writer(place.host, place.source, place);
}

bool LogReader::has_read_much() const { return messages_ > many_messages; }

void LogReader::read(std::vector<Message>& messages, std::uint64_t line, const UnreadRepeats& unread) {
  // Repeats from before a restart belong to an earlier run.
  const std::vector<std::uint64_t>& restarts = findings_.log.restarts;
  unread_repeats_ = restarts.empty() || restarts.back() <= unread.first_line ? unread.count : 0;
  for (Message& message : messages) {
    if (unread.count > 0 && std::any_of(message.matches.begin(), message.matches.end(), marks_end_of_run)) {
      first_unread_end_ = std::min(first_unread_end_, unread.first_line);
      last_unread_end_ = line;
    }
    read_message(message, line);
  }
  unread_repeats_ = 0;
}

void LogReader::read(std::string_view text, std::uint64_t line) {
  peeler_.split_messages_near(text, {}, pieces_);
  for (const scan::Line& piece : pieces_) {
    Message message{piece, {}};
    read_message(message, line);
  }
}

void LogReader::read_message(Message& message, std::uint64_t line) {
  const scan::Line& source = message.line;
  ++messages_;
  kernel_messages_ += source.from_kernel ? 1 : 0;
  const bool is_plain =
      !source.from_kernel && std::none_of(message.matches.begin(), message.matches.end(), is_abnormal);
  if (is_plain) matcher_.match_routine(message);

  WriterState& writer = writer_of(source, line);
  // A copy of dmesg in a job's output can be days old, so it does not date the lines that follow it.
  if (last_was_kernels_ && !source.from_kernel && may_show_job(findings_.text.type)) last_stamp_ = {};
  last_was_kernels_ = source.from_kernel;
  if (source.stamp)
    note_stamp(source.stamp, source.other_stamp, findings_.log.writers[writer.index].place.host, line);
  const bool may_be_work =
      !source.from_kernel && std::none_of(message.matches.begin(), message.matches.end(), is_trouble);
  const LineShape shape = may_be_work ? shape_of(source.message) : LineShape{};
  const bool is_progress = may_be_work && note_progress(message, shape, writer, line);

  // Progress can begin a new run, whose writers are new too.
  WriterState& state = is_progress ? writer_of(source, line) : writer;
  WriterSummary& summary = findings_.log.writers[state.index];
  remember(summary.last, line, source.text);
  const base::Stamp earlier_stamp = summary.last_stamp;
  if (last_stamp_) summary.last_stamp = last_stamp_;
  if (state.unfinished) continue_event(state, source.message, line);

  WriterState& owner = traceback_owner(state, source.message, line);
  const Traceback::Part part =
      owner.traceback ? owner.traceback->read(source.message, line, static_cast<bool>(source.stamp))
                      : Traceback::Part::outside;
  if (part != Traceback::Part::outside) {
    if (part != Traceback::Part::message || owner.traceback->is_open()) need(line, 10);
    if (part == Traceback::Part::quoted) return;
    last_traceback_ = &owner;
  }
  if (part == Traceback::Part::outside && may_be_work && !is_progress)
    run_.note_other(source, shape, line, summary.activity);
  if (part == Traceback::Part::exception) {
    std::erase_if(message.matches, [](const PatternMatch& match) { return match.pattern->whole_line; });
    const Pattern* any_exception = matcher_.catalogue().find("python.exception");
    if (any_exception != nullptr &&
        std::none_of(message.matches.begin(), message.matches.end(), is_abnormal)) {
      message.matches.push_back({any_exception, {source.message, {}}});
    }
  }

  if (std::all_of(message.matches.begin(), message.matches.end(), marks_progress)) return;

  Place place = summary.place;
  if (part != Traceback::Part::outside) {
    const Place subject = owner.traceback->subject().value_or(findings_.log.writers[owner.index].place);
    if (subject.rank && place.rank && subject.rank != place.rank) place = {};
    complete_place(place, subject);
  }
  for (const PatternMatch& match : message.matches) {
    const Pattern& pattern = *match.pattern;
    if (marks_progress(match) || (pattern.whole_line && part != Traceback::Part::outside)) continue;
    Event event = make_event(match, source, place, line);
    if (pattern.mark == Pattern::Mark::closing) {
      if (part == Traceback::Part::outside && !is_progress) run_.hold(pattern, std::move(event), shape);
      continue;
    }
    if (owner.traceback && is_abnormal(match) &&
        (pattern.speaker == Pattern::Speaker::process || pattern.introduces_traceback ||
         part == Traceback::Part::exception)) {
      owner.traceback->describe(part, event);
    }
    if (restarts_.begins_with(pattern, event) && findings_.log.restarts.size() < most_restarts) {
      // The line that opens an attempt is no sign that the one before it still lived.
      findings_.log.writers[state.index].last_stamp = earlier_stamp;
      restart_at(line);
      restarts_.begins_with(pattern, event);
      keep(pattern, std::move(event));
      return;
    }
    begin_event(pattern, std::move(event), message, state);
  }
}

LogReader::WriterState& LogReader::writer_of(const scan::Line& source, std::uint64_t line) {
  const std::uint64_t key =
      hash_of_writer(source.host.empty() ? source.label : source.host, source.source, source);
  if (WriterState* const* known = base::lookup(states_by_prefix_, key)) return **known;
  WriterState& state = state_of(admit(place_of(source)), line);
  // Many prefixes share a state once there are too many writers.
  if (states_by_prefix_.size() <= 2 * states_.size()) states_by_prefix_[key] = &state;
  return state;
}

Place LogReader::admit(Place place) {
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

LogReader::WriterState& LogReader::state_of(const Place& place, std::uint64_t line) {
  const bool has_room = findings_.log.writers.size() < 2 * limits_.ranks;
  const auto [entry, is_new] = states_.try_emplace(has_room || states_.contains(place) ? place : Place{});
  if (is_new) {
    entry->second.index = findings_.log.writers.size();
    findings_.log.writers.push_back({.place = entry->first, .first_line = line});
  }
  return entry->second;
}

/// Some loggers prefix only a traceback's first line, so bare lines go on with the latest one.
LogReader::WriterState& LogReader::traceback_owner(WriterState& state, std::string_view message,
                                                   std::uint64_t line) {
  const bool opens = base::contains(message, traceback_header);
  if (!state.traceback && (opens || base::contains(message, "File \"") ||
                           message.starts_with("Exception ignored") || message.starts_with("--- Logging"))) {
    state.traceback = std::make_unique<Traceback>();
  }
  if (opens || last_traceback_ == nullptr || (state.traceback && state.traceback->is_open())) return state;
  const WriterSummary& own = findings_.log.writers[state.index];
  const WriterSummary& other = findings_.log.writers[last_traceback_->index];
  const bool is_bare = !own.place.rank && !own.place.pid && own.place.task == other.place.task &&
                       own.place.local_rank == other.place.local_rank;
  const bool only_header_was_prefixed = base::contains(other.last.text, traceback_header);
  return is_bare && only_header_was_prefixed && last_traceback_->traceback->is_recent(line) ? *last_traceback_
                                                                                            : state;
}

void LogReader::note_stamp(const base::Stamp& stamp, const base::Stamp& other, const std::string& host,
                           std::uint64_t line) {
  const base::Stamp& uptime = other.kind == base::Stamp::Kind::since_boot ? other : stamp;
  if (uptime.kind == base::Stamp::Kind::since_boot) {
    const bool fell = last_uptime_ && uptime.value + std::chrono::minutes(1) < *last_uptime_;
    if (fell && host == findings_.log.anchors.back().host && findings_.log.boots.size() < most_restarts) {
      findings_.log.boots.push_back(line);
      events_.start_afresh();
      Event boot{"kernel.uptime_fell", {host}};
      boot.citation = {findings_.artifact.name, line, "(the kernel's uptime starts again here)"};
      boot.stamp = stamp;
      boot.stamp.value -= uptime.value;
      events_.add(*matcher_.catalogue().find(boot.kind), boot);
    }
    last_uptime_ = uptime.value;
  }
  events_.note_stamp(stamp);
  last_stamp_ = stamp;
  anchors_.add(findings_.log.anchors, Anchor{line, stamp, other, host}, most_anchors);
}

bool LogReader::note_progress(const Message& message, const LineShape& shape, WriterState& printer,
                              std::uint64_t line) {
  const auto declared = std::find_if(message.matches.begin(), message.matches.end(), marks_progress);
  const bool is_declared = declared != message.matches.end();
  // The line's own words can name a rank that its prefix does not.
  WriterState* writer = &printer;
  if (is_declared && std::ranges::any_of(declared->captured.captures, names_writer)) {
    Place place = findings_.log.writers[printer.index].place;
    for (const auto& [name, value] : declared->captured.captures) set_place_field(place, name, value);
    writer = &state_of(place, line);
  }
  Advance advance = run_.find_progress(shape, writer->index, line, is_declared);
  if (!advance.is_progress) return false;
  const RestartDetector::Restart restart = restarts_.begins_with(advance, message.line.stamp);
  if (restart != RestartDetector::Restart::no && findings_.log.restarts.size() < most_restarts) {
    const Place place = findings_.log.writers[writer->index].place;
    restart_at(line);
    run_is_tentative_ = restart == RestartDetector::Restart::perhaps;
    writer = &state_of(place, line);
    advance = run_.find_progress(shape, writer->index, line, true);
  }
  WriterState& state = *writer;
  WriterSummary& summary = findings_.log.writers[state.index];
  if (advance.moved) run_.note_progress(message.line, line, summary.activity);
  remember(summary.last, line, message.line.text);
  if (last_stamp_) summary.last_stamp = last_stamp_;
  if (is_declared) findings_.types.insert(declared->pattern->artifact);

  // Steps come from the lines that a rule knows, or else from the series that has moved most often.
  if (is_declared) {
    advance.series = 0;
    advance.moves = UINT64_MAX;
  } else if (!advance.step || (advance.series != state.step_series && advance.moves / 2 < state.step_moves)) {
    return true;
  }
  if (std::exchange(state.step_series, advance.series) != advance.series) {
    summary.steps.clear();
    state.steps = {};
  }
  state.step_moves = advance.moves;
  const ProgressPoint step = is_declared ? declared_step(*declared, message.line, line)
                                         : counted_step(*advance.step, message.line, line);
  state.steps.add(summary.steps, step, states_.size() > 16 ? 16 : 64);
  remember(summary.last_step, line, message.line.text);
  return true;
}

Event LogReader::make_event(const PatternMatch& match, const scan::Line& source, const Place& place,
                            std::uint64_t line) const {
  const Pattern& pattern = *match.pattern;
  Event event{.kind = pattern.kind.id,
              .citation = cite(findings_.artifact.name, line, source.text, match.captured.whole),
              .stamp = source.stamp,
              .stamp_text = std::string(source.stamp_text),
              .stamp_before = last_stamp_};
  event.count += unread_repeats_;
  if (pattern.speaker == Pattern::Speaker::process) event.place = place;
  if (pattern.speaker == Pattern::Speaker::launcher) event.place = {.host = place.host, .task = place.task};
  apply_captures(match.captured, event);
  if (pattern.kind.role >= Role::symptom && names_exception(source.message))
    event.fields.set("raised", "bare");
  if (pattern.whole_line || (pattern.mark == Pattern::Mark::closing && pattern.kind.role != Role::fact)) {
    event.fields.set("words", base::printable(base::shorten(base::trim(source.message), longest_words)));
    // Lines that differ only in their numbers are the same line.
    std::string shape(base::trim(source.message).substr(0, 100));
    std::erase_if(shape, base::is_digit);
    event.fields.set("shape", base::printable(shape));
  }
  return event;
}

void LogReader::begin_event(const Pattern& pattern, Event event, const Message& message, WriterState& state) {
  if (pattern.followed_by.empty() && !pattern.introduces_traceback) return keep(pattern, std::move(event));
  if (state.unfinished) end_event(state);
  const std::uint64_t line = event.citation.line;
  need(line, pattern.within_lines + 2);
  state.unfinished = std::make_unique<Unfinished>(
      Unfinished{&pattern, std::move(event), line, std::vector<bool>(pattern.followed_by.size())});
  continue_event(state, message.line.message, line);
}

void LogReader::continue_event(WriterState& state, std::string_view message, std::uint64_t line) {
  Unfinished& unfinished = *state.unfinished;
  const Pattern& pattern = *unfinished.pattern;
  if (line > unfinished.event.citation.line + pattern.within_lines * states_.size()) return end_event(state);
  for (std::size_t i = 0; i < unfinished.found.size(); ++i) {
    const auto captured = unfinished.found[i] ? std::nullopt : pattern.followed_by[i].capture(message);
    if (!captured) continue;
    apply_captures(*captured, unfinished.event);
    if (line != unfinished.last_line)
      unfinished.event.support.push_back(cite(findings_.artifact.name, line, message));
    unfinished.found[i] = true;
    unfinished.last_line = line;
  }
  if (!base::has(unfinished.found, false)) end_event(state);
}

void LogReader::end_event(WriterState& state) {
  const std::unique_ptr<Unfinished> done = std::move(state.unfinished);
  const Pattern& pattern = *done->pattern;
  if (!pattern.required_field.empty() && !done->event.fields.has(pattern.required_field)) return;
  if (pattern.introduces_traceback) {
    if (!state.traceback) state.traceback = std::make_unique<Traceback>();
    state.traceback->introduce(done->event, done->last_line);
  }
  keep(pattern, std::move(done->event));
}

void LogReader::finish_writers() {
  std::vector<std::tuple<std::uint64_t, std::size_t, WriterState*>> waiting;
  for (auto& [place, state] : states_) {
    if (state.unfinished) waiting.emplace_back(state.unfinished->event.citation.line, state.index, &state);
  }
  std::sort(waiting.begin(), waiting.end());
  for (const auto& [line, index, state] : waiting) end_event(*state);
  states_.clear();
  states_by_prefix_ = {};
  pids_in_.clear();
  last_traceback_ = nullptr;
}

void LogReader::keep(const Pattern& pattern, Event event) {
  if (!pattern.whole_line) findings_.types.insert(pattern.artifact);
  const std::uint64_t line = event.citation.line;
  if (event.stamp.kind > last_stamp_.kind && event.stamp.kind != base::Stamp::Kind::wall) {
    // A date within the message may be all that gives the year.
    anchors_.add(findings_.log.anchors, Anchor{line, event.stamp, {}, event.place.host}, most_anchors);
    events_.note_stamp(event.stamp);
  }
  const bool wants_later_stamp = !event.stamp && pattern.kind.role != Role::fact;
  const bool ends_traceback = event.fields.has("stack");
  if (!events_.add(pattern, std::move(event))) {
    // After one of a flood of tracebacks, only a link to the next is worth waiting for.
    if (ends_traceback && has_read_much())
      needed_until_ = std::min(needed_until_, line + lines_to_linked_traceback);
    return;
  }
  if (wants_later_stamp) need(line, 8);
  if (pattern.kind.role == Role::fault && !pattern.kind.on_node)
    needed_until_ = std::max(needed_until_, line + lines_after_a_fault);
}

void LogReader::end_run() {
  finish_writers();
  for (RunRecorder::Held& held : run_.take_held()) events_.add(*held.pattern, std::move(held.event));
  RunSummary& run = findings_.log.runs.emplace_back(std::exchange(run_, {}).finish());
  run.is_tentative = std::exchange(run_is_tentative_, false);
  if (!run.activity.progress.empty())
    run.last_progress = cite(findings_.artifact.name, run.last_progress.line, run.last_progress.text);
}

void LogReader::restart_at(std::uint64_t line) {
  end_run();
  events_.start_afresh();
  restarts_.reset();
  findings_.log.restarts.push_back(line);
  need(line, 32);
}

void LogReader::need(std::uint64_t line, std::uint64_t own_lines) {
  needed_until_ =
      std::max(needed_until_, line + own_lines * std::clamp<std::uint64_t>(states_.size(), 1, 16));
}

void LogReader::finish() {
  end_run();
  base::append(findings_.events, events_.finish());
  if (last_unread_end_ > 0) {
    findings_.problems.push_back(fmt::format(
        "lines {} to {} repeat a run's end word for word, and the runs among them are not told apart",
        first_unread_end_, last_unread_end_));
  }
  std::erase_if(findings_.log.writers, [](const WriterSummary& summary) { return summary.last.line == 0; });
  // With a file for each rank, spare capacity adds up.
  findings_.log.writers.shrink_to_fit();
  findings_.log.anchors.shrink_to_fit();
  for (WriterSummary& summary : findings_.log.writers) {
    summary.last = cite(findings_.artifact.name, summary.last.line, summary.last.text);
    make_printable(summary.activity);
    if (!summary.steps.empty())
      summary.last_step = cite(findings_.artifact.name, summary.last_step.line, summary.last_step.text);
    if (summary.place.rank || summary.place.cuda_device) findings_.types.insert("job_log");
  }
  if (kernel_messages_ >= 20 || (kernel_messages_ > 0 && kernel_messages_ * 4 >= messages_))
    findings_.types.insert("kernel_log");
}

}  // namespace gpuforensics::extract
