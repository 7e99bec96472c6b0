#include "cli/shared/input_flags.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "cli/framework/values.hpp"
#include "incident/join/left_out.hpp"

namespace gpuforensics::cli {
namespace {

std::string absolute_time(const std::string& flag, const std::string& text) {
  if (text.empty() || base::parse_time(text)) return text;
  if (text == "now") return base::format_time(base::now());
  const auto ago = base::parse_duration(text.ends_with(" ago") ? text.substr(0, text.size() - 4) : text);
  if (ago && !base::parse_double(text)) {
    return base::format_time(std::chrono::floor<std::chrono::seconds>(base::now() - std::chrono::abs(*ago)));
  }
  throw base::Error(
      flag, fmt::format("'{}' is not a time", text),
      "Write it like 2026-03-04T02:10:00Z, like '2026-03-04 02:10' in the logs' zone, or like 2h "
      "for two hours ago.");
}

}  // namespace

void InputFlags::add_all(std::vector<Option>& options, bool input_required) {
  options.insert(
      options.begin(),
      {"INPUT", "", "Folders, files, archives or bundles, or - for standard input", &paths, input_required});
  add_incident(options);
  add_limits(options);
}

void InputFlags::add_incident(std::vector<Option>& options) {
  add_section(options, "The incident (inferred unless given)",
              {{"--job", "ID", "The job, where the input holds several: its id, or a name that 'jobs' lists",
                &typed.job},
               {"--attempt", "N|last", "The attempt, counted from 1 (default: the first that failed)",
                &typed.attempt},
               {"--since", "TIME", "Leave out what happened before this time", &typed.since},
               {"--until", "TIME", "Leave out what happened after this time", &typed.until},
               {"--nodes", "HOSTLIST", "The job's nodes, such as gpu[01-04]", &typed.nodes}});
  add_interpretation(options);
}

void InputFlags::add_interpretation(std::vector<Option>& options) {
  add_section(
      options, "The incident (inferred unless given)",
      {{"--tz", "ZONE", "The zone of times that state none, such as Europe/Berlin or +01:00", &typed.tz},
       {"--clock-offset", "HOST=SECONDS", "Add this to a host's times; may be repeated", &clock_offsets},
       {"--rules", "DIR", "Add or override rules from this folder; may be repeated", &rules}});
}

void InputFlags::add_limits(std::vector<Option>& options) {
  add_section(
      options, "Limits",
      {{"--threads", "N", "Threads to use (default: the free cores, at most 8)",
        count_value(threads, 1, 256)},
       {"--max-files", "N", "Files to read (default 1000000)", count_value(limits.files)},
       {"--max-bytes", "SIZE", "Bytes after decompression (default 256G)", size_value(limits.total_bytes)},
       {"--max-archive-depth", "N", "Archives within archives (default 4)",
        count_value(limits.archive_depth, 1, 64)},
       {"--max-nesting", "N", "Nesting in JSON, XML or pickle (default 128)",
        count_value(limits.nesting, 1, 2000)},
       {"--max-line", "SIZE", "Bytes of one line that are analysed (default 1M)",
        size_value(limits.line_bytes)},
       {"--max-document", "SIZE", "A document that is parsed whole (default 256M)",
        size_value(limits.document_bytes)},
       {"--max-hosts", "N", "Names from one host list (default 100000)", count_value(limits.hosts)},
       {"--max-ranks", "N", "Ranks in a job (default 1000000)", count_value(limits.ranks)},
       {"--read-timeout", "DURATION", "Give up on a stalled read (default 30s)",
        duration_value(limits.stalled_read)}});
}

std::vector<std::string> InputFlags::interpretation_words() const {
  std::vector<std::string> words;
  if (!typed.tz.empty()) words.insert(words.end(), {"--tz", typed.tz});
  for (const std::string& offset : clock_offsets) words.insert(words.end(), {"--clock-offset", offset});
  for (const std::string& folder : rules) words.insert(words.end(), {"--rules", folder});
  return words;
}

bundle::Input InputFlags::input() const {
  return {.paths = paths, .limits = limits, .text_screen = incident::leave_out_unless_evidence};
}

bundle::Overrides InputFlags::overrides() const {
  bundle::Overrides out = typed;
  if (!out.attempt.empty() && out.attempt != "last" && base::parse_int(out.attempt).value_or(0) < 1) {
    throw base::Error("--attempt", fmt::format("'{}' is not an attempt", out.attempt),
                      "Give a number, counting from 1, or 'last'.");
  }
  const base::Zone zone = out.tz.empty() ? base::Zone() : base::Zone::parse(out.tz);
  out.since = absolute_time("--since", out.since);
  out.until = absolute_time("--until", out.until);
  if (!out.since.empty() && !out.until.empty() &&
      base::parse_time(out.until, zone) < base::parse_time(out.since, zone)) {
    throw base::Error("--until", "it is earlier than --since", "Swap them.");
  }
  base::expand_hostlist(out.nodes, limits.hosts);
  for (const std::string& entry : clock_offsets) {
    const std::size_t equals = entry.rfind('=');
    const auto offset =
        equals == std::string::npos ? std::nullopt : base::parse_duration(entry.substr(equals + 1));
    if (!offset || equals == 0) {
      throw base::Error("--clock-offset", fmt::format("'{}' is not HOST=SECONDS", entry),
                        "Write it like gpu07=-2.5 for a clock that runs 2.5 s ahead.");
    }
    for (const std::string& host : base::expand_hostlist(entry.substr(0, equals), limits.hosts)) {
      out.clock_offsets[base::short_host(host)] = base::to_seconds(*offset);
    }
  }
  return out;
}

}  // namespace gpuforensics::cli
