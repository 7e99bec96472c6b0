#include "scan/exports/wrapped_lines.hpp"

#include <algorithm>
#include <set>
#include <string>

#include "base/collections.hpp"
#include "base/cursor.hpp"
#include "scan/exports/record_syntax.hpp"
#include "scan/prefixes/known_prefix.hpp"

namespace gpuforensics::scan {
namespace {

constexpr std::size_t narrowest_terminal = 60;
constexpr std::size_t widest_terminal = 320;
constexpr std::array<std::size_t, 7> usual_widths{72, 80, 100, 120, 132, 160, 200};

/// The first few characters of a line, without blanks and words that have a digit. Lines that a program
/// repeats share them.
std::string outline_of_start(std::string_view line, std::size_t size) {
  std::string outline;
  while (!line.empty() && outline.size() < size) {
    const std::string_view word = base::take_while(line, base::is_alnum);
    if (std::none_of(word.begin(), word.end(), base::is_digit)) outline += word;
    if (!line.empty() && line.front() != ' ') outline += line.front();
    line.remove_prefix(std::min<std::size_t>(line.size(), 1));
  }
  return outline.substr(0, size);
}

bool starts_with_date(std::string_view line) {
  base::take_while(line, [](char c) { return c == ' ' || c == '['; });
  return base::take_stamp(line).has_value();
}

bool starts_with_exception(std::string_view line) {
  const std::string_view name = base::take_while(line, is_host_character);
  const std::string_view last_part = name.substr(name.rfind('.') + 1);
  return line.starts_with(": ") && !last_part.empty() && base::is_upper(last_part.front()) &&
         base::ends_with_any(last_part, {"Error", "Exception"}) && last_part != "Error";
}

bool is_full(const LineWidth& width, std::string_view line, std::string_view next) {
  if (line.size() + 1 < width.columns && !width.cuts_at_spaces) return false;
  const std::size_t columns = width.of(line);
  if (columns == width.columns || (width.drops_last_space && columns + 1 == width.columns)) return true;
  return width.cuts_at_spaces && line.ends_with(' ') &&
         columns + width.of(next.substr(0, next.find(' '))) >= width.columns;
}

/// It has a border, in ASCII or in box-drawing characters, at both ends.
bool is_table_row(std::string_view line) {
  const auto is_border = [](char c) { return (c & 0x80) != 0 || base::contains("|+=-*#", {&c, 1}); };
  return is_border(line.front()) && is_border(line.back());
}

struct Cuts {
  /// How the lines that seem to go on begin, and those that reach the width but plainly do not go on.
  std::set<std::string> going_on;
  std::set<std::string> ending;
  std::size_t within_words = 0;
  std::size_t at_spaces = 0;
  bool keeps_last_space = false;
  /// Two pieces are plainly one: the second closes a bracket of the first, or a rule matches only both
  /// together.
  bool splits_message = false;
};

std::ptrdiff_t unclosed_brackets(std::string_view text) {
  const auto count = [text](char c) { return std::count(text.begin(), text.end(), c); };
  return count('(') + count('[') - count(')') - count(']');
}

bool splits_message(const RuleFinder& find_rule, std::string_view last, std::string_view next) {
  if (const std::ptrdiff_t open = unclosed_brackets(last); open > 0 && unclosed_brackets(next) == -open)
    return true;
  const auto is_known = [&](std::string_view line) {
    return find_rule(unwrap(line).message) != std::string_view::npos;
  };
  return find_rule && !is_known(last) && !is_known(next) && is_known(std::string(last).append(next));
}

Cuts find_cuts(const LogFormats& formats, const LineWidth& width, std::string_view text,
               const RuleFinder& find_rule) {
  constexpr std::size_t telling_start = 40;
  constexpr std::size_t most_tried_lines = 24;
  std::size_t lines_at_width = 0;
  Cuts cuts;
  std::string_view first = take_line(text);
  for (std::string_view last = first; !text.empty();) {
    const std::string_view next = take_line(text);
    const bool is_at_width = last.size() >= width.columns && width.of(last) == width.columns;
    // In wrapped text, hardly any line that reaches the width ends there.
    if (is_at_width && cuts.going_on.empty() && ++lines_at_width > most_tried_lines) break;
    const bool goes_on = continues_line(formats, width, first, last, next);
    if (goes_on || is_at_width)
      (goes_on ? cuts.going_on : cuts.ending).insert(outline_of_start(last, telling_start));
    if (goes_on) {
      cuts.within_words += last.back() != ' ' && base::is_alnum(last.back()) &&
                           base::is_alnum(next.front()) &&
                           (!base::is_upper(next.front()) || base::is_upper(last.back()));
      cuts.at_spaces += width.of(last) < width.columns ? 1 : 0;
      if (cuts.going_on.size() < 3 && last.data() == first.data() && width.of(last) == width.columns)
        cuts.splits_message |= splits_message(find_rule, last, next);
      cuts.keeps_last_space |= last.back() == ' ';
    }
    if (!goes_on) first = next;
    last = next;
  }
  return cuts;
}

/// Unlike lines that all end at the longest one's length are no accident, unless they were padded to it.
bool shows_wrapping(const Cuts& cuts, const LineWidth& width) {
  const std::size_t fewest = cuts.splits_message ? 1 : base::has(usual_widths, width.columns) ? 2 : 3;
  const std::size_t count = cuts.going_on.size();
  // About half of all cuts in a log fall between two letters or digits.
  const bool are_blind = cuts.within_words * 5 >= count || cuts.at_spaces * 2 > count;
  return count >= fewest && count > cuts.ending.size() && (are_blind || cuts.splits_message);
}

}  // namespace

std::size_t LineWidth::of(std::string_view line) const {
  if (counts_bytes) return line.size();
  return static_cast<std::size_t>(
      std::count_if(line.begin(), line.end(), [](char c) { return (c & 0xc0) != 0x80; }));
}

bool continues_line(const LogFormats& formats, const LineWidth& width, std::string_view first,
                    std::string_view last, std::string_view next) {
  if (next.empty() || !is_full(width, last, next) ||
      (last.data() == first.data() && is_table_row(last) && is_table_row(next)))
    return false;
  // A line can be just as long as the terminal is wide.
  constexpr std::size_t alike_start = 8;
  return !opens_line(formats, next) && !starts_with_exception(next) &&
         !(starts_with_date(next) && last.back() != ' ' && next.front() != ' ') &&
         outline_of_start(next, alike_start) != outline_of_start(first, alike_start);
}

std::optional<LineWidth> find_wrapping(const LogFormats& formats, std::string_view head,
                                       const RuleFinder& find_rule) {
  LineWidth in_characters;
  LineWidth in_bytes{.counts_bytes = true};
  for (std::string_view rest = head; !rest.empty() && in_characters.columns <= widest_terminal;) {
    const std::string_view line = take_line(rest);
    in_bytes.columns = std::max(in_bytes.columns, line.size());
    if (line.size() > in_characters.columns)
      in_characters.columns = std::max(in_characters.columns, in_characters.of(line));
  }
  if (in_characters.columns < narrowest_terminal || in_characters.columns > widest_terminal)
    return std::nullopt;
  // Where both measures give one width, the lines with wide characters were cut by bytes.
  LineWidth width = in_bytes.columns == in_characters.columns ? in_bytes : in_characters;
  width.cuts_at_spaces = true;
  const Cuts cuts = find_cuts(formats, width, head, find_rule);
  if (!shows_wrapping(cuts, width)) return std::nullopt;
  width.cuts_at_spaces = cuts.at_spaces > cuts.within_words;
  // About one cut in eight falls after a space, so among this many one would show.
  constexpr std::size_t enough_cuts = 24;
  width.drops_last_space = !cuts.keeps_last_space && cuts.going_on.size() >= enough_cuts;
  return width;
}

}  // namespace gpuforensics::scan
