#include "scan/records.hpp"

#include <fmt/core.h>

#include <map>
#include <optional>
#include <vector>

#include "base/json.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "scan/encoding.hpp"

namespace gpuforensics::scan {
namespace {

/// In "TIME stderr P text", the offset of " stderr".
std::size_t stream_offset(std::string_view line) {
  const std::string_view head = line.substr(0, 160);
  for (std::size_t at = 0; (at = head.find(" std", at)) != std::string_view::npos; ++at) {
    const std::string_view tag = line.substr(at, 10);
    if ((tag.starts_with(" stdout ") || tag.starts_with(" stderr ")) &&
        (tag.ends_with(" P ") || tag.ends_with(" F "))) {
      return at;
    }
  }
  return std::string_view::npos;
}

std::string one_line(std::string text) {
  while (text.ends_with('\n') || text.ends_with('\r')) text.pop_back();
  text.resize(strip_controls(text.data(), text.size()));
  return base::replace_all(text, "\n", "\r");
}

std::string from_docker(const base::Json& record) {
  const std::string text = base::json_text(record, "log");
  const std::string stream = base::json_text(record, "stream");
  // Log shippers reuse the "log" key, and have already joined fragments and dropped the line feed.
  const bool whole = text.ends_with('\n') || text.size() < 8 * base::kib;
  return fmt::format("{} {} {} {}", base::json_text(record, "time"), stream == "stderr" ? stream : "stdout",
                     whole ? 'F' : 'P', one_line(text));
}

std::string from_journal(const base::Json& record) {
  std::string message = base::json_text(record, "MESSAGE");
  for (const base::Json& byte : base::json_items(record, "MESSAGE")) {
    message += static_cast<char>(base::json_int(byte).value_or('?'));
  }
  std::string line;
  if (const auto micros = base::json_int(record, "__REALTIME_TIMESTAMP")) {
    line = base::format_time(base::Time(base::from_seconds(static_cast<double>(*micros) / 1e6))) + " ";
  }
  const std::string host = base::json_text(record, "_HOSTNAME");
  std::string tag = base::json_text(record, "SYSLOG_IDENTIFIER");
  if (tag.empty() || base::json_text(record, "_TRANSPORT") == "kernel") tag = "kernel";
  line += fmt::format("{} {}{}: ", host.empty() ? "localhost" : one_line(host), one_line(tag),
                      tag == "kernel" ? "" : "[0]");
  if (const auto micros = base::json_int(record, "_SOURCE_MONOTONIC_TIMESTAMP"); micros && tag == "kernel") {
    line += fmt::format("[{}.{:06}] ", *micros / 1'000'000, *micros % 1'000'000);
  }
  return line + one_line(message);
}

std::string decode_line(std::string_view line) {
  const std::size_t brace = line.find('{');
  if (brace != std::string_view::npos &&
      (base::contains(line, "\"log\"") || base::contains(line, "\"MESSAGE\""))) {
    if (const auto record = base::try_parse_json(line.substr(brace))) {
      const std::string lead(line.substr(0, brace));
      if (base::json_at(*record, "log").is_string()) return lead + from_docker(*record);
      if (record->contains("MESSAGE")) return lead + from_journal(*record);
    }
  }
  // Only the kernel's own records are known to be escaped this way; elsewhere "#012" is likelier a number.
  return base::replace_all(base::replace_all(line, "\\x0aNVRM", "\rNVRM"), "#012NVRM", "\rNVRM");
}

}  // namespace

std::string decode_records(std::string_view text) {
  std::vector<std::string> decoded;
  std::map<std::string, std::size_t> unfinished;  // by stream
  for (const std::string_view raw : base::split(text, '\n')) {
    std::string line = decode_line(raw.ends_with('\r') ? raw.substr(0, raw.size() - 1) : raw);
    if (const std::size_t at = stream_offset(line); at != std::string::npos) {
      const std::string stream = line.substr(at, 7);
      const bool partial = line[at + 8] == 'P';
      const auto [start, is_first] = unfinished.try_emplace(stream, decoded.size());
      if (!is_first) {
        decoded[start->second].append(line, at + 10);
        line.clear();
      }
      if (!partial) unfinished.erase(start);
    }
    decoded.push_back(std::move(line));
  }
  return base::join(decoded, "\n");
}

bool is_fragment(std::string_view line) {
  if (line.starts_with("{\"log\":")) return line.size() > 8 * base::kib && !base::contains(line, "\\n\",");
  const std::size_t at = stream_offset(line);
  return at != std::string_view::npos && line[at + 8] == 'P';
}

}  // namespace gpuforensics::scan
