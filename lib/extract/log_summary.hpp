#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "extract/event.hpp"

namespace gpuforensics::extract {

/// A progress line.
struct ProgressPoint {
  std::uint64_t line = 0;
  base::Stamp stamp;
  std::int64_t step = 0;
  std::optional<std::int64_t> total;
  /// What one step took, where the line says so.
  std::optional<double> seconds;
};

/// The last things that a writer did, from which it shows whether it outlived an error.
struct Activity {
  /// One more than the progress lines that it takes to outlive an error.
  static constexpr std::size_t progress_kept = 4;
  /// More than the lines that a launcher, an experiment tracker and a scheduler together print when a job
  /// ends.
  static constexpr std::size_t lines_kept = 64;
  static constexpr std::size_t odd_lines_kept = 2;
  /// A dying process flushes its buffered output last. One buffer of 8 KiB holds fewer lines than this.
  static constexpr std::uint64_t buffered_lines = 250;

  /// The numbers of its last progress lines, and of its last lines that show no trouble.
  std::vector<std::uint64_t> progress;
  std::vector<std::uint64_t> lines;
  /// Of the last progress line, and the last stamp of any of `lines`.
  base::Stamp progress_stamp;
  base::Stamp line_stamp;
  /// The first lines after its last progress that are unlike those between its steps.
  std::vector<Citation> odd_lines;
};

/// How the lines of one run in one log end.
struct RunSummary {
  Activity activity;  // of all its writers
  Citation last_progress;
  /// Its outermost counter reached its total.
  bool has_finished = false;
  /// Its very last lines are progress, with work left to do.
  bool is_going = false;
  /// It printed several measurements in a row, as a benchmark does.
  bool has_results = false;
  /// Only its progress, after a failure, sets it apart from the run before. It may be that run's buffered
  /// output.
  bool is_tentative = false;
};

/// One writer in a log, told apart from the others by the prefixes of its lines.
struct WriterSummary {
  Place place;
  std::uint64_t first_line = 0;
  Citation last;  // the last line read from it
  base::Stamp last_stamp;
  /// An evenly spread sample of its progress lines, which always has the first and the last that were read.
  std::vector<ProgressPoint> steps;
  Citation last_step;
  Activity activity;
};

/// A line whose time is known, and its time on a second clock where it carries two.
struct Anchor {
  std::uint64_t line = 0;
  base::Stamp stamp;
  base::Stamp other;
  std::string host;
};

/// How many collectives one process has put on one NCCL communicator, from NCCL_DEBUG_SUBSYS=COLL lines.
struct CollectiveTrace {
  Place place;
  std::string comm;
  std::uint64_t count = 0;
  Citation last;

  /// Sends and receives are counted apart, under the name of the operation in place of a communicator.
  bool is_transfer() const { return comm == "Send" || comm == "Recv"; }
};

/// What a log's ordinary lines add up to. Its size does not grow with the log's length.
struct LogSummary {
  std::uint64_t lines = 0;
  /// Its last line has no line feed, so it may have been cut off.
  bool ends_mid_line = false;
  std::vector<WriterSummary> writers;
  /// An evenly spread sample in file order, which always has the first and the last stamp.
  std::vector<Anchor> anchors;
  std::vector<CollectiveTrace> traces;
  /// Lines at which the job seems to start again. No event and no writer's summary reaches across one.
  std::vector<std::uint64_t> restarts;
  /// Lines at which the kernel's uptime falls.
  std::vector<std::uint64_t> boots;
  /// One more than `restarts`, unless the file was not read as a log.
  std::vector<RunSummary> runs;

  /// The position among `runs` of the one that holds `line`.
  std::size_t run_at(std::uint64_t line) const {
    return static_cast<std::size_t>(std::upper_bound(restarts.begin(), restarts.end(), line) -
                                    restarts.begin());
  }
};

}  // namespace gpuforensics::extract
