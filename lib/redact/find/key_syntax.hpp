#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

// How keys and their values are written in shell, command lines, Python, JSON, YAML, INI, XML, URLs and
// frameworks' argument tables, any of which may be escaped inside another. Each `take_` function consumes
// from the front of its text.
namespace gpuforensics::redact {

/// What stands between a key and its value, which says where an unquoted value ends.
enum class KeySeparator {
  assignment,  // key=value and key: value
  encoded,     // key%3Dvalue
  element,     // <key>value<
  flag,        // --key value
  space,       // key value, which may be prose
};

struct SettingKey {
  std::size_t begin = 0;
  std::size_t end = 0;
  KeySeparator joint = KeySeparator::assignment;
  bool is_spaced = false;  // key = value
};

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }

/// A shell's line continuation, from `rest`, which is the end of `text`. Where its line has a prefix, the
/// command goes on behind the next prefix of the same writer's.
bool take_continuation(std::string_view text, std::string_view& rest);

/// Blanks, colour codes and a shell's line continuation, from `rest`, which is the end of `text`.
bool take_padding(std::string_view text, std::string_view& rest);

void take_white_space(std::string_view& text);

/// A quotation mark at any depth of escaping. Empty if there is none.
std::string_view take_quote(std::string_view& text);

/// Takes what joins `key` to a value. Empty if no value follows.
std::optional<KeySeparator> take_joint(std::string_view text, SettingKey& key, std::string_view& rest);

/// Up to the matching quotation mark, or to the end of a line that was cut short.
std::string_view take_quoted(std::string_view& text, std::string_view quote);

/// Passwords hold any punctuation, so a mark ends a bare value only where the syntax around it says so.
std::string_view take_bare(std::string_view& text, KeySeparator joint, bool is_alone_on_line);

/// Whether `text` starts with another key and its joint.
bool starts_with_key(std::string_view text);

}  // namespace gpuforensics::redact
