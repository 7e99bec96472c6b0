#pragma once

#include <memory>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/hash_map.hpp"
#include "extract/findings.hpp"
#include "extract/log/even_sampler.hpp"
#include "extract/log/matcher.hpp"
#include "extract/log/repeat_collapser.hpp"
#include "extract/log/restarts.hpp"
#include "extract/log/run_recorder.hpp"
#include "extract/log/traceback.hpp"

namespace gpuforensics::extract {

/// The part of reading a log that needs state: who is speaking, tracebacks, messages that span lines,
/// neighbouring stamps. It is given lines in file order, and need not be given all of them.
class LogReader {
 public:
  LogReader(const Matcher& matcher, const base::Limits& limits, Findings& findings,
            const scan::Peeler& peeler)
      : matcher_(matcher), limits_(limits), findings_(findings), peeler_(peeler) {}

  /// A line that the prefilter picked.
  void read(std::vector<Message>& messages, std::uint64_t line, const UnreadRepeats& unread);
  /// Any other line.
  void read(std::string_view text, std::uint64_t line);

  /// Whether what was read so far needs this line too.
  bool needs(std::uint64_t line) const { return line <= needed_until_; }
  const scan::Peeler& peeler() const { return peeler_; }
  /// From then on it pays to spare the reader what only repeats.
  bool has_read_much() const;
  std::size_t writers() const { return states_.size(); }

  void finish();

 private:
  /// An event that later lines can still add to.
  struct Unfinished {
    const Pattern* pattern = nullptr;
    Event event;
    std::uint64_t last_line = 0;
    std::vector<bool> found;
  };
  struct WriterState {
    std::size_t index = 0;
    EvenSampler steps;
    /// The series of progress lines that its steps are taken from, and how far that has come.
    std::uint64_t step_series = 0;
    std::uint64_t step_moves = 0;
    std::unique_ptr<Traceback> traceback;
    std::unique_ptr<Unfinished> unfinished;
  };
  struct PlaceHash {
    std::size_t operator()(const Place& place) const;
  };

  void read_message(Message& message, std::uint64_t line);
  WriterState& writer_of(const scan::Line& source, std::uint64_t line);
  /// Drops what would make the number of writers grow with the log.
  Place admit(Place place);
  WriterState& state_of(const Place& place, std::uint64_t line);
  WriterState& traceback_owner(WriterState& state, std::string_view message, std::uint64_t line);
  void note_stamp(const base::Stamp& stamp, const base::Stamp& other, const std::string& host,
                  std::uint64_t line);
  /// True if the message is a progress line.
  bool note_progress(const Message& message, const LineShape& shape, WriterState& state, std::uint64_t line);
  /// Keeps the run's closing words and its summary.
  void end_run();
  Event make_event(const PatternMatch& match, const scan::Line& source, const Place& place,
                   std::uint64_t line) const;
  void begin_event(const Pattern& pattern, Event event, const Message& message, WriterState& state);
  void continue_event(WriterState& state, std::string_view message, std::uint64_t line);
  void end_event(WriterState& state);
  /// Ends every unfinished event, and forgets who has spoken.
  void finish_writers();
  void keep(const Pattern& pattern, Event event);
  void restart_at(std::uint64_t line);
  void need(std::uint64_t line, std::uint64_t own_lines);

  const Matcher& matcher_;
  const base::Limits& limits_;
  Findings& findings_;
  const scan::Peeler& peeler_;
  RepeatCollapser events_;
  RestartDetector restarts_;
  RunRecorder run_;
  bool run_is_tentative_ = false;
  std::unordered_map<Place, WriterState, PlaceHash> states_;
  /// The same states by a hash of what the prefixes say, which is quicker to come by than a Place.
  base::HashMap<std::uint64_t, WriterState*> states_by_prefix_;
  std::unordered_map<Place, std::uint64_t, PlaceHash> pids_in_;
  WriterState* last_traceback_ = nullptr;
  EvenSampler anchors_;
  base::Stamp last_stamp_;
  bool last_was_kernels_ = false;
  std::optional<base::Duration> last_uptime_;
  std::uint64_t needed_until_ = 0;
  /// The repeats that the line at hand stands for, besides itself.
  std::uint64_t unread_repeats_ = 0;
  /// The lines between which such repeats told of the end of a run.
  std::uint64_t first_unread_end_ = UINT64_MAX;
  std::uint64_t last_unread_end_ = 0;
  std::uint64_t messages_ = 0;
  std::uint64_t kernel_messages_ = 0;
  std::vector<scan::Line> pieces_;
};

}  // namespace gpuforensics::extract
