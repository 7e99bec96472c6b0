#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

// The ways in which one value can be written, and where a word begins and ends among them.
namespace gpuforensics::redact {

/// The byte at `at`, or NUL outside the text. `at - 1` is safe at zero.
constexpr char byte_at(std::string_view text, std::size_t at) { return at < text.size() ? text[at] : '\0'; }

[[gnu::always_inline]] constexpr bool is_one_of(char c, std::string_view set) {
  bool is_found = false;
#pragma GCC unroll 8
  for (const char member : set) is_found |= c == member;
  return is_found;
}
constexpr bool is_line_break(char c) { return c == '\n' || c == '\r' || c == '\0'; }
/// What keys and host names are made of. They mix these freely, so a test for each would be mispredicted.
inline constexpr std::array<bool, 256> name_chars = [] {
  std::array<bool, 256> members{};
  for (char c = ' '; c <= 'z'; ++c)
    members.at(static_cast<std::size_t>(c)) = base::is_alnum(c) || is_one_of(c, "_-.");
  return members;
}();
constexpr bool is_name_char(char c) { return name_chars[static_cast<unsigned char>(c)]; }

/// Where the run of bytes that `accepts` begins, looking back from `at` by at most `most`.
template <typename Predicate>
std::size_t run_begin(std::string_view text, std::size_t at, Predicate accepts, std::size_t most = 256) {
  const std::size_t least = at > most ? at - most : 0;
  while (at > least && accepts(text[at - 1])) --at;
  return at;
}

template <typename Predicate>
std::size_t run_end(std::string_view text, std::size_t at, Predicate accepts) {
  while (at < text.size() && accepts(text[at])) ++at;
  return at;
}

std::size_t line_begin(std::string_view text, std::size_t at, std::size_t most = 4096);
std::size_t line_end(std::string_view text, std::size_t at);

/// The size of the colour code that starts at `at`, raw or escaped, or 0.
std::size_t colour_code_size(std::string_view text, std::size_t at);

/// True unless a letter or digit comes before `at`. The end of a colour code, \n, \u003d or %3D is neither.
bool starts_word(std::string_view text, std::size_t at);
/// Where the name that ends at `end` begins, leaving out the tail of such an escape.
std::size_t name_begin(std::string_view text, std::size_t end);

/// Undoes URL, JSON and XML escapes.
std::string unescape(std::string_view text);
/// `value` as it is and as URLs, JSON and XML would write it, without repeats.
std::vector<std::string> escaped_spellings(std::string_view value);
/// The part of `value`'s base64 form that does not depend on its neighbours, at each alignment.
std::vector<std::string> base64_spellings(std::string_view value);
std::optional<std::string> decode_base64(std::string_view text);

/// Long, and as mixed as a generated token is: not a word, a path, a number or an identifier.
bool looks_random(std::string_view text);

/// After `out` has gained `written` bytes in the place of `replaced`, keeps the next column of a table where
/// it was. `rest` is the text that follows. Returns how many of its spaces to leave out.
std::size_t keep_column(std::string& out, std::size_t written, std::size_t replaced, std::string_view rest);

/// "NameError", "torch.OutOfMemoryError" without its module, "UserWarning".
bool is_exception_name(std::string_view text);

/// The hex digits of `text`, in lower case.
std::string hex_digits(std::string_view text);
/// `text` with its hex digits replaced by the last of `digits`, in the case that it uses.
std::string pour_hex(std::string_view text, std::string_view digits);
/// Pairs of hex digits in the opposite order.
std::string reverse_hex_bytes(std::string_view digits);

}  // namespace gpuforensics::redact
