#include <fmt/core.h>

#include <memory>

#include "attribute/verdict/verdict_json.hpp"
#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/analysis.hpp"
#include "cli/shared/writers.hpp"
#include "render/terminal/timeline_views.hpp"

namespace gpuforensics::cli {
namespace {

struct TimelineFlags {
  InputFlags input;
  WriterFlags writers;
  bool first = false;
  bool json = false;
  bool csv = false;
};

void print_first_rows(const TimelineFlags& flags, const attribute::Analysis& analysis,
                      const incident::TimelineFilter& filter) {
  const incident::Attempt* attempt = analysis.attempt();
  const render::FirstRows rows = attempt != nullptr
                                     ? incident::first_abnormal(analysis.incident, *attempt, filter)
                                     : render::FirstRows{};
  if (flags.json)
    return print_json(render::first_rows_json(rows, analysis.incident, analysis.verdict.workload.attempt));
  print(flags.csv ? render::first_rows_csv(rows)
                  : render::first_rows_text(rows, analysis.incident, stdout_terminal()));
}

std::vector<attribute::EndingGroup> chosen_endings(const attribute::Verdict& verdict,
                                                   const incident::TimelineFilter& filter) {
  std::vector<attribute::EndingGroup> endings = verdict.endings;
  const auto narrow = [](auto& values, const auto& wanted) {
    if (!wanted.empty()) std::erase_if(values, [&](const auto& value) { return !base::has(wanted, value); });
    return !wanted.empty() && values.empty();
  };
  std::vector<attribute::EndingGroup> chosen;
  for (attribute::EndingGroup& group : endings) {
    if (!narrow(group.ranks, filter.ranks) && !narrow(group.hosts, filter.hosts))
      chosen.push_back(std::move(group));
  }
  return chosen;
}

Exit run_timeline(const TimelineFlags& flags) {
  if (flags.json && flags.csv)
    throw base::Error("", "--json and --csv cannot be combined", "Give one of them.");
  incident::TimelineFilter filter{.hosts = flags.writers.chosen_hosts(flags.input.limits),
                                  .ranks = flags.writers.chosen_ranks(flags.input.limits)};
  const attribute::Analysis analysis = analyse(flags.input);
  if (!analysis.incident.overrides.attempt.empty()) filter.attempt = analysis.verdict.workload.attempt;
  if (flags.first) {
    print_first_rows(flags, analysis, filter);
    return Exit::ok;
  }
  const render::Entries entries = incident::timeline(analysis.incident, filter);
  const std::vector<attribute::EndingGroup> endings = chosen_endings(analysis.verdict, filter);
  if (flags.json) {
    base::Json document = render::timeline_json(entries, analysis.incident);
    document["endings"] = attribute::endings_json(endings);
    print_json(document);
  } else {
    print(flags.csv ? render::timeline_csv(entries)
                    : render::timeline_text(entries, endings, analysis.incident, stdout_terminal()));
  }
  return Exit::ok;
}

}  // namespace

Command timeline_command() {
  auto flags = std::make_shared<TimelineFlags>();
  Command command{
      .name = "timeline",
      .group = "Diagnose",
      .options = {{"--first", "", "One row a rank, with its first abnormal line; silent ranks too",
                   &flags->first},
                  {"--csv", "", "Print CSV", &flags->csv},
                  json_option(flags->json)},
      .run = [flags] { return run_timeline(*flags); }};
  flags->writers.add_to(command.options);
  flags->input.add_all(command.options);
  return command;
}

}  // namespace gpuforensics::cli
