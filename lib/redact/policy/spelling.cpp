#include "redact/policy/spelling.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/collections.hpp"
#include "base/cursor.hpp"
#include "base/web/percent.hpp"
#include "scan/lanes.hpp"

namespace gpuforensics::redact {
namespace {

constexpr std::array<std::pair<char, std::string_view>, 5> xml_entities{
    {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&apos;"}}};

/// The byte that `digits` hex digits at the front of `text` stand for.
std::optional<char> escaped_byte(std::string_view text, std::size_t digits) {
  if (text.size() < digits || !std::all_of(text.begin(), text.begin() + digits, base::is_hex)) return {};
  const auto code = base::parse_hex(text.substr(0, digits));
  return code && *code > 0 && *code < 256 ? std::optional(static_cast<char>(*code)) : std::nullopt;
}

bool follows_numeric_escape(std::string_view before) {
  constexpr std::array<std::pair<std::string_view, std::size_t>, 4> escapes{
      {{"%", 2}, {"%25", 2}, {"\\x", 2}, {"\\u", 4}}};
  return std::any_of(escapes.begin(), escapes.end(), [&](const auto& escape) {
    const std::size_t digits = escape.second;
    if (before.size() <= digits || !before.substr(0, before.size() - digits).ends_with(escape.first))
      return false;
    const auto byte = escaped_byte(before.substr(before.size() - digits), digits);
    return byte && !base::is_alnum(*byte);
  });
}

bool follows_colour_code(std::string_view text, std::size_t at) {
  if (text[at - 1] != 'm' && text[at - 1] != 'K') return false;
  const std::size_t parameters =
      run_begin(text, at - 1, [](char c) { return base::is_digit(c) || c == ';'; });
  return byte_at(text, parameters - 1) == '[';
}

/// Encoders differ in what else they escape: some the slash, and Go's the characters of HTML.
std::string json_escaped(std::string_view value, std::string_view also) {
  std::string out;
  for (const char c : value) {
    if (c == '"' || c == '\\' || (c == '/' && is_one_of(c, also))) {
      out += {'\\', c};
    } else {
      out += is_one_of(c, also) ? fmt::format("\\u{:04x}", static_cast<int>(c)) : std::string(1, c);
    }
  }
  return out;
}

std::string xml_escaped(std::string_view value) {
  std::string out(value);
  for (const auto& [c, entity] : xml_entities) out = base::replace_all(out, std::string(1, c), entity);
  return out;
}

/// Takes one escape from the front of `text`, and returns its byte.
std::optional<char> take_escape(std::string_view& text) {
  const auto taking = [&](std::size_t size, std::optional<char> byte) {
    if (byte) text.remove_prefix(size);
    return byte;
  };
  if (text.starts_with('%')) return taking(3, escaped_byte(text.substr(1), 2));
  if (text.starts_with("\\u")) return taking(6, escaped_byte(text.substr(2), 4));
  if (text.starts_with('\\') && is_one_of(byte_at(text, 1), "\\/\"'")) return taking(2, text[1]);
  for (const auto& [c, entity] : xml_entities) {
    if (base::take(text, entity)) return c;
  }
  return std::nullopt;
}

/// Among the lanes at `bytes`.
bool has_line_break(const char* bytes) {
  const scan::ByteLanes lanes = scan::lanes_at(bytes);
  return scan::any_lane((lanes == '\n') | (lanes == '\r') | (lanes == '\0'));
}

}  // namespace

std::size_t line_begin(std::string_view text, std::size_t at, std::size_t most) {
  const std::size_t least = at - std::min(at, most);
  while (at - least >= scan::lane_count && !has_line_break(text.data() + at - scan::lane_count))
    at -= scan::lane_count;
  return run_begin(
      text, at, [](char c) { return !is_line_break(c); }, at - least);
}

std::size_t line_end(std::string_view text, std::size_t at) {
  while (at + scan::lane_count <= text.size() && !has_line_break(text.data() + at)) at += scan::lane_count;
  return run_end(text, at, [](char c) { return !is_line_break(c); });
}

std::size_t colour_code_size(std::string_view text, std::size_t at) {
  if (byte_at(text, at) != '\x1b' && byte_at(text, at) != '\\') return 0;
  std::string_view rest = text.substr(at);
  if (!base::take(rest, "\x1b[") && !base::take(rest, "\\u001b[") && !base::take(rest, "\\x1b[")) return 0;
  base::take_while(rest, [](char c) { return base::is_digit(c) || c == ';'; });
  return base::take_one_of(rest, "mK") ? text.size() - at - rest.size() : 0;
}

bool starts_word(std::string_view text, std::size_t at) {
  if (!base::is_alnum(byte_at(text, at - 1))) return true;
  if (byte_at(text, at - 2) == '\\' && is_one_of(text[at - 1], "nrt")) return true;
  return follows_colour_code(text, at) || follows_numeric_escape(text.substr(0, at));
}

std::size_t name_begin(std::string_view text, std::size_t end) {
  const std::size_t begin = run_begin(text, end, is_name_char);
  if (!is_one_of(byte_at(text, begin - 1), "\\%[;")) return begin;
  // The longest escape whose tail can be taken for a name is \u003d.
  for (std::size_t at = std::min(begin + 5, end); at > begin; --at) {
    if (base::is_alnum(text[at - 1]) && starts_word(text, at)) return at;
  }
  return begin;
}

std::string unescape(std::string_view text) {
  if (text.find_first_of("%\\&") == std::string_view::npos) return std::string(text);
  std::string out;
  while (!text.empty()) {
    if (const auto byte = take_escape(text)) {
      out += *byte;
    } else {
      out += text.front();
      text.remove_prefix(1);
    }
  }
  return out;
}

std::vector<std::string> escaped_spellings(std::string_view value) {
  std::vector<std::string> spellings{std::string(value)};
  if (std::all_of(value.begin(), value.end(), is_name_char)) return spellings;
  const std::string url = base::percent_encoded(value);
  const std::string json = json_escaped(value, "");
  base::append(spellings, {url, base::percent_encoded(url), base::percent_encoded(value, "/"),
                           base::replace_all(url, "%20", "+"), json, json_escaped(json, ""),
                           json_escaped(value, "/"), json_escaped(value, "<>&"), xml_escaped(value)});
  base::sort_unique(spellings);
  return spellings;
}

std::vector<std::string> base64_spellings(std::string_view value) {
  std::vector<std::string> spellings;
  for (std::size_t skip = 0; skip < 3 && skip < value.size(); ++skip) {
    const std::string_view whole_groups = value.substr(skip, (value.size() - skip) / 3 * 3);
    std::string encoded(whole_groups.size() / 3 * 4 + 1, '\0');
    EVP_EncodeBlock(reinterpret_cast<unsigned char*>(encoded.data()),
                    reinterpret_cast<const unsigned char*>(whole_groups.data()),
                    static_cast<int>(whole_groups.size()));
    encoded.pop_back();
    spellings.push_back(std::move(encoded));
  }
  return spellings;
}

std::optional<std::string> decode_base64(std::string_view text) {
  if (text.empty() || text.size() % 4 != 0 || text.size() > 65536) return std::nullopt;
  std::string bytes(text.size() / 4 * 3, '\0');
  if (EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                      reinterpret_cast<const unsigned char*>(text.data()),
                      static_cast<int>(text.size())) < 0) {
    return std::nullopt;
  }
  bytes.resize(bytes.size() - (text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0));
  return bytes;
}

bool looks_random(std::string_view text) {
  if (text.size() < 12 || text.starts_with("0x")) return false;
  // Generated text changes between digits, capitals and small letters far more often than words do.
  std::size_t changes = 0;
  std::size_t marks = 0;
  for (std::size_t i = 1; i < text.size(); ++i) {
    const char before = text[i - 1];
    const char c = text[i];
    if (!base::is_alnum(c)) ++marks;
    if (!base::is_alnum(before) || !base::is_alnum(c)) continue;
    const bool goes_on = base::is_lower(byte_at(text, i + 1));
    const bool starts_hump = goes_on && base::is_lower(byte_at(text, i + 2));
    if (base::is_digit(before) != base::is_digit(c) ||
        (base::is_lower(before) && base::is_upper(c) && !starts_hump) ||
        (base::is_upper(before) && base::is_lower(c) && !goes_on)) {
      ++changes;
    }
  }
  return changes >= 3 && changes * 7 >= text.size() && marks * 5 <= text.size();
}

std::size_t keep_column(std::string& out, std::size_t written, std::size_t replaced, std::string_view rest) {
  constexpr std::size_t column_gap = 2;
  const std::size_t spaces = run_end(rest, 0, [](char c) { return c == ' '; });
  if (spaces < column_gap) return 0;
  if (written < replaced) out.append(replaced - written, ' ');
  return written > replaced ? std::min(written - replaced, spaces - column_gap) : 0;
}

bool is_exception_name(std::string_view text) {
  return base::ends_with_any(text, {"Error", "Exception", "Warning", "Interrupt"}) &&
         base::is_upper(text.front()) && std::all_of(text.begin(), text.end(), base::is_alnum);
}

std::string hex_digits(std::string_view text) {
  std::string digits;
  for (const char c : text) {
    if (base::is_hex(c)) digits += base::to_lower(c);
  }
  return digits;
}

std::string pour_hex(std::string_view text, std::string_view digits) {
  const bool upper = std::any_of(text.begin(), text.end(), base::is_upper);
  std::string out(text);
  for (auto c = out.rbegin(); c != out.rend() && !digits.empty(); ++c) {
    if (!base::is_hex(*c)) continue;
    *c =
        upper && base::is_lower(digits.back()) ? static_cast<char>(digits.back() - 'a' + 'A') : digits.back();
    digits.remove_suffix(1);
  }
  return out;
}

std::string reverse_hex_bytes(std::string_view digits) {
  std::string reversed;
  for (std::size_t end = digits.size(); end >= 2; end -= 2) reversed += digits.substr(end - 2, 2);
  return reversed;
}

}  // namespace gpuforensics::redact
