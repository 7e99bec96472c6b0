#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuforensics::base {

// ASCII only, so that no result depends on the locale.
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_alpha(char c) { return is_upper(c) || is_lower(c); }
constexpr bool is_alnum(char c) { return is_alpha(c) || is_digit(c); }
constexpr bool is_hex(char c) { return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F'); }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char to_lower(char c) { return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c; }

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
constexpr bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [text](std::string_view part) { return contains(text, part); });
}
constexpr bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [text](std::string_view prefix) { return text.starts_with(prefix); });
}
constexpr bool ends_with_any(std::string_view text, std::initializer_list<std::string_view> endings) {
  return std::any_of(endings.begin(), endings.end(),
                     [text](std::string_view ending) { return text.ends_with(ending); });
}

constexpr std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// Keeps empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);
/// Splits at runs of white space.
std::vector<std::string_view> words(std::string_view text);
/// Splits at line feeds and drops the carriage return before one.
std::vector<std::string_view> lines(std::string_view text);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// Each accepts the whole of `text` or nothing. parse_int reads decimal, or hex after "0x".
std::optional<std::int64_t> parse_int(std::string_view text);
std::optional<std::uint64_t> parse_hex(std::string_view text);
std::optional<double> parse_double(std::string_view text);
/// "100M", "1.5GiB", "4096". Suffixes are powers of 1024.
std::optional<std::uint64_t> parse_size(std::string_view text);

/// "1 rank", "2 ranks". The plural is `noun` + "s" unless given.
std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural = {});
/// "1.5 MiB".
std::string format_size(std::uint64_t bytes);

/// Valid UTF-8 with no control or direction-changing characters: safe for a terminal. What is removed
/// appears as U+FFFD, and a tab or line break as a space.
std::string printable(std::string_view text);
/// At most `bytes` bytes, cut between characters, with an ellipsis where something was cut.
std::string shorten(std::string_view text, std::size_t bytes);
/// One word for a POSIX shell, quoted only where needed.
std::string shell_quote(std::string_view text);

/// A file that a person saved, as UTF-8 with line feeds: converts UTF-16, and drops a BOM and CRs at line
/// ends.
std::string decode_saved_text(std::string_view bytes);
void append_utf8(std::string& out, char32_t code_point);

/// Orders "node2" before "node10".
bool natural_less(std::string_view a, std::string_view b);
/// The choice that `word` is probably a misspelling of.
std::optional<std::string> closest(std::string_view word, const std::vector<std::string>& choices);

}  // namespace gpuforensics::base
