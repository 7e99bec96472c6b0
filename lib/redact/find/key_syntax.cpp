#include "redact/find/key_syntax.hpp"

#include <algorithm>

#include "base/cursor.hpp"
#include "base/regex.hpp"
#include "redact/policy/spelling.hpp"
#include "scan/line.hpp"

namespace gpuforensics::redact {
namespace {

/// From a name to the value beside it: "name": "KEY", "value": …, or <name>KEY</name><value>….
std::optional<KeySeparator> take_value_label(std::string_view& text) {
  std::string_view rest = text;
  take_quote(rest);
  if (!base::take(rest, "</name>") && !base::take(rest, "</key>")) base::take(rest, ",");
  take_white_space(rest);
  std::optional<KeySeparator> joint;
  if (base::take(rest, "<value>") || base::take(rest, "<string>")) {
    joint = KeySeparator::element;
  } else if (take_quote(rest); base::take(rest, "value") || base::take(rest, "Value")) {
    take_quote(rest);
    base::take_spaces(rest);
    if (base::take_one_of(rest, ":=")) joint = KeySeparator::assignment;
  }
  if (joint) text = rest;
  return joint;
}

/// The line that `text` starts with, as far as a launcher's or logger's prefix can go.
scan::Line first_line_of(std::string_view text) {
  return scan::unwrap(text.substr(0, line_end(text.substr(0, 256), 0)));
}

}  // namespace

bool take_continuation(std::string_view text, std::string_view& rest) {
  const auto at = static_cast<std::size_t>(rest.data() - text.data());
  if (!base::take(rest, "\\\n") && !base::take(rest, "\\\r\n")) return false;
  const scan::Line own = first_line_of(text.substr(line_begin(text, at, at)));
  if (own.message.data() == own.text.data()) return true;
  constexpr int most_lines_between = 64;
  std::string_view next = rest;
  for (int skipped = 0; skipped < most_lines_between && !next.empty(); ++skipped) {
    const scan::Line line = first_line_of(next);
    if (line.task == own.task && line.rank == own.rank && line.local_rank == own.local_rank &&
        line.pid == own.pid && line.label == own.label) {
      rest = next;
      break;
    }
    next.remove_prefix(std::min(next.find('\n'), next.size() - 1) + 1);
  }
  if (!rest.empty())
    rest.remove_prefix(static_cast<std::size_t>(first_line_of(rest).message.data() - rest.data()));
  return true;
}

bool take_padding(std::string_view text, std::string_view& rest) {
  const std::size_t before = rest.size();
  do {
    base::take_spaces(rest);
    rest.remove_prefix(colour_code_size(rest, 0));
  } while (is_blank(byte_at(rest, 0)) || colour_code_size(rest, 0) > 0 || take_continuation(text, rest) ||
           base::take(rest, "\\t"));
  return rest.size() < before;
}

std::string_view take_quote(std::string_view& text) {
  if (!is_one_of(byte_at(text, 0), "\"'`\\&%")) return text.substr(0, 0);
  const std::size_t slashes = run_end(text, 0, [](char c) { return c == '\\'; });
  std::size_t size = is_one_of(byte_at(text, slashes), "\"'`") ? slashes + 1 : 0;
  for (const std::string_view mark :
       {"&quot;", "&#34;", "%22", "%27", "\\u0022", "\\u0027", R"(""")", "'''"}) {
    if (text.front() == mark.front() && text.starts_with(mark)) size = mark.size();
  }
  const std::string_view quote = text.substr(0, size);
  text.remove_prefix(size);
  return quote;
}

void take_white_space(std::string_view& text) {
  while (!base::take_while(text, base::is_space).empty() || base::take(text, "\\n")) {
  }
}

std::optional<KeySeparator> take_joint(std::string_view text, SettingKey& key, std::string_view& rest) {
  if (const auto joint = take_value_label(rest)) return joint;
  const bool is_flag = text[key.begin] == '-';
  static const base::Regex attributes(R"(^(?: +[\w:-]+="[^"]*")*>)");
  const std::size_t tag = byte_at(text, key.begin - 1) == ':' ? name_begin(text, key.begin - 1) : key.begin;
  if (std::vector<std::string_view> found;
      byte_at(text, tag - 1) == '<' && attributes.find(rest.substr(0, 512), 0, found)) {
    rest.remove_prefix(found[0].size());
    return KeySeparator::element;
  }
  const bool is_quoted = !take_quote(rest).empty();
  if (is_quoted) base::take(rest, "]");
  if (is_quoted && base::take(rest, ">")) return KeySeparator::element;
  key.is_spaced = take_padding(text, rest);
  if (rest.starts_with("==") && base::is_digit(byte_at(rest, 2))) return std::nullopt;  // a package's version
  if (rest.starts_with("::") || rest.starts_with("== ") || rest.starts_with("://")) return std::nullopt;
  if (key.is_spaced && !is_quoted && rest.starts_with(':') && base::is_lower(byte_at(rest, 1))) {
    return std::nullopt;  // dmesg's "user  :notice:"
  }
  // Slurm's AllocNode:Sid=, and a Python annotation.
  if (base::take(rest, ":Sid=") || base::take(rest, ": str =")) return KeySeparator::assignment;
  if (base::take(rest, "-> ")) return KeySeparator::space;
  for (const std::string_view mark : {"%3D", "%3d", "%3A", "%3a", "%253D"}) {
    if (base::take(rest, mark)) return KeySeparator::encoded;
  }
  if (base::take(rest, "=>") || base::take(rest, ":=") || base::take(rest, "\\u003d") ||
      base::take_one_of(rest, "=:")) {
    // In --key= or KEY= followed by a space, the value is empty.
    if (!key.is_spaced && rest.data()[-1] == '=' && !is_quoted && is_blank(byte_at(rest, 0)))
      return std::nullopt;
    return KeySeparator::assignment;
  }
  if (is_quoted && base::take(rest, ",")) {
    take_white_space(rest);
    const bool is_pair = byte_at(text, key.begin - 2) == '(' || byte_at(text, key.begin - 3) == '(';
    return is_flag || is_pair ? KeySeparator::flag : KeySeparator::space;
  }
  if (base::take_while(rest, [](char c) { return c == '.'; }).size() >= 2 || base::take(rest, "| ") ||
      base::take(rest, "\u2502")) {
    return KeySeparator::flag;
  }
  if (std::string_view list = rest; is_flag && is_line_break(byte_at(list, 0))) {  // a YAML list of arguments
    take_white_space(list);
    if (!base::take(list, "- "))
      return base::take(rest, std::string_view("\0", 1)) ? std::optional(KeySeparator::flag) : std::nullopt;
    rest = list;
    return KeySeparator::flag;
  }
  if (!key.is_spaced) return std::nullopt;
  if (!is_flag) base::take(rest, "is ");
  return is_flag ? KeySeparator::flag : KeySeparator::space;
}

std::string_view take_quoted(std::string_view& text, std::string_view quote) {
  std::size_t end = 0;
  while (end < text.size() && !is_line_break(text[end])) {
    const std::size_t slashes = run_end(text, end, [](char c) { return c == '\\'; }) - end;
    if (slashes == 0 && text.substr(end).starts_with(quote)) break;
    if (slashes > 0 && quote.starts_with("\\u") && text.substr(end + slashes - 1).starts_with(quote)) break;
    // At each depth of escaping, a backslash of the value's own is twice as long as the one before a quote.
    if (slashes > 0 && byte_at(text, end + slashes) == quote.back() &&
        slashes % (2 * quote.size()) == quote.size() - 1) {
      end += slashes + 1 - quote.size();
      break;
    }
    end += slashes + (is_line_break(byte_at(text, end + slashes)) ? 0 : 1);
  }
  const std::string_view value = text.substr(0, end);
  text.remove_prefix(value.size());
  base::take(text, quote);
  return value;
}

bool starts_with_key(std::string_view text) {
  if (!base::take(text, "amp;")) take_quote(text);
  if (!base::is_alpha(byte_at(text, 0)) && byte_at(text, 0) != '_') return false;
  base::take_while(text, is_name_char);
  take_quote(text);
  return (text.starts_with('=') && text.size() > 1 && !is_one_of(text[1], "= \n")) ||
         text.starts_with(": ") || text.starts_with("=&");
}

std::string_view take_bare(std::string_view& text, KeySeparator joint, bool is_alone_on_line) {
  std::size_t end = 0;
  for (; end < text.size() && static_cast<unsigned char>(text[end]) > ' '; ++end) {
    const char c = text[end];
    const std::string_view next = text.substr(end + 1);
    if (c == '\\' && is_one_of(byte_at(next, 0), "\\\"nrtux\n")) {
      if (!is_alone_on_line &&
          (!next.starts_with("u00") || next.starts_with("u0026") || next.starts_with("u001b")))
        break;
    }
    if (is_one_of(c, "&;,") && starts_with_key(next)) break;
    if (joint == KeySeparator::encoded &&
        (c == '&' || (c == '%' && (next.starts_with("26") || next.starts_with("2526")))))
      break;
    if (is_alone_on_line) continue;
    if (c == '"' || (c == '<' && next.starts_with('/')) ||
        (is_one_of(c, "'`") && !base::is_alnum(byte_at(next, 0))))
      break;
    if (c == ',' && is_one_of(byte_at(next, 0), "\"'\\{")) break;
  }
  std::string_view value = text.substr(0, end);
  const auto closes_nothing = [&](char open, char close) {
    return value.ends_with(close) &&
           std::count(value.begin(), value.end(), open) < std::count(value.begin(), value.end(), close);
  };
  for (int marks = 0; marks < 8 && !is_alone_on_line && !value.empty(); ++marks) {
    if (!is_one_of(value.back(), ",;.:") && !closes_nothing('(', ')') && !closes_nothing('[', ']') &&
        !closes_nothing('{', '}') && !closes_nothing('<', '>')) {
      break;
    }
    value.remove_suffix(1);
  }
  text.remove_prefix(value.size());
  return value;
}

}  // namespace gpuforensics::redact
