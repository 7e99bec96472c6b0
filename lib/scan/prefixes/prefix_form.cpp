#include "scan/prefixes/prefix_form.hpp"

#include <algorithm>

#include "base/cursor.hpp"
#include "base/error.hpp"

namespace gpuforensics::scan {
namespace {

/// No prefix is longer, and looking no further keeps the cost of a huge line small.
constexpr std::size_t longest_prefix = 1024;
/// Room for a set of labels or a source file's path.
constexpr std::size_t longest_free_text = 400;
constexpr int deepest_braces = 8;

bool is_free_text(Field field) { return field == Field::text || field == Field::labels; }
bool is_letter_or_underscore(char c) { return base::is_alpha(c) || c == '_'; }

bool field_can_start_with(Field field, char c) {
  switch (field) {
    case Field::time:
    case Field::zoned_time:
      return base::is_alnum(c) || (c & 0x80) != 0;
    case Field::host:
    case Field::label:
    case Field::word:
      return is_host_character(c);
    case Field::source:
    case Field::path:
      return is_path_character(c);
    case Field::level:
    case Field::letters:
      return is_letter_or_underscore(c);
    default:
      return is_free_text(field) || base::is_digit(c);
  }
}

/// What it can hold besides letters and digits. Nothing if that is too much to list.
std::optional<std::string_view> marks_in(Field field) {
  switch (field) {
    case Field::time:
    case Field::zoned_time:
    case Field::labels:
    case Field::text:
      return std::nullopt;
    case Field::epoch:
    case Field::uptime:
    case Field::clock:
      return ".,:";
    case Field::host:
    case Field::label:
    case Field::word:
      return "-_.";
    case Field::source:
    case Field::path:
      return "-_./@~";
    case Field::letters:
      return "_";
    default:
      return "";
  }
}

/// Each field but free text takes all that it can, and gives nothing back.
bool take_field(Field field, std::string_view& text, const LevelWords& levels, StampCache& stamps) {
  switch (field) {
    case Field::time:
      return stamps.take(text).has_value();
    case Field::zoned_time:
      return stamps.take(text).value_or(base::Stamp{}).kind == base::Stamp::Kind::wall;
    case Field::epoch:
      return base::take_epoch(text).has_value();
    case Field::uptime:
      return base::take_uptime(text).value_or(base::Stamp{}).resolution == base::Duration(1);
    case Field::clock:
      return base::take_time_of_day(text).has_value();
    case Field::month:
    case Field::day:
      return base::take_number(text, 2, 2).has_value();
    case Field::month_day:
      return base::take_number(text, 3, 4).has_value();
    case Field::rank:
    case Field::local_rank:
    case Field::task:
    case Field::cuda_device:
      return base::take_number(text, 1, 7).has_value();
    case Field::host:
    case Field::label:
    case Field::word:
      return !base::take_while(text, is_host_character).empty();
    case Field::source:
    case Field::path:
      return !base::take_while(text, is_path_character).empty();
    case Field::level:
      return level_of(levels, base::take_while(text, base::is_alpha)) != LogLevel::none;
    case Field::letters:
      return !base::take_while(text, is_letter_or_underscore).empty();
    default:
      return base::take_number(text).has_value();
  }
}

base::Error bad_notation(const std::string& place, std::string cause) {
  return {place, std::move(cause),
          "Write a field as {host}, a choice as {a|b} or {a|}, and the characters { } | as \\{ \\} \\|."};
}

}  // namespace

const std::vector<std::string>& field_names() {
  static const std::vector<std::string> names{
      "time",   "zoned_time", "epoch",   "uptime", "uptime_us",  "month", "day",    "month_day",   "clock",
      "host",   "label",      "source",  "rank",   "local_rank", "task",  "pid",    "cuda_device", "level",
      "labels", "number",     "letters", "word",   "path",       "text",  "prefix", "message"};
  return names;
}

LogLevel level_of(const LevelWords& words, std::string_view word) {
  for (const auto& [spelling, level] : words) {
    if (spelling.size() == word.size() && spelling.front() == word.front() && spelling == word) return level;
  }
  return LogLevel::none;
}

std::optional<base::Stamp> StampCache::take(std::string_view& text) {
  if (position_ != text.data()) {
    position_ = text.data();
    std::string_view rest = text;
    stamp_ = base::take_stamp(rest);
    size_ = text.size() - rest.size();
  }
  text.remove_prefix(std::min(size_, text.size()));
  return stamp_;
}

struct PrefixForm::Attempt {
  const char* start;
  const LevelWords& levels;
  StampCache& stamps;
  FormMatch& found;

