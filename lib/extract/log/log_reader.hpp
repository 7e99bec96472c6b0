#pragma once

#include <string_view>
#include <vector>

#include "extract/findings.hpp"
#include "extract/log/even_sampler.hpp"
#include "extract/log/matcher.hpp"
#include "extract/log/repeat_collapser.hpp"
#include "extract/log/restarts.hpp"
#include "extract/log/run_recorder.hpp"
#include "extract/log/writers.hpp"

namespace gpuforensics::extract {

/// The part of reading a log that needs state: who is speaking, tracebacks, messages that span lines,
/// neighbouring stamps. It is given lines in file order, and need not be given all of them.
class LogReader {
 public:
  LogReader(const Matcher& matcher, const base::Limits& limits, Findings& findings,
            const scan::Peeler& peeler)
      : matcher_(matcher), findings_(findings), peeler_(peeler), writers_(limits, findings) {}

  /// A line that the prefilter picked.
  void read(std::vector<Message>& messages, std::uint64_t line, const UnreadRepeats& unread);
  /// Any other line.
  void read(std::string_view text, std::uint64_t line);
  /// The same, for a line that `peeler()` has already split.
  void read(std::span<const scan::Line> pieces, std::uint64_t line);

  /// Whether what was read so far needs this line too.
  bool needs(std::uint64_t line) const { return line <= needed_until_; }
  const scan::Peeler& peeler() const { return peeler_; }
  /// From then on it pays to spare the reader what only repeats.
  bool has_read_much() const;
  std::size_t writers() const { return writers_.size(); }

  void finish();

 private:
  void read_message(Message& message, std::uint64_t line);
  WriterState& traceback_owner(WriterState& state, std::string_view message, std::uint64_t line);
  void note_stamp(const base::Stamp& stamp, const base::Stamp& other, const std::string& host,
                  std::uint64_t line);
  /// True if the message is a progress line.
  bool note_progress(const Message& message, const LineShape& shape, WriterState& printer,
                     std::uint64_t line);
  /// Keeps the run's closing words and its summary.
  void end_run();
  void begin_event(const Pattern& pattern, Event event, const Message& message, WriterState& state);
  void continue_event(WriterState& state, std::string_view message, std::uint64_t line);
  void end_event(WriterState& state);
  void keep(const Pattern& pattern, Event event);
  void restart_at(std::uint64_t line);
  void need(std::uint64_t line, std::uint64_t own_lines);

  const Matcher& matcher_;
  Findings& findings_;
  const scan::Peeler& peeler_;
  RepeatCollapser events_;
  RestartDetector restarts_;
  RunRecorder run_;
  bool run_is_tentative_ = false;
  WriterTable writers_;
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
  scan::FormMemory forms_;
};

}  // namespace gpuforensics::extract
