#include <fmt/core.h>

#include <filesystem>
#include <memory>

#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/saved_verdicts.hpp"
#include "fleet/history/fleet_report.hpp"
#include "fleet/history/history.hpp"
#include "render/terminal/fleet_text.hpp"

namespace gpuforensics::cli {
namespace {

struct FleetFlags {
  InputFlags input;
  std::string history;
  std::string cluster;
  fleet::ReportSettings settings;
  bool replace = false;
  bool json = false;
};

struct FleetBatch {
  std::vector<fleet::IncidentRecord> records;
  std::uint64_t sanitized = 0;
  std::uint64_t unreadable = 0;
};

/// One input that cannot be read does not keep the others out.
FleetBatch read_fleet_batch(const FleetFlags& flags) {
  FleetBatch batch;
  std::string source;
  const auto keep = [&](attribute::Verdict verdict) {
    if (verdict.workload.cluster.empty()) verdict.workload.cluster = flags.cluster;
    if (verdict.sanitized) {
      ++batch.sanitized;
    } else {
      batch.records.emplace_back(fleet::record_of(verdict)).bundle = source;
    }
  };
  for (const std::string& given : flags.input.paths) {
    for (const std::string& path : fleet::incidents_in(given)) {
      source = path == "-" ? "" : std::filesystem::absolute(path).lexically_normal().string();
      try {
        visit_verdicts(path, flags.input, Attempts::all, keep);
      } catch (const base::Error& error) {
        report(error);
        ++batch.unreadable;
      }
    }
  }
  return batch;
}

Exit run_fleet_add(const FleetFlags& flags) {
  const FleetBatch batch = read_fleet_batch(flags);
  if (batch.records.empty() && batch.unreadable > 0) return Exit::cannot;
  const auto counts =
      fleet::History(flags.history, fleet::History::Mode::create).add(batch.records, flags.replace);
  if (counts.poorer > 0) {
    note(fmt::format(
        "Kept what was recorded of {}, since the new verdict says less. --replace overrides that.",
        base::counted(counts.poorer, "incident")));
  }
  if (batch.sanitized > 0) {
    warn(fmt::format("Left out {}, whose aliases would be mistaken for nodes. Add the raw bundle instead.",
                     base::counted(batch.sanitized, "sanitized verdict")));
  }
  if (flags.json) {
    print_json({{"schema", "gpuforensics.fleet_add/1"},
                {"added", counts.added},
                {"updated", counts.updated},
                {"unchanged", counts.unchanged},
                {"sanitized", batch.sanitized},
                {"unreadable", batch.unreadable}});
  } else {
    print(fmt::format("Added {} to {}; {} updated, {} already there.\n",
                      base::counted(counts.added, "incident"), base::printable(flags.history), counts.updated,
                      counts.unchanged));
  }
  return batch.unreadable > 0 ? Exit::cannot : Exit::ok;
}

Exit run_fleet_report(const FleetFlags& flags) {
  const bundle::Overrides window = flags.input.overrides();
  const fleet::HistoryFilter filter{base::parse_time(window.since), base::parse_time(window.until),
                                    flags.cluster};
  const fleet::FleetReport summary = fleet::summarise(
      fleet::History(flags.history, fleet::History::Mode::existing).read(filter), flags.settings);
  if (flags.json) {
    print_json(fleet::to_json(summary));
  } else {
    print(render::fleet_text(summary, stdout_terminal()));
  }
  return Exit::ok;
}

Command fleet_add_command() {
  const auto flags = std::make_shared<FleetFlags>();
  std::vector<Option> options{
      {"INPUT", "", "Verdicts, bundles or folders of logs; each job in them is an incident",
       &flags->input.paths, true},
      {"--history,--db", "DB", "The history, which is created if it is missing", &flags->history, true},
      {"--cluster", "NAME", "The cluster, for verdicts that name none", &flags->cluster},
      {"--replace", "", "Replace a recorded verdict even by one that says less", &flags->replace},
      json_option(flags->json)};
  flags->input.add_incident(options);
  flags->input.add_limits(options);
  return {.name = "add", .options = std::move(options), .run = [flags] { return run_fleet_add(*flags); }};
}

Command fleet_report_command() {
  const auto flags = std::make_shared<FleetFlags>();
  const auto set_interval = [&interval = flags->settings.checkpoint_interval](const std::string& text) {
    duration_value(interval.emplace())(text);
  };
  return {.name = "report",
          .options = {{"--history,--db", "DB", "The history", &flags->history, true},
                      {"--since", "TIME", "Leave out incidents before this time", &flags->input.typed.since},
                      {"--until", "TIME", "Leave out incidents after this time", &flags->input.typed.until},
                      {"--cluster", "NAME", "Only this cluster", &flags->cluster},
                      {"--host", "HOST", "List what happened on this host, with job ids and bundles",
                       [&host = flags->settings.host](const std::string& text) {
                         host = base::short_host(text);
                       }},
                      {"--top", "N", "Rows in each ranking (default 10)", count_value(flags->settings.top)},
                      {"--checkpoint-interval", "DURATION", "How often jobs save their work", set_interval},
                      json_option(flags->json)},
          .run = [flags] { return run_fleet_report(*flags); }};
}

}  // namespace

Command fleet_command() {
  return {.name = "fleet", .group = "Act", .subcommands = {fleet_add_command(), fleet_report_command()}};
}

}  // namespace gpuforensics::cli
