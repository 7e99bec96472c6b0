#include "extract/log/log_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "extract/log/capture.hpp"

namespace gpuforensics::extract {
namespace {

constexpr std::size_t most_anchors = 48;
constexpr std::size_t most_restarts = 1000;
/// Enough to see progress of an unknown spelling, and so whether the job went on.
constexpr std::uint64_t lines_after_a_fault = 48;
/// How many of a writer's lines are read after a traceback's frame, to reach the next or the exception; after
/// an event without a time, to find one; and after a restart, to hear the new run begin.
constexpr std::uint64_t lines_after_a_frame = 10;
constexpr std::uint64_t lines_to_a_stamp = 8;
constexpr std::uint64_t lines_of_a_start = 32;
/// Output comes in bursts, so few writers' lines are mixed at any one place.
constexpr std::uint64_t most_interleaving_writers = 16;
/// Python puts a sentence and two blank lines between linked tracebacks.
constexpr std::uint64_t lines_to_linked_traceback = 4;
/// So many of the kernel's lines, or a quarter of all lines, are a copy of its log and no mere quotation.
constexpr std::uint64_t lines_of_a_kernel_log = 20;
/// Reading so many takes some ten milliseconds.
constexpr std::uint64_t many_messages = 4000;

/// A warning may stand on a progress line, as a loss that is no number does. An error may not.
bool is_trouble(const PatternMatch& match) {
  return match.pattern->kind.role >= Role::symptom ||
         (match.pattern->whole_line && match.pattern->kind.role != Role::fact);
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

}  // namespace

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
  peeler_.split_messages_near(text, {}, pieces_, &forms_);
  read(pieces_, line);
}

void LogReader::read(std::span<const scan::Line> pieces, std::uint64_t line) {
  for (const scan::Line& piece : pieces) {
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

  WriterState& writer = writers_.writer_of(source, line);
  // A copy of dmesg in a job's output can be days old, so it does not date the lines that follow it.
  if (last_was_kernels_ && !source.from_kernel && may_show_job(findings_.text.type)) last_stamp_ = {};
  last_was_kernels_ = source.from_kernel;
  if (source.stamp)
    note_stamp(source.stamp, source.other_stamp, writers_.summary_of(writer).place.host, line);
  const bool may_be_work =
      !source.from_kernel && std::none_of(message.matches.begin(), message.matches.end(), is_trouble);
  const LineShape shape = may_be_work ? shape_of(source.message) : LineShape{};
  const bool is_progress = may_be_work && note_progress(message, shape, writer, line);

  // Progress can begin a new run, whose writers are new too.
  WriterState& state = is_progress ? writers_.writer_of(source, line) : writer;
  WriterSummary& summary = writers_.summary_of(state);
  const base::Stamp earlier_stamp = summary.last_stamp;
  writers_.note_last_line(state, line, source.text, last_stamp_);
  if (state.open_event) continue_event(state, source.message, line);

  WriterState& owner = traceback_owner(state, source.message, line);
  const Traceback::Part part =
      owner.traceback ? owner.traceback->read(source.message, line, static_cast<bool>(source.stamp))
                      : Traceback::Part::outside;
  if (part != Traceback::Part::outside) {
    if (part != Traceback::Part::message || owner.traceback->is_open()) need(line, lines_after_a_frame);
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
    const Place subject = owner.traceback->subject().value_or(writers_.summary_of(owner).place);
    if (subject.rank && place.rank && subject.rank != place.rank) place = {};
    complete_place(place, subject);
  }
  for (const PatternMatch& match : message.matches) {
    const Pattern& pattern = *match.pattern;
    if (marks_progress(match) || (pattern.whole_line && part != Traceback::Part::outside)) continue;
    Event event = event_of(match, source, place, findings_.artifact.name, line);
    event.stamp_before = last_stamp_;
    event.count += unread_repeats_;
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
      writers_.summary_of(state).last_stamp = earlier_stamp;
      restart_at(line);
      restarts_.begins_with(pattern, event);
      keep(pattern, std::move(event));
      return;
    }
    begin_event(pattern, std::move(event), message, state);
  }
}

/// Some loggers prefix only a traceback's first line, so bare lines go on with the latest one.
WriterState& LogReader::traceback_owner(WriterState& state, std::string_view message, std::uint64_t line) {
  const bool opens = base::contains(message, traceback_header);
  if (!state.traceback && (opens || base::contains(message, "File \"") ||
                           message.starts_with("Exception ignored") || message.starts_with("--- Logging"))) {
    state.traceback = std::make_unique<Traceback>();
  }
  if (opens || last_traceback_ == nullptr || (state.traceback && state.traceback->is_open())) return state;
  const WriterSummary& own = writers_.summary_of(state);
  const WriterSummary& other = writers_.summary_of(*last_traceback_);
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
    Place place = writers_.summary_of(printer).place;
    for (const auto& [name, value] : declared->captured.captures) set_place_field(place, name, value);
    writer = &writers_.writer_at(place, line);
  }
  Advance advance = run_.find_progress(shape, writer->index, line, is_declared);
  if (!advance.is_progress) return false;
  const RestartDetector::Restart restart = restarts_.begins_with(advance, message.line.stamp);
  if (restart != RestartDetector::Restart::no && findings_.log.restarts.size() < most_restarts) {
    const Place place = writers_.summary_of(*writer).place;
    restart_at(line);
    run_is_tentative_ = restart == RestartDetector::Restart::perhaps;
    writer = &writers_.writer_at(place, line);
    advance = run_.find_progress(shape, writer->index, line, true);
  }
  if (advance.moved) run_.note_progress(message.line, line, writers_.summary_of(*writer).activity);
  writers_.note_last_line(*writer, line, message.line.text, last_stamp_);
  if (is_declared) findings_.types.insert(declared->pattern->artifact);
  writers_.note_step(*writer, advance, is_declared ? &*declared : nullptr, message.line, line);
  return true;
}

