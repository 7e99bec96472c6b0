#include "extract/log/matched_event.hpp"

#include "base/collections.hpp"
#include "base/text.hpp"
#include "extract/log/capture.hpp"
#include "extract/log/traceback.hpp"

namespace gpuforensics::extract {

Event event_of(const PatternMatch& match, const scan::Line& source, const Place& writer,
               const std::string& file, std::uint64_t line) {
  // Of a message that no rule knows, the verdict quotes about two lines, and about one tells it from others.
  constexpr std::size_t longest_words = 200;
  constexpr std::size_t longest_shape = 100;
  const Pattern& pattern = *match.pattern;
  Event event{.kind = pattern.kind.id,
              .citation = cite(file, line, source.text, match.captured.whole),
              .stamp = source.stamp,
              .stamp_text = std::string(source.stamp_text)};
  if (pattern.speaker == Pattern::Speaker::process) event.place = writer;
  if (pattern.speaker == Pattern::Speaker::launcher) event.place = {.host = writer.host, .task = writer.task};
  apply_captures(match.captured, event);
  if (pattern.kind.role >= Role::symptom && names_exception(source.message))
    event.fields.set("raised", "bare");
  if (pattern.whole_line || (pattern.mark == Pattern::Mark::closing && pattern.kind.role != Role::fact)) {
    event.fields.set("words", base::printable(base::shorten(base::trim(source.message), longest_words)));
    // Lines that differ only in their numbers are the same line.
    std::string shape(base::trim(source.message).substr(0, longest_shape));
    std::erase_if(shape, base::is_digit);
    event.fields.set("shape", base::printable(shape));
  }
  return event;
}

OpenEvent::OpenEvent(const Pattern& of, Event begun)
    : pattern(of), event(std::move(begun)), last_line(event.citation.line), found(of.followed_by.size()) {}

bool OpenEvent::read(std::string_view message, std::uint64_t line, std::size_t writers) {
  if (line > event.citation.line + pattern.within_lines * writers) return false;
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto captured = found[i] ? std::nullopt : pattern.followed_by[i].capture(message);
    if (!captured) continue;
    apply_captures(*captured, event);
    if (line != last_line) event.support.push_back(cite(event.citation.file, line, message));
    found[i] = true;
    last_line = line;
  }
  return base::has(found, false);
}

}  // namespace gpuforensics::extract
