#pragma once

#include <vector>

#include "extract/event.hpp"
#include "extract/log/scanned_block.hpp"

// From a pattern's match to its event.
namespace gpuforensics::extract {

/// The event for a match on line `line` of `file`, which `writer` printed.
Event event_of(const PatternMatch& match, const scan::Line& source, const Place& writer,
               const std::string& file, std::uint64_t line);

/// An event that its writer's next lines can still add to, by its pattern's `followed_by`.
struct OpenEvent {
  OpenEvent(const Pattern& of, Event begun);

  /// Takes what `message` adds. False once no later line can add more. Each of `writers` writers may have put
  /// its lines in between.
  bool read(std::string_view message, std::uint64_t line, std::size_t writers);

  const Pattern& pattern;
  Event event;
  /// The last line that added to it.
  std::uint64_t last_line;
  /// Which of the pattern's `followed_by` have matched.
  std::vector<bool> found;
};

}  // namespace gpuforensics::extract