void LogReader::begin_event(const Pattern& pattern, Event event, const Message& message, WriterState& state) {
  if (pattern.followed_by.empty() && !pattern.introduces_traceback) return keep(pattern, std::move(event));
  if (state.open_event) end_event(state);
  const std::uint64_t line = event.citation.line;
  need(line, pattern.within_lines + 2);
  state.open_event = std::make_unique<OpenEvent>(pattern, std::move(event));
  continue_event(state, message.line.message, line);
}

void LogReader::continue_event(WriterState& state, std::string_view message, std::uint64_t line) {
  if (!state.open_event->read(message, line, writers_.size())) end_event(state);
}

void LogReader::end_event(WriterState& state) {
  const std::unique_ptr<OpenEvent> done = std::move(state.open_event);
  const Pattern& pattern = done->pattern;
  if (!pattern.required_field.empty() && !done->event.fields.has(pattern.required_field)) return;
  if (pattern.introduces_traceback) {
    if (!state.traceback) state.traceback = std::make_unique<Traceback>();
    state.traceback->introduce(done->event, done->last_line);
  }
  keep(pattern, std::move(done->event));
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
  if (wants_later_stamp) need(line, lines_to_a_stamp);
  if (pattern.kind.role == Role::fault && !pattern.kind.on_node)
    needed_until_ = std::max(needed_until_, line + lines_after_a_fault);
}

void LogReader::end_run() {
  for (WriterState* state : writers_.with_open_events()) end_event(*state);
  writers_.end_run();
  last_traceback_ = nullptr;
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
  need(line, lines_of_a_start);
}

void LogReader::need(std::uint64_t line, std::uint64_t own_lines) {
  needed_until_ =
      std::max(needed_until_,
               line + own_lines * std::clamp<std::uint64_t>(writers_.size(), 1, most_interleaving_writers));
}

void LogReader::finish() {
  end_run();
  base::append(findings_.events, events_.finish());
  if (last_unread_end_ > 0) {
    findings_.problems.push_back(fmt::format(
        "lines {} to {} repeat a run's end word for word, and the runs among them are not told apart",
        first_unread_end_, last_unread_end_));
  }
  writers_.finish();
  findings_.log.anchors.shrink_to_fit();
  if (kernel_messages_ >= lines_of_a_kernel_log ||
      (kernel_messages_ > 0 && kernel_messages_ * 4 >= messages_))
    findings_.types.insert("kernel_log");
}

}  // namespace gpuforensics::extract
