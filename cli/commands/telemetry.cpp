#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <set>

#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/system/file.hpp"
#include "base/system/output.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/input_flags.hpp"
#include "cli/shared/outputs.hpp"
#include "collect/backends/live_metrics.hpp"
#include "render/terminal/telemetry_text.hpp"
#include "telemetry/detect/check.hpp"
#include "telemetry/detect/report_json.hpp"
#include "telemetry/formats/load.hpp"

namespace gpuforensics::cli {
namespace {

struct TelemetryFlags {
  InputFlags input;
  telemetry::Options options;
  std::string plane = "joint";
  std::string detector = "zscore";
  std::string incidents;
  std::string prometheus;
  std::string config;
  base::Duration lookback = std::chrono::days(30);
  std::vector<std::string> fail_on;
  std::string textfile;
  bool allow_partial = false;
  bool force = false;
  bool evaluate = false;
  bool all = false;
  bool json = false;
};

Option::Setter alert_budget_value(double& target) {
  return [&target](const std::string& text) {
    const bool percent = text.ends_with('%');
    const auto number = base::parse_double(base::trim(text.substr(0, text.size() - (percent ? 1 : 0))));
    target = number.value_or(0) / (percent ? 100 : 1);
    if (target > 0 && target < 1) return;
    throw base::Error("", fmt::format("'{}' is not a share between 0 and 100%", text),
                      "Write it like 1% or 0.01.");
  };
}

/// Takes a list of kinds of event, with commas between them.
Option::Setter event_kinds_value(std::vector<std::string>& target) {
  return [&target](const std::string& list) {
    const std::vector<std::string> known{"detachment", "straggler", "monitoring_gap", "early_warning"};
    for (const std::string_view typed : base::split(list, ',')) {
      target.push_back(base::lower(base::trim(typed)));
      if (!base::has(known, target.back())) {
        throw base::Error("", fmt::format("'{}' is not a kind of event", typed),
                          "Choose from " + base::join(known, ", ") + ".");
      }
    }
  };
}

void require_fitting_flags(const TelemetryFlags& flags) {
  if (flags.input.paths.empty() == flags.prometheus.empty()) {
    throw base::Error("",
                      flags.prometheus.empty() ? "there are no metrics to read"
                                               : "INPUT and --prometheus do not go together",
                      "Name files of metrics, or give --prometheus URL.");
  }
  if (!flags.incidents.empty() && !flags.evaluate)
    throw base::Error("--incidents", "it needs --evaluate", "Add --evaluate.");
  const bundle::Overrides& typed = flags.input.typed;
  if (flags.evaluate && !(flags.prometheus + flags.textfile + typed.since + typed.until).empty()) {
    throw base::Error("--evaluate", "it reads whole files, and writes no textfile",
                      "Leave out --prometheus, --since, --until and --textfile.");
  }
  if (flags.evaluate && !flags.fail_on.empty())
    throw base::Error("--evaluate", "it is no check", "Leave out --fail-on.");
}

telemetry::Dataset load_telemetry(const TelemetryFlags& flags, base::ThreadPool& pool) {
  ProgressLine progress;
  bundle::Input input = flags.input.input();
  input.on_progress = progress.reading("Reading");
  return telemetry::load(input, flags.input.overrides(), pool);
}

void warn_of_telemetry(const std::vector<telemetry::Problem>& problems) {
  for (const telemetry::Problem& problem : problems)
    warn(fmt::format("{}: {}.", problem.file, problem.cause));
}

void run_telemetry_evaluation(const TelemetryFlags& flags, base::ThreadPool& pool) {
  std::optional<std::vector<telemetry::Incident>> incidents;
  if (!flags.incidents.empty()) {
    const std::string& zone = flags.input.typed.tz;
    incidents = telemetry::parse_incidents(base::read_file(flags.incidents), flags.incidents,
                                           zone.empty() ? base::Zone() : base::Zone::parse(zone));
  }
  const auto evaluation = telemetry::evaluate(load_telemetry(flags, pool), flags.options, incidents, pool);
  warn_of_telemetry(evaluation.problems);
  if (flags.json) return print_json(telemetry::evaluation_json(evaluation));
  print(render::evaluation_text(evaluation, stdout_terminal()));
}

/// Reads the files or the server, and fills in `scope` to match.
telemetry::Dataset read_telemetry(const TelemetryFlags& flags, telemetry::CheckScope& scope,
                                  base::ThreadPool& pool) {
  const bundle::Overrides overrides = flags.input.overrides();
  const base::Zone zone = overrides.tz.empty() ? base::Zone() : base::Zone::parse(overrides.tz);
  scope = {base::parse_time(overrides.since, zone), base::parse_time(overrides.until, zone)};
  for (const std::string& node : base::expand_hostlist(overrides.nodes, flags.input.limits.hosts))
    scope.nodes.push_back(base::short_host(node));
  if (flags.prometheus.empty()) return load_telemetry(flags, pool);

  const base::Time now = std::chrono::floor<std::chrono::seconds>(base::now());
  const base::Time until = std::min(now, scope.until.value_or(now));
  const base::Time since = scope.since.value_or(until - std::chrono::hours(2));
  if (since > until) throw base::Error("--since", "it is in the future", "Write 2h for two hours ago.");
  collect::Config config = collect::load_config(flags.config);
  config.prometheus.set_url(flags.prometheus);
  ProgressLine progress;
  collect::LiveMetrics live = collect::read_live_metrics(
      {{since, until}, scope.nodes, flags.lookback, [&](const std::string& text) { progress.show(text); }},
      config);
  scope = {since, until, scope.nodes, live.server};
  return std::move(live.dataset);
}

/// Nodes that cannot be seen fail a check too, since they may be the broken ones.
bool fails_check(const TelemetryFlags& flags, const telemetry::Report& report, bool is_complete) {
  if (flags.fail_on.empty()) return false;
  const auto is_asked_for = [&](const telemetry::MetricEvent& event) {
    return base::has(flags.fail_on, telemetry::kind_of(event));
  };
  std::set<std::string> reporting;
  for (const telemetry::NodePlot& node : report.nodes) reporting.insert(node.host);
  for (const telemetry::SilentNode& node : report.silent) reporting.erase(node.host);
  if (reporting.empty() || std::ranges::any_of(report.events, is_asked_for)) return true;
  if (flags.allow_partial || (is_complete && report.silent.empty())) return false;
  note("Incomplete metrics fail the check. With --allow-partial, only what was found counts.");
  return true;
}

telemetry::Options analysis_options(const TelemetryFlags& flags) {
  telemetry::Options options = flags.options;
  options.plane = flags.plane == "gpu" ? telemetry::Plane::gpu : telemetry::Plane::joint;
  for (const auto detector : {telemetry::Detector::forest, telemetry::Detector::svm}) {
    if (flags.detector == telemetry::name_of(detector)) options.detector = detector;
  }
  return options;
}

Exit run_telemetry_analysis(const TelemetryFlags& flags, base::ThreadPool& pool) {
  base::Output textfile{flags.textfile, telemetry::check_textfile_signature, flags.input.paths, flags.force,
                        true};
  if (!flags.config.empty()) textfile.inputs.push_back(flags.config);
  if (!flags.textfile.empty()) base::require_writable(textfile);
  telemetry::Report report;
  bool is_complete = false;
  const auto write_textfile = [&] {
    if (!flags.textfile.empty())
      base::write_output(textfile, telemetry::check_textfile(report, is_complete, base::now()));
  };
  try {
    telemetry::CheckScope scope;
    telemetry::Dataset dataset = read_telemetry(flags, scope, pool);
    const bool has_problems = !dataset.problems.empty();
    report = telemetry::check(std::move(dataset), scope, analysis_options(flags), pool);
    is_complete = !has_problems;
  } catch (const base::Error&) {
    write_textfile();  // or the last run's would go on saying that all is well
    throw;
  }
  write_textfile();
  warn_of_telemetry(report.problems);
  const bool zoneless =
      std::any_of(report.nodes.begin(), report.nodes.end(), [](const auto& node) { return node.zoneless; });
  if (zoneless && flags.input.typed.tz.empty())
    note("Some times state no zone. If they are not UTC, give --tz.");
  if (flags.json) {
    print_json(telemetry::report_json(report, flags.all));
  } else {
    print(render::telemetry_text(report, stdout_terminal(), flags.all));
  }
  return fails_check(flags, report, is_complete) ? Exit::check_failed : Exit::ok;
}

std::vector<Option> telemetry_options(TelemetryFlags& flags) {
  const std::string warnings = "Early warnings";
  std::vector<Option> options{
      {"INPUT", "", "Files of metrics, folders, archives or bundles, or - for standard input",
       &flags.input.paths},
      {"--prometheus", "URL", "Read this server in place of INPUT", &flags.prometheus},
      {"--since", "TIME", "Leave out what was over before then; 2h is two hours ago (a server's default)",
       &flags.input.typed.since},
      {"--until", "TIME", "Leave out the samples after then", &flags.input.typed.until},
      {"--nodes", "HOSTLIST", "Only these nodes; one name also names data that has none",
       &flags.input.typed.nodes},
      {"--tz", "ZONE", "The zone of times that state none, as nvidia-smi's do (default UTC)",
       &flags.input.typed.tz},
      {"--job", "ID", "The job, where the input holds several", &flags.input.typed.job},
      {"--all", "", "Show every node and event; with --json, add the downsampled series", &flags.all},
      json_option(flags.json),
      {"--plane",
       "PLANE",
       "Thermal drift alone, or with the monitoring's structure (default joint)",
       &flags.plane,
       false,
       {"gpu", "joint"},
       warnings},
      {"--detector",
       "NAME",
       "Robust z-score, Isolation Forest or one-class SVM (default zscore)",
       &flags.detector,
       false,
       {"zscore", "forest", "svm"},
       warnings},
      {"--alert-budget",
       "SHARE",
       "The share of windows that may alert (default 1%)",
       alert_budget_value(flags.options.alert_budget),
       false,
       {},
       warnings},
      {"--window",
       "DURATION",
       "The sliding window (default: six samples, and at least 6m)",
       duration_value(flags.options.window),
       false,
       {},
       warnings},
      {"--seed",
       "N",
       "For the forest and the random alerter (default 1)",
       count_value(flags.options.seed, 0),
       false,
       {},
       warnings},
      {"--evaluate",
       "",
       "Measure every plane and detector against chance",
       &flags.evaluate,
       false,
       {},
       warnings},
      {"--incidents",
       "CSV",
       "With --evaluate, also against these failures: a node and a date a row",
       &flags.incidents,
       false,
       {},
       warnings}};
  add_section(
      options, "As a check",
      {{"--fail-on", "KIND,...",
        "Exit 1 for a detachment, straggler, monitoring_gap or early_warning, and for incomplete metrics",
        event_kinds_value(flags.fail_on)},
       {"--allow-partial", "", "With --fail-on, do not fail just because some nodes or data are missing",
        &flags.allow_partial},
       {"--gpus", "N", "How many GPUs each node should have (default: inferred)",
        count_value(flags.options.gpus_per_node, 1, 1024)},
       {"--lookback", "DURATION", "How far before the window a server is asked for GPUs (default 30d)",
        duration_value(flags.lookback)},
       {"--config", "FILE", "The server's token, certificates and queries (default: from /etc and ~/.config)",
        &flags.config},
       {"--textfile", "FILE", "Write metrics for Prometheus's textfile collector", &flags.textfile},
       force_option(flags.force)});
  flags.input.add_limits(options);
  return options;
}

}  // namespace

Command telemetry_command() {
  const auto flags = std::make_shared<TelemetryFlags>();
  return {.name = "telemetry", .group = "Diagnose", .options = telemetry_options(*flags), .run = [flags] {
            base::ThreadPool pool(static_cast<unsigned>(flags->input.threads));
            require_fitting_flags(*flags);
            if (!flags->evaluate) return run_telemetry_analysis(*flags, pool);
            run_telemetry_evaluation(*flags, pool);
            return Exit::ok;
          }};
}

}  // namespace gpuforensics::cli
