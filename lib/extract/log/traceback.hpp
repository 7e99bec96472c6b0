#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "extract/event.hpp"

namespace gpuforensics::extract {

constexpr std::string_view traceback_header = "Traceback (most recent call last)";

/// Whether a message starts as the last line of a traceback does: "KeyError: 'lr'".
bool names_exception(std::string_view message);

/// Whether a message could be a traceback's frame, or the line that names its exception.
bool is_frame_or_exception(std::string_view message);

/// Follows one writer's Python tracebacks, line by line.
///
/// Exceptions that Python links ("During handling…", a worker's "Original Traceback"), and the later
/// lines of a message, share a `chain`: they are one failure, told several ways.
class Traceback {
 public:
  enum class Part {
    outside,
    quoted,     // a frame or its source line, which may mention errors that never happened
    exception,  // the line that names the exception
    message,    // shortly after it
  };

  Part read(std::string_view message, std::uint64_t line, bool is_stamped);

  /// Makes a traceback that starts within two lines part of `event`'s chain, and about its place.
  void introduce(const Event& event, std::uint64_t line);

  /// Adds chain, exception, message, stack and raised to the fields of an event on the line just read.
  void describe(Part part, Event& event) const;

  bool is_open() const { return open_ > 0; }
  /// Whether lines up to `line` can still belong to it.
  bool is_recent(std::uint64_t line) const;
  /// Whose it is, where that is not its writer.
  const std::optional<Place>& subject() const { return subject_; }

 private:
  void open(std::string_view message, std::uint64_t line);
  bool read_frame(std::string_view text);
  bool read_exception(std::string_view text);

  int open_ = 0;  // several, where ranks without prefixes interleave
  std::uint64_t chain_ = 0;
  std::uint64_t last_line_ = 0;
  std::uint64_t linked_until_ = 0;
  int lines_outside_ = 0;
  bool after_frame_ = false;
  /// A line with a stamp is a logger's own record, and ends the message of an exception that had none.
  bool exception_is_stamped_ = false;
  bool message_has_ended_ = false;
  std::size_t frame_indent_ = 0;
  std::uint64_t ignored_until_ = 0;
  bool ignored_ = false;
  /// Where the exception was last seen, by the outermost frame: "uncaught", "caught" or "aside".
  std::string_view raised_;
  std::deque<std::string> frames_;
  std::string exception_;
  std::string message_;
  std::optional<Place> subject_;
};

}  // namespace gpuforensics::extract
