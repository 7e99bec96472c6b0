#include <array>

#include "base/collections.hpp"
#include "base/cursor.hpp"
#include "scan/wrappers.hpp"

namespace gpuforensics::scan {
namespace {

using base::take;
using base::take_number;
using base::take_spaces;
using base::take_while;

bool is_level(std::string_view word) {
  static constexpr std::array<std::string_view, 8> levels{"INFO",  "WARNING",  "WARN",  "ERROR",
                                                          "DEBUG", "CRITICAL", "FATAL", "TRACE"};
  return base::has(levels, word);
}

void note_syslog_host(Line& line, std::string_view host) {
  if (host != "localhost" && host != "-" && !host.starts_with("localhost.")) line.host = host;
}

/// " gpu07 kernel: ", " gpu07 nv-fabricmanager[2210]: ", or RFC 5424's " gpu07 kernel - - - ".
void take_syslog_origin(std::string_view& text, Line& line) {
  std::string_view rest = text;
  if (take(rest, " kernel: ")) {
    line.from_kernel = true;
    text = rest;
    return;
  }
  const std::string_view host = take(rest, " ") ? take_while(rest, is_host_character) : "";
  if (host.empty() || is_level(host) || !take(rest, " ")) return;
  const std::string_view tag = take_while(rest, [](char c) { return is_host_character(c) || c == '/'; });
  const bool has_pid = take(rest, "[") && take_number(rest) && take(rest, "]");
  const bool is_kernel = tag == "kernel" || tag == "vmunix";
  if (!((has_pid || is_kernel) && take(rest, ":")) && !take(rest, " - - -")) return;
  note_syslog_host(line, host);
  line.from_kernel |= is_kernel;
  text = rest;
}

/// What else a bracket around a date can hold. SGLang's lone "TP3" is a global rank; beside "DP1" it is not.
bool take_bracket_tail(std::string_view& text, Line& line) {
  const std::size_t close = text.substr(0, 48).find(']');
  if (close == std::string_view::npos || (close > 0 && text.front() != ' ')) return false;
  std::string_view tail = text.substr(0, close);
  if (take(tail, " TP")) {
    const auto rank = take_number(tail);
    if (tail.empty() || tail.starts_with(" EP")) line.rank = base::numbered<base::Rank>(rank);
  }
  text.remove_prefix(close + 1);
  take(text, ":");
  return true;
}

/// "E304 10:15:02.408271257" or "W0304 10:15:09.182000", and then anything up to "file:line]".
bool take_glog(std::string_view& text, Line& line) {
  std::string_view rest = text;
  const bool from_cpp = take(rest, "[");
  if (!base::take_one_of(rest, "IWEFV")) return false;
  const std::string_view start = rest;
  const auto date = take_number(rest, 3, 4);
  auto stamp =
      date && take(rest, " ") ? base::take_time_on_day(rest, *date / 100, *date % 100) : std::nullopt;
  const std::size_t close = rest.substr(0, 240).find(']');
  if (close == std::string_view::npos) return false;
  if (!stamp &&
      !(from_cpp && !date && rest.starts_with(' ') && base::contains(rest.substr(0, close), "pp:"))) {
    return false;
  }
  if (stamp && from_cpp) {
    // PyTorch takes this fraction from the monotonic clock, so it says nothing about the time of day.
    stamp->value = std::chrono::floor<std::chrono::seconds>(stamp->value);
    stamp->resolution = std::chrono::seconds(1);
  }
  if (stamp) note_stamp(line, *stamp, consumed(start, rest));
  text = rest.substr(close + 1);
  return true;
}

/// "INFO", "- INFO -", or vLLM's "ERROR 03-04 10:15:02 core.py:88]".
bool take_level(std::string_view& text, Line& line) {
  std::string_view rest = text;
  const bool separated = take(rest, "- ") || take(rest, "| ");
  if (!is_level(take_while(rest, base::is_upper)) || !rest.starts_with(' ')) return false;
  std::string_view dated = rest.substr(1);
  const auto month = take_number(dated, 2, 2);
  const auto day = month && take(dated, "-") ? take_number(dated, 2, 2) : std::nullopt;
  const auto stamp = day && take(dated, " ") ? base::take_time_on_day(dated, *month, *day) : std::nullopt;
  if (stamp) {
    note_stamp(line, *stamp, consumed(rest.substr(1), dated));
    const std::size_t close = dated.substr(0, 120).find(']');
    rest = dated.substr(close == std::string_view::npos ? 0 : close + 1);
  } else if (std::string_view after = rest; take_spaces(after), separated && base::take_one_of(after, "-|")) {
    rest = after;
  }
  text = rest;
  return true;
}

/// "[INFO]", "[INFO|trainer.py:2926]", "[launch.py:145:main]" or "[tid 1500]".
bool take_logger_bracket(std::string_view& text) {
  const std::size_t close = text.starts_with('[') ? text.substr(0, 120).find(']') : std::string_view::npos;
  if (close == std::string_view::npos) return false;
  const std::string_view inside = text.substr(1, close - 1);
  const bool is_location = base::contains(inside, ".py:") && !base::contains(inside, " ");
  if (!is_level(inside.substr(0, inside.find('|'))) && !is_location && !inside.starts_with("tid "))
    return false;
  text.remove_prefix(close + 1);
  return true;
}

/// "kern  :warn  : " from dmesg -x, or "kern: warning: ".
bool take_facility(std::string_view& text) {
  if (!take(text, "kern")) return false;
  take_spaces(text);
  if (!take(text, ":")) return false;
  take_spaces(text);
  if (take_while(text, base::is_lower).empty()) return false;
  take_spaces(text);
  return take(text, ":");
}

/// "4,5120,8123456789,-;".
bool take_kmsg(std::string_view& text, Line& line) {
  if (!take_number(text, 1, 4) || !take(text, ",") || !take_number(text) || !take(text, ",")) return false;
  const std::string_view start = text;
  const auto micros = take_number(text, 1, 15);
  const std::size_t end = text.substr(0, 64).find(';');
  if (!micros || !text.starts_with(',') || end == std::string_view::npos) return false;
  note_stamp(line, {base::Stamp::Kind::since_boot, {}, base::Duration(*micros), base::Duration(1)},
             consumed(start, text));
  text.remove_prefix(end + 1);
  return true;
}

/// "[ 8123.456789]", "[  +0.000722]" (since the line before, so no use) or "[ T1946]".
bool take_dmesg_bracket(std::string_view& text, Line& line) {
  if (!take(text, "[")) return false;
  take_spaces(text);
  if (line.from_kernel && base::take_one_of(text, "TC")) return take_number(text) && take(text, "]");
  const bool relative = take(text, "+");
  const std::string_view start = text;
  const auto stamp = base::take_uptime(text);
  const std::string_view written = consumed(start, text);
  if (!stamp || stamp->resolution != base::Duration(1) || !take(text, "]")) return false;
  if (!relative) note_stamp(line, *stamp, written);
  return true;
}

}  // namespace

void note_stamp(Line& line, const base::Stamp& stamp, std::string_view text) {
  if (stamp.kind > line.stamp.kind) {
    if (line.stamp) line.other_stamp = line.stamp;
    line.stamp = stamp;
    line.stamp_text = text;
  } else if (stamp.kind != line.stamp.kind && !line.other_stamp) {
    line.other_stamp = stamp;
  }
}

bool take_stamp_wrapper(std::string_view& text, Line& line) {
  std::string_view rest = text;
  const bool bracketed = take(rest, "[");
  const std::string_view start = rest;
  const auto stamp = base::take_stamp(rest);
  if (!stamp) return false;
  const std::string_view written = consumed(start, rest);
  if (bracketed && !take_bracket_tail(rest, line)) return false;
  note_stamp(line, *stamp, written);

  // Only dmesg writes a weekday in brackets, or a comma before six digits and an offset.
  line.from_kernel |= bracketed
                          ? !base::is_digit(written.front()) && written.size() >= 23 && written.size() < 28
                          : written.size() >= 31 && written[10] == 'T' && written[19] == ',';
  if (take(rest, " stdout ") || take(rest, " stderr ")) {
    base::take_one_of(rest, "FP");
  } else if (!bracketed) {
    take_syslog_origin(rest, line);
  }
  if (rest.starts_with(" >> ") || rest.starts_with(": "))
    take_while(rest = rest.substr(1), [](char c) { return c == '>'; });
  text = rest;
  return true;
}

bool take_kernel_wrapper(std::string_view& text, Line& line) {
  std::string_view rest = text;
  if (take(rest, "<")) {
    if (!take_number(rest, 1, 3) || !take(rest, ">")) return false;
    take(rest, "1 ");
    text = rest;
    return true;
  }
  const bool taken = text.starts_with('[')   ? take_dmesg_bracket(rest, line)
                     : text.starts_with('k') ? take(rest, "kernel:") || take_facility(rest)
                                             : take_kmsg(rest, line);
  if (!taken) return false;
  line.from_kernel = true;
  text = rest;
  return true;
}

bool take_logger_wrapper(std::string_view& text, Line& line) {
  return take_glog(text, line) || take_level(text, line) || take_logger_bracket(text);
}

}  // namespace gpuforensics::scan