  std::uint16_t offset_of(std::string_view rest) const {
    return static_cast<std::uint16_t>(rest.data() - start);
  }
  void note(Field field, std::string_view from, std::string_view to) {
    found.values[found.count++] = {field, offset_of(from),
                                   static_cast<std::uint16_t>(to.data() - from.data())};
  }
};

PrefixForm::PrefixForm(std::string_view notation, const std::string& place) {
  compile(notation, 0, place);
  if (!notation.empty()) throw bad_notation(place, "the form has a } or | outside braces");
  if (!program_.empty() && program_.back().action == Action::blanks &&
      std::none_of(program_.begin(), program_.end(),
                   [this](const Instruction& step) { return step.target == program_.size(); })) {
    program_.back().action = Action::boundary;
  }
  const auto fields = std::count_if(program_.begin(), program_.end(),
                                    [](const Instruction& step) { return step.action == Action::field; });
  if (static_cast<std::size_t>(fields) > FormMatch::most_values) {
    throw base::Error(place, "the form has more than " + base::counted(FormMatch::most_values, "field"),
                      "Split it into two prefixes.");
  }
  add_first_bytes(0, place);
  add_first_marks(0, Lead::nothing);
}

void PrefixForm::compile(std::string_view& notation, int depth, const std::string& place) {
  bool in_literal = false;
  while (!notation.empty() && notation.front() != '}' && notation.front() != '|') {
    if (base::take(notation, "{")) {
      compile_braces(notation, depth + 1, place);
      in_literal = false;
    } else if (!base::take_while(notation, [](char c) { return c == ' '; }).empty()) {
      program_.push_back({.action = Action::blanks});
      in_literal = false;
    } else {
      if (notation.size() > 1) base::take(notation, "\\");
      if (!std::exchange(in_literal, true)) program_.emplace_back();
      program_.back().literal += notation.front();
      notation.remove_prefix(1);
    }
  }
}

void PrefixForm::compile_braces(std::string_view& notation, int depth, const std::string& place) {
  if (depth > deepest_braces) throw bad_notation(place, "the form's braces nest too deeply");
  std::string_view after_name = notation;
  const std::string name(base::take_while(after_name, is_letter_or_underscore));
  if (base::take(after_name, "}")) {
    const auto& names = field_names();
    const auto field = static_cast<Field>(std::find(names.begin(), names.end(), name) - names.begin());
    if (field > Field::text) {
      const auto guess = base::closest(name, names);
      throw base::Error(place, "there is no field {" + name + "}",
                        guess ? "Did you mean {" + *guess + "}?" : "gpuforensics-rules(5) lists the fields.");
    }
    program_.push_back({.action = Action::field, .field = field});
    notation = after_name;
    return;
  }
  std::vector<std::size_t> jumps;
  for (;;) {
    const std::size_t branch = program_.size();
    program_.push_back({.action = Action::branch});
    compile(notation, depth, place);
    if (!base::take(notation, "|")) {
      program_[branch] = {.action = Action::jump, .target = branch + 1};
      break;
    }
    jumps.push_back(program_.size());
    program_.push_back({.action = Action::jump});
    program_[branch].target = program_.size();
  }
  if (!base::take(notation, "}")) throw bad_notation(place, "a { in the form is not closed");
  if (jumps.empty()) throw bad_notation(place, "braces in the form hold neither a field nor a choice");
  for (const std::size_t jump : jumps) program_[jump].target = program_.size();
}

void PrefixForm::add_first_bytes(std::size_t at, const std::string& place) {
  if (at == program_.size() || program_[at].action == Action::boundary)
    throw base::Error(place, "the form can match nothing at all", "Give it a part that is not optional.");
  const Instruction& step = program_[at];
  if (step.action == Action::literal) first_bytes_.set(static_cast<unsigned char>(step.literal.front()));
  if (step.action == Action::blanks) first_bytes_.set(' ').set('\t');
  if (step.action == Action::branch) add_first_bytes(at + 1, place);
  if (step.action == Action::branch || step.action == Action::jump) add_first_bytes(step.target, place);
  for (std::size_t byte = 0; step.action == Action::field && byte < first_bytes_.size(); ++byte) {
    if (field_can_start_with(step.field, static_cast<char>(byte))) first_bytes_.set(byte);
  }
}

void PrefixForm::add_first_marks(std::size_t at, Lead lead) {
  for (; at < program_.size(); ++at) {
    const Instruction& step = program_[at];
    if (step.action == Action::branch) {
      add_first_marks(step.target, lead);
    } else if (step.action == Action::jump) {
      at = step.target - 1;
    } else if (step.action == Action::literal) {
      const std::string_view rest = std::string_view(step.literal).substr(lead == Lead::nothing ? 1 : 0);
      lead = lead == Lead::nothing && step.literal == "[" ? Lead::bracket : Lead::other;
      const auto mark = std::find_if_not(rest.begin(), rest.end(), base::is_alnum);
      if (mark == rest.end()) continue;
      first_marks_.set(static_cast<unsigned char>(*mark));
      return;
    } else if (step.action == Action::blanks && lead != Lead::nothing) {
      first_marks_.set(' ').set('\t');
      return;
    } else if (step.action == Action::field && step.field <= Field::zoned_time && lead != Lead::other) {
      can_start_with_time_ = true;
      return;
    } else if (const auto marks = step.action == Action::field ? marks_in(step.field) : std::nullopt) {
      for (const char mark : *marks) first_marks_.set(static_cast<unsigned char>(mark));
      lead = Lead::other;
    } else {
      break;
    }
  }
  first_marks_.set();
}

TextStart::TextStart(std::string_view text, StampCache& stamps)
    : byte(static_cast<unsigned char>(text.front())) {
  text = text.substr(0, longest_prefix);
  std::string_view rest = text.substr(1);
  base::take_while(rest, base::is_alnum);
  mark = rest.empty() ? 0 : static_cast<unsigned char>(rest.front());
  base::take(text, "[");
  has_time =
      !text.empty() && field_can_start_with(Field::time, text.front()) && stamps.take(text).has_value();
}

bool PrefixForm::match(std::string_view text, const LevelWords& levels, StampCache& stamps,
                       FormMatch& found) const {
  found.count = 0;
  found.exactness = 0;
  Attempt attempt{text.data(), levels, stamps, found};
  return run(0, text.substr(0, longest_prefix), attempt);
}

bool PrefixForm::run(std::size_t at, std::string_view rest, Attempt& attempt) const {
  FormMatch& found = attempt.found;
  while (at < program_.size()) {
    const Instruction& step = program_[at++];
    const std::string_view before = rest;
    switch (step.action) {
      case Action::literal:
        if (rest.empty() || rest.front() != step.literal.front() || !base::take(rest, step.literal))
          return false;
        found.exactness = static_cast<std::uint16_t>(found.exactness + step.literal.size());
        break;
      case Action::blanks:
        if (base::take_spaces(rest) == 0) return false;
        break;
      case Action::boundary:
        if (!rest.empty() && !base::is_space(rest.front())) return false;
        break;
      case Action::field:
        if (is_free_text(step.field)) return run_free_text(at - 1, rest, attempt);
        if (!take_field(step.field, rest, attempt.levels, attempt.stamps)) return false;
        if (step.field == Field::zoned_time || step.field == Field::task) ++found.exactness;
        attempt.note(step.field, before, rest);
        break;
      case Action::branch: {
        const std::pair saved(found.count, found.exactness);
        if (run(at, rest, attempt)) return true;
        std::tie(found.count, found.exactness) = saved;
        at = step.target;
        break;
      }
      case Action::jump:
        at = step.target;
        break;
    }
  }
  found.size = attempt.offset_of(rest);
  return true;
}

/// Free text is as short as the rest of the form allows.
bool PrefixForm::run_free_text(std::size_t at, std::string_view rest, Attempt& attempt) const {
  const std::pair saved(attempt.found.count, attempt.found.exactness);
  const bool before_literal = at + 1 < program_.size() && program_[at + 1].action == Action::literal;
  for (std::size_t size = 0;; ++size) {
    if (before_literal) size = rest.find(program_[at + 1].literal.front(), size);
    if (size > std::min(rest.size(), longest_free_text)) return false;
    attempt.note(program_[at].field, rest, rest.substr(size));
    if (run(at + 1, rest.substr(size), attempt)) return true;
    std::tie(attempt.found.count, attempt.found.exactness) = saved;
  }
}

}  // namespace gpuforensics::scan
