#pragma once

#include <cstdint>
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

}  // namespace gpuforensics::scan
