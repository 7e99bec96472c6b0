#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "extract/event.hpp"

namespace gpuforensics::extract {

/// A progress line.
struct Step {
  std::uint64_t line = 0;
  base::Stamp stamp;
  std::int64_t step = 0;
  std::optional<std::int64_t> total;
  /// What one step took, where the line says so.
  std::optional<double> seconds;
};

/// One writer in a log, told apart from the others by the prefixes of its lines.
struct Voice {
  Place place;
  std::uint64_t first_line = 0;
  Citation last;  // the last line read from it
  base::Stamp last_stamp;
  /// A thinned sample of its progress lines, which always has the first and the last that were read.
  std::vector<Step> steps;
  Citation last_step;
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
};

/// What a log's ordinary lines add up to. Its size does not grow with the log's length.
struct LogSummary {
  std::uint64_t lines = 0;
  /// Its last line has no line feed, so it may have been cut off.
  bool ends_mid_line = false;
  std::vector<Voice> voices;
  /// A thinned sample in file order, which always has the first and the last stamp.
  std::vector<Anchor> anchors;
  std::vector<CollectiveTrace> traces;
  /// Lines at which the job seems to start again. No event or voice reaches across one.
  std::vector<std::uint64_t> restarts;
  /// Lines at which the kernel's uptime falls.
  std::vector<std::uint64_t> boots;
};

}  // namespace gpuforensics::extract
