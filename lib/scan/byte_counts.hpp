#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

// Passes over every byte of a log, in vector instructions.
namespace gpuforensics::scan {

struct ByteCounts {
  std::uint64_t line_feeds = 0;
  /// It holds a NUL or an ESC, so `strip_controls` has work to do.
  bool has_controls = false;
};

ByteCounts count_bytes(std::string_view text);

std::uint64_t count_line_feeds(std::string_view text);

/// The offset just past the last `mark` in `text`, or 0. std::string_view::rfind goes byte by byte.
inline std::size_t start_after_last(std::string_view text, char mark) {
  const auto* last =
      static_cast<const char*>(text.empty() ? nullptr : memrchr(text.data(), mark, text.size()));
  return last == nullptr ? 0 : static_cast<std::size_t>(last - text.data()) + 1;
}

/// The start of the line that holds the byte at `offset`.
inline std::size_t start_of_line(std::string_view text, std::size_t offset) {
  return start_after_last(text.substr(0, offset), '\n');
}

}  // namespace gpuforensics::scan
