#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/rank.hpp"
#include "base/stamp.hpp"
#include "base/text.hpp"

namespace gpuforensics::scan {

enum class LogLevel : char { none, debug, info, warning, error, fatal };

/// One message, with what its prefixes said. The views point into the text that was unwrapped.
struct Line {
  /// With its prefixes.
  std::string_view text;
  /// Without them, but with its own indentation.
  std::string_view message;
  /// The start of `text` that was added by whatever carried the log: a container runtime, CI, a mail, grep.
  std::string_view carrier;

  std::string_view host;
  /// A bare "name: " prefix, as pdsh writes. It may be a host, or just the first word.
  std::string_view label;
  /// A Compose service, a file's name or "pod/NAME". It tells writers apart, and need not be a host.
  std::string_view source;
  std::optional<base::Rank> rank;
  std::optional<base::LocalRank> local_rank;
  std::optional<base::Task> task;
  std::optional<std::int64_t> pid;
  std::optional<int> cuda_device;

  /// The most informative stamp, and one of another kind if the line has two.
  base::Stamp stamp;
  std::string_view stamp_text;
  base::Stamp other_stamp;

  /// From the innermost prefix that has one.
  LogLevel level = LogLevel::none;
  bool from_kernel = false;
};

// These two know the built-in prefixes alone. A Peeler also knows a site's, and those of one file.

/// Peels container, launcher, rank, logger and kernel prefixes, in any nesting.
Line unwrap(std::string_view text);

/// Replaces `messages` with those on one line. There can be several: progress bars redraw after a carriage
/// return, and another process's message can land directly behind an unfinished one.
void split_messages(std::string_view line, std::vector<Line>& messages);

constexpr bool is_host_character(char c) { return base::is_alnum(c) || c == '-' || c == '_' || c == '.'; }

}  // namespace gpuforensics::scan
