#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scan/line.hpp"

// The notation in which rule files write a prefix, such as "[rank{rank}]:". gpuforensics-rules(5) describes
// it. It is not a regular expression because a line's prefixes are tried far too often for those, and because
// "{time}" stands for every spelling of a date.
namespace gpuforensics::scan {

/// What can stand in braces. `prefix` and `message` are only for conditions.
enum class Field : std::uint8_t {
  time,
  zoned_time,
  epoch,
  uptime,
  uptime_us,
  month,
  day,
  month_day,
  clock,
  host,
  label,
  source,
  rank,
  local_rank,
  task,
  pid,
  cuda_device,
  level,
  labels,
  number,
  letters,
  word,
  path,
  text,
  prefix,
  message,
};

/// In the order of Field.
const std::vector<std::string>& field_names();

constexpr bool is_path_character(char c) { return is_host_character(c) || c == '/' || c == '@' || c == '~'; }

using LevelWords = std::vector<std::pair<std::string, LogLevel>>;
LogLevel level_of(const LevelWords& words, std::string_view word);

/// Remembers the date at one position, since many forms look for it there.
class StampCache {
 public:
  std::optional<base::Stamp> take(std::string_view& text);

 private:
  const char* position_ = nullptr;
  std::size_t size_ = 0;
  std::optional<base::Stamp> stamp_;
};

struct FormMatch {
  struct Value {
    Field field;
    std::uint16_t offset;
    std::uint16_t size;
  };
  static constexpr std::size_t most_values = 16;

  std::uint16_t size = 0;
  /// How much of it the form spells out. Of two matches of one size, the more exact one is meant.
  std::uint16_t exactness = 0;
  std::uint16_t count = 0;
  std::array<Value, most_values> values;  // unset past `count`
};

/// Enough of a text to rule out most forms without trying them.
struct TextStart {
  /// `text` is not empty.
  TextStart(std::string_view text, StampCache& stamps);

  unsigned char byte = 0;
  /// The first byte after that one which is no letter or digit, or a NUL if there is none.
  unsigned char mark = 0;
  /// It starts with a date and a time, or with a square bracket and those.
  bool has_time = false;
};

class PrefixForm {
 public:
  /// Throws at `place` if the notation is wrong.
  PrefixForm(std::string_view notation, const std::string& place);

  /// Whether `text` starts with this form.
  bool match(std::string_view text, const LevelWords& levels, StampCache& stamps, FormMatch& found) const;
  bool can_start_with(char c) const { return first_bytes_[static_cast<unsigned char>(c)]; }
  /// See TextStart.
  bool can_have_first_mark(char c, bool has_time) const {
    return (has_time && can_start_with_time_) || first_marks_[static_cast<unsigned char>(c)];
  }

 private:
  enum class Action : std::uint8_t { literal, blanks, boundary, field, branch, jump };
  struct Instruction {
    Action action = Action::literal;
    Field field = Field::text;
    std::size_t target = 0;  // of a jump, or of a branch's other alternative
    std::string literal;
  };
  struct Attempt;
  /// What a form has matched before one of its steps.
  enum class Lead : std::uint8_t { nothing, bracket, other };

  void compile(std::string_view& notation, int depth, const std::string& place);
  void compile_braces(std::string_view& notation, int depth, const std::string& place);
  void add_first_bytes(std::size_t at, const std::string& place);
  void add_first_marks(std::size_t at, Lead lead);
  bool run(std::size_t at, std::string_view rest, Attempt& attempt) const;
  bool run_free_text(std::size_t at, std::string_view rest, Attempt& attempt) const;

  std::vector<Instruction> program_;
  std::bitset<256> first_bytes_;
  /// Without those of a time at its start.
  std::bitset<256> first_marks_;
  bool can_start_with_time_ = false;
};

}  // namespace gpuforensics::scan
