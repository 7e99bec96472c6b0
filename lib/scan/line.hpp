#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/rank.hpp"
#include "base/stamp.hpp"

namespace gpuforensics::scan {

/// One message, with what its wrappers said. The views point into the text that was unwrapped.
struct Line {
  /// With its wrappers.
  std::string_view text;
  /// Without them, but with its own indentation.
  std::string_view message;

  std::string_view host;
  /// A bare "name: " prefix, as pdsh writes. It may be a host, or just the first word.
  std::string_view label;
  std::optional<base::Rank> rank;
  std::optional<base::LocalRank> local_rank;
  std::optional<base::Task> task;
  std::optional<std::int64_t> pid;
  std::optional<int> cuda_device;

  /// The most informative stamp, and one of another kind if the line has two.
  base::Stamp stamp;
  std::string_view stamp_text;
  base::Stamp other_stamp;

  bool from_kernel = false;
};

/// Peels container, launcher, rank, logger and kernel prefixes, in any nesting.
Line unwrap(std::string_view text);

/// Replaces `messages` with those on one line. There can be several: progress bars redraw after a carriage
/// return, and another process's message can land directly behind an unfinished one.
void split_messages(std::string_view line, std::vector<Line>& messages);

}  // namespace gpuforensics::scan
