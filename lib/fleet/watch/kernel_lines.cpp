#include "fleet/watch/kernel_lines.hpp"

#include <re2/re2.h>

#include <optional>

#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace gpuforensics::fleet {
namespace {

/// What a line's prefix says of its writer.
struct LogWriter {
  bool is_kernel = true;
  std::string host;  // empty where the prefix names none
  std::string message;
};

/// A syslog file in any of rsyslog's formats, or journalctl's output: a time, a host and a program.
std::optional<LogWriter> writer_in_syslog(const std::string& line) {
  static const RE2 header(
      R"((?:<(\d+)>1? ?)?)"
      R"((?:\pL+\.? +\d+ (?:\d{4} )?[\d:.]{8,}|\d{4}-\d\d-\d\d[T ][\d:.]{8,}(?:Z|[-+][\d:]+)?|)"
      R"(\pL+ \d{4}-\d\d-\d\d [\d:.]+ \S+|\d{9,}\.\d+) )"
      R"(([\w.-]+) (?:(\w+)\.\w+ )?(\S+) ?(?:- - - +)?)");
  // journalctl -o short-monotonic starts a line as dmesg does. The program must be "kernel:" or have a pid,
  // or dmesg's "EDAC MC0:" would be read as a host and a program.
  static const RE2 monotonic(R"(\[ *\d+\.\d+\] ([\w.-]+) (kernel:|\S+\[\d+\]:) ?)");
  std::string priority;
  std::string host;
  std::string facility;
  std::string program;
  re2::StringPiece rest(line);
  if (!RE2::Consume(&rest, header, &priority, &host, &facility, &program) &&
      !RE2::Consume(&rest, monotonic, &host, &program))
    return std::nullopt;
  const bool is_kernel = (program == "kernel:" || program == "kernel") &&
                         (facility.empty() || facility == "kern") &&
                         (priority.empty() || is_kernel_priority(priority));
  return LogWriter{is_kernel, host, std::string(rest)};
}

/// /dev/kmsg's records, and dmesg's lines with any of its options.
std::optional<LogWriter> writer_in_dmesg(const std::string& line) {
  static const RE2 record(R"((\d+),\d+,\d+,[^;]*;)");
  static const RE2 prefix(
      R"((?:<(\d+)>|([a-z0-7]+) *:[a-z]+ *: )?(?:\[[^\]]*\]|\d{4}-\d\d-\d\dT[\d:]+,\S+) ?)");
  std::string priority;
  std::string facility;
  re2::StringPiece rest(line);
  if (!RE2::Consume(&rest, record, &priority) && !RE2::Consume(&rest, prefix, &priority, &facility))
    return std::nullopt;
  return LogWriter{
      (priority.empty() || is_kernel_priority(priority)) && (facility.empty() || facility == "kern"), "",
      std::string(rest)};
}

/// `journalctl -o json`, whose fields with an underscore no program can set.
std::optional<LogWriter> writer_in_journal(const std::string& line) {
  const auto entry = line.starts_with('{') ? base::try_parse_json(line) : std::nullopt;
  if (!entry) return std::nullopt;
  const std::string facility = base::json_text(*entry, "SYSLOG_FACILITY");
  return LogWriter{base::json_text(*entry, "_TRANSPORT") == "kernel" && (facility.empty() || facility == "0"),
                   base::json_text(*entry, "_HOSTNAME"), base::json_text(*entry, "MESSAGE")};
}

std::optional<LogWriter> writer_of_line(const std::string& line) {
  for (const auto read : {writer_in_syslog, writer_in_dmesg, writer_in_journal}) {
    if (auto writer = read(line)) return writer;
  }
  // Any other line with a time has a prefix of an unknown format. It does not show the writer, so the line is
  // not taken for the kernel's.
  static const RE2 stamped(R"(\S.{0,40}\b\d\d:\d\d:\d\d[ .,Z+-])");
  re2::StringPiece rest(line);
  return !line.starts_with("NVRM:") && RE2::Consume(&rest, stamped) ? std::optional(LogWriter{false})
                                                                    : std::nullopt;
}

}  // namespace

bool is_kernel_priority(std::string_view priority) {
  constexpr std::int64_t levels = 8;  // a priority is eight times its facility, plus its level
  return base::parse_int(priority).value_or(levels) < levels;
}

std::vector<std::string> own_kernel_lines(std::string_view log, const std::vector<std::string>& names) {
  static const RE2 banner(R"((?:\[ *0\.\d+\] )?Linux version \d.*)");
  std::vector<std::string> boots(1);
  // A line without a prefix continues the message before it.
  bool is_own = true;
  for (const std::string_view line : base::lines(log)) {
    if (const auto writer = writer_of_line(std::string(line))) {
      is_own = writer->is_kernel &&
               (writer->host.empty() || base::has(names, base::lower(base::short_host(writer->host))));
      if (is_own && RE2::FullMatch(writer->message, banner)) boots.emplace_back();
    }
    if (is_own) boots.back().append(line).push_back('\n');
  }
  return boots;
}

}  // namespace gpuforensics::fleet
