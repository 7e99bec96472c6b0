#pragma once

#include <optional>
#include <vector>

#include "extract/catalogue.hpp"
#include "extract/log/progress.hpp"
#include "extract/log_summary.hpp"
#include "scan/line.hpp"

namespace gpuforensics::extract {

/// Finishes the lines that a RunRecorder has kept for a writer. Most are dropped again before that.
void make_printable(Activity& activity);

/// Follows one run's lines that show no trouble, and keeps what tells how the run ended: its last progress,
/// what it printed after that, and its closing words.
class RunRecorder {
 public:
  /// `is_declared` says that a rule knows the line as progress.
  Advance find_progress(const LineShape& shape, std::size_t writer, std::uint64_t line, bool is_declared) {
    return progress_.read(shape, writer, line, is_declared);
  }

  void note_progress(const scan::Line& source, std::uint64_t line, Activity& writer);
  /// A line that is no progress, no trouble and no part of a traceback.
  void note_other(const scan::Line& source, const LineShape& shape, std::uint64_t line, Activity& writer);

  /// Keeps an event of a kind that `marks: closing`, until progress or too many other lines follow it.
  void hold(const Pattern& pattern, Event event, const LineShape& shape);

  struct Held {
    const Pattern* pattern = nullptr;
    Event event;
    std::uint64_t lines_left = 0;
  };
  std::vector<Held> take_held() { return std::move(held_); }
  RunSummary finish();

 private:
  ProgressTracker progress_;
  RunSummary summary_;
  std::vector<Held> held_;
  /// Since the last progress: lines unlike those between the steps, all lines, and whether any was a closing,
  /// or the loading or building that comes before more work.
  std::uint64_t strange_lines_ = 0;
  std::uint64_t lines_since_progress_ = 0;
  bool has_closed_ = false;
  bool prepares_more_ = false;
  std::uint64_t measured_lines_ = 0;  // in a row
};

}  // namespace gpuforensics::extract
