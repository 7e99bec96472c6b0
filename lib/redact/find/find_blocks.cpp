// Private keys and values that span lines, and lines that are not text.
#include <algorithm>

#include "base/cursor.hpp"
#include "redact/find/finder.hpp"
#include "redact/policy/search.hpp"
#include "redact/policy/spelling.hpp"

namespace gpuforensics::redact {
namespace {

/// More than the largest key takes, with a prefix on each line and other ranks' lines between them.
constexpr std::size_t key_reach = 24 * 1024;

/// The next run of base64 at or after `at`, in which a slash may be escaped. It moves `at` past the run.
std::string_view next_base64_run(std::string_view text, std::size_t& at) {
  const auto size_at = [&](std::size_t i) -> std::size_t {
    const std::string_view rest = text.substr(i);
    if (rest.starts_with("\\/")) return 2;
    if (rest.starts_with("%2B") || rest.starts_with("%2F") || rest.starts_with("%3D")) return 3;
    return base::is_alnum(byte_at(rest, 0)) || is_one_of(byte_at(rest, 0), "+/=") ? 1 : 0;
  };
  while (at < text.size() && size_at(at) == 0) {
    const std::size_t escape = text[at] == '\\' && byte_at(text, at + 1) != '\\' ? 2
                               : text[at] == '%'                                 ? 3
                                                                                 : 1;
    at = std::min(text.size(), at + std::max(escape, colour_code_size(text, at)));
  }
  const std::size_t begin = at;
  while (const std::size_t size = size_at(at)) at += size;
  return text.substr(begin, at - begin);
}

bool is_key_material(std::string_view run) {
  const auto share = [&](auto accepts) {
    return std::count_if(run.begin(), run.end(), accepts) * 100 / run.size();
  };
  return run.size() >= 32 && share(base::is_upper) >= 15 && share([](char c) { return c == '/'; }) < 15;
}

/// Takes the full lines of a key's body, and the short one that follows them at its end or where it was cut.
void accept_key_body(SearchPass& search, std::string_view body, bool is_after_header) {
  std::size_t last_line = is_after_header ? 0 : std::string_view::npos;
  for (std::size_t at = 0; at < body.size();) {
    const std::string_view run = next_base64_run(body, at);
    if (run.empty()) break;
    const std::size_t begin = at - run.size();
    bool is_body = is_key_material(run);
    if (!is_body && last_line != std::string_view::npos && begin - last_line < 128) {
      const std::string_view gap = body.substr(last_line, begin - last_line);
      const std::string_view after = body.substr(at, 3);
      const bool ends_line = is_line_break(byte_at(after, 0)) || is_one_of(after[0], "\\%\"'") ||
                             after == "..." || after == " --" || after == "---";
      is_body = ends_line && std::count(gap.begin(), gap.end(), '\n') <= 1 &&
                (run.ends_with('=') ||
                 (run.size() >= 4 && std::any_of(run.begin() + 1, run.end(), base::is_upper) &&
                  run != "KEY" && run != "BLOCK" && run != "ENCRYPTED"));
    }
    if (!is_body) continue;
    search.add(Class::secret, run, unescape(run));
    last_line = run.size() >= 32 ? at : std::string_view::npos;
  }
}

/// Returns the offset up to which other markers belong to this key.
std::size_t accept_key_from(SearchPass& search, std::size_t begin, bool is_after_header) {
  std::string_view body = search.text.substr(begin, key_reach);
  const std::size_t footer = body.find("-END");
  if (footer != std::string_view::npos) body = body.substr(0, footer + 1);
  if (body.size() == key_reach) body = search.slice(begin, line_end(search.text, begin + key_reach));
  accept_key_body(search, body, is_after_header);
  return begin + (footer != std::string_view::npos
                      ? footer + std::string_view("-END OPENSSH PRIVATE KEY").size()
                      : body.size() / 2);
}

}  // namespace

std::size_t find_private_key(SearchPass& search, std::size_t at) {
  const std::string_view marker = search.slice(at - std::min<std::size_t>(at, 32), at);
  const std::size_t edge = marker.rfind("END");
  if (edge != std::string_view::npos && marker.find("BEGIN", edge) == std::string_view::npos) {
    // Its start was cut off.
    const std::string_view before = search.slice(at - std::min(at, key_reach), at - marker.size() + edge);
    const std::size_t header = before.rfind("-END");
    accept_key_body(search, before.substr(header == std::string_view::npos ? 0 : header), false);
    return at;
  }
  return base::contains(marker, "BEGIN") || marker.ends_with(':') ? accept_key_from(search, at, true) : at;
}

std::size_t find_unmarked_key(SearchPass& search, std::size_t at) {
  const std::size_t begin = at - (search.text[at - 1] == 'I' ? 3 : 15);
  std::size_t end = 0;
  const bool is_key =
      starts_word(search.text, begin) && is_key_material(next_base64_run(search.text.substr(begin, 64), end));
  return is_key ? accept_key_from(search, begin, false) : at;
}

std::size_t find_across_fragments(SearchPass& search, std::size_t at) {
  // A container runtime cuts a long line wherever its buffer ends, which can be in the middle of a secret.
  constexpr std::size_t reach = 2048;
  const std::string_view text = search.text;
  const bool is_json = text[at - 1] != ' ';
  const std::size_t end = is_json ? at - std::string_view(R"(","stream":"std)").size() : line_end(text, at);
  if (is_json && search.slice(0, end).ends_with("\\n")) return at;
  const std::string_view head =
      search.slice(is_json ? line_begin(text, end, reach) : std::max(at, end - std::min(end, reach)), end);
  const std::size_t next = line_end(text, end) + 1;
  const std::string_view marker = is_json ? R"({"log":")" : search.slice(at - 10, at - 2);
  const std::size_t found = next < text.size() ? text.substr(next, 64).find(marker) : std::string_view::npos;
  if (found == std::string_view::npos) return next;
  std::string_view tail =
      text.substr(std::min(text.size(), next + found + marker.size() + (is_json ? 0 : 2)), reach);
  tail = tail.substr(0, std::min(line_end(tail, 0), tail.find(R"(","stream":")")));

  for (Match& match : search.finder.find(std::string(head) + std::string(tail))) {
    if (match.what != Class::secret || match.end <= head.size()) continue;
    const std::size_t in_tail = std::max(match.begin, head.size()) - head.size();
    if (match.begin < head.size())
      search.add(match.what, head.substr(match.begin), match.value, ValueNotation::plain, match.use);
    search.add(match.what, tail.substr(in_tail, match.end - head.size() - in_tail), std::move(match.value),
               ValueNotation::plain, match.use);
  }
  return next;
}

std::size_t find_unreadable_line(SearchPass& search, std::size_t at) {
  const std::size_t begin = search.text.rfind('\n', at - 1) + 1;
  const std::size_t end = std::min(search.text.find('\n', at), search.text.size());
  const std::string_view line = search.slice(begin, end);
  const auto is_control = [](char c) { return (c > 0 && c < '\a') || (c >= '\x0e' && c < '\x1b'); };
  // Terminals leave the odd control byte in a log, but UTF-16 or compressed data could hide anything.
  if (search.text[at - 1] == '\0' || std::count_if(line.begin(), line.end(), is_control) >= 8) {
    search.add(Class::binary, line);
  }
  return end;
}

}  // namespace gpuforensics::redact
