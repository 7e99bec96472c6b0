#include "render/report/report.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <memory>
#include <optional>

#include "attribute/rules/ruleset.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/analysis.hpp"
#include "cli/shared/assessment.hpp"
#include "cli/shared/outputs.hpp"
#include "fleet/history/recurrence.hpp"

namespace gpuforensics::cli {
namespace {

struct ReportFlags {
  InputFlags input;
  std::string output;
  std::string format;
  std::string good;
  std::string history;
  std::vector<std::string> checks;
  bool force = false;
  bool json = false;
};

std::string report_format(const ReportFlags& flags) {
  if (!flags.format.empty()) return flags.format;
  const std::string extension = base::lower(std::filesystem::path(flags.output).extension().string());
  if (extension == ".html" || extension == ".htm") return "html";
  if (extension == ".md" || extension == ".markdown" || flags.output == "-") return "md";
  throw base::Error(flags.output, "its name does not say which kind of report to write",
                    "End it in .html for the page or .md for the ticket, or give --format.");
}

base::Output report_output(const ReportFlags& flags, const std::string& format) {
  if (flags.json && flags.output == "-")
    throw base::Error("", "--json and '-o -' would share standard output", "Give -o a file.");
  base::Output output{.path = flags.output,
                      .signature = format == "html" ? render::page_signature : render::ticket_signature,
                      .inputs = files_read(flags.input, flags.checks),
                      .force = flags.force};
  output.inputs.insert(output.inputs.end(), {flags.good, flags.history});
  if (flags.output != "-") base::require_writable(output);
  return output;
}

struct ComposedReport {
  std::string text;
  bool sanitized = false;
};

ComposedReport compose_report(const ReportFlags& flags, const std::string& format) {
  base::ThreadPool pool(static_cast<unsigned>(flags.input.threads));
  ProgressLine progress;
  bundle::Input input = flags.input.input();
  // An earlier report in the folder quotes the logs, and would be read as one.
  input.excluded = {flags.output};
  input.on_progress = progress.reading("Reading");
  std::optional<fleet::History> history;
  if (!flags.history.empty()) history.emplace(flags.history, fleet::History::Mode::existing);
  const auto catalogue = assess::load_catalogue(flags.checks);
  const bundle::Overrides overrides = flags.input.overrides();
  attribute::Analyser analyser(attribute::load_ruleset(flags.input.rules), input.limits, pool);
  bundle::InputReport read = bundle::read_input(input, pool, analyser.consumer());
  progress.show("Joining the evidence");
  attribute::Analysis analysis = analyser.finish(std::move(read), overrides);
  progress.clear();
  if (analysis.verdict.partial) warn("The input is damaged or incomplete. The report says what is missing.");
  std::optional<attribute::Analysis> good;
  if (!flags.good.empty()) good = analyse(flags_for_baseline(flags.input, flags.good));
  // The report quotes the good run too, so it counts as sanitized only if that run is.
  if (good && !good->verdict.sanitized) analysis.verdict.sanitized = false;
  if (!analysis.verdict.sanitized) name_input_in_commands(flags.input, analysis.verdict);
  progress.show("Writing the report");
  input.on_progress = progress.reading("Fetching the cited lines");
  if (history) fleet::escalate_recurrences(analysis.verdict, *history);
  render::ReportInput dossier{
      analysis, assess::evidence_matrix(analysis, *catalogue, {.good = good ? &*good : nullptr}),
      assess::triage(analysis, *catalogue),
      good ? assess::drift_between_runs(*good, analysis, *catalogue)
           : assess::drift_between_nodes(analysis, *catalogue)};
  if (history && !analysis.verdict.sanitized)
    dossier.earlier_failures = fleet::earlier_failures_of(analysis.verdict, *history);
  if (format == "html") {
    dossier.rank_lines =
        incident::read_rank_lines({input, analysis.ruleset->extractor->matcher(), analysis.incident},
                                  analysis.verdict.workload.attempt, render::ranks_to_quote(analysis));
  }
  return {format == "html" ? render::report_html(
                                 dossier, incident::read_excerpts(input, render::cited_lines(dossier), pool))
                           : render::ticket_markdown(dossier),
          analysis.verdict.sanitized};
}

Exit run_report(const ReportFlags& flags) {
  const std::string format = report_format(flags);
  base::Output output = report_output(flags, format);
  const auto [text, sanitized] = compose_report(flags, format);
  if (flags.output == "-") {
    print(text);
    return Exit::ok;
  }
  output.is_public = sanitized;
  base::write_output(output, text);
  if (flags.json) {
    print_json({{"schema", "gpuforensics.report/1"},
                {"path", flags.output},
                {"format", format},
                {"bytes", text.size()},
                {"sanitized", sanitized}});
  } else {
    print(base::printable(fmt::format("Wrote {} ({}).", flags.output, base::format_size(text.size()))) +
          '\n');
  }
  if (!sanitized)
    note(
        "It is not sanitized, so only you can read it. To send it outside, report on the output of "
        "'gpuforensics redact'.");
  return Exit::ok;
}

}  // namespace

Command report_command() {
  const auto flags = std::make_shared<ReportFlags>();
  Command command{
      .name = "report",
      .group = "Share",
      .options = {{"-o,--output", "FILE",
                   "Where to write it: a name that ends in .html or .md, or - for standard output",
                   &flags->output, true},
                  {"--format",
                   "FORMAT",
                   "The kind of report, whatever the name",
                   &flags->format,
                   false,
                   {"html", "md"}},
                  {"--good", "INPUT", "A run of the same job that worked, to show what changed",
                   &flags->good},
                  {"--history", "DB", "A fleet's history, for the blamed part's earlier failures",
                   &flags->history},
                  checks_option(flags->checks),
                  force_option(flags->force),
                  json_option(flags->json)},
      .run = [flags] { return run_report(*flags); }};
  flags->input.add_all(command.options);
  return command;
}

}  // namespace gpuforensics::cli
