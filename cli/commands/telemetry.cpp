#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "base/json.hpp"
#include "base/system/file.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/input_flags.hpp"
#include "render/terminal/telemetry_text.hpp"
#include "telemetry/detect/analyse.hpp"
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

telemetry::Dataset load_telemetry(const TelemetryFlags& flags, base::ThreadPool& pool) {
  ProgressLine progress;
  bundle::Input input = flags.input.input();
  input.on_progress = [&](std::uint64_t bytes) { progress.show("Read " + base::format_size(bytes)); };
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

void run_telemetry_analysis(const TelemetryFlags& flags, base::ThreadPool& pool) {
  if (!flags.incidents.empty()) throw base::Error("--incidents", "it needs --evaluate", "Add --evaluate.");
  telemetry::Options options = flags.options;
  options.plane = flags.plane == "gpu" ? telemetry::Plane::gpu : telemetry::Plane::joint;
  for (const auto detector : {telemetry::Detector::forest, telemetry::Detector::svm}) {
    if (flags.detector == telemetry::name_of(detector)) options.detector = detector;
  }
  const telemetry::Report report = telemetry::analyse(load_telemetry(flags, pool), options, pool);
  warn_of_telemetry(report.problems);
  const bool zoneless =
      std::any_of(report.nodes.begin(), report.nodes.end(), [](const auto& node) { return node.zoneless; });
  if (zoneless && flags.input.typed.tz.empty())
    note("Some times state no zone. If they are not UTC, give --tz.");
  if (flags.json) return print_json(telemetry::report_json(report, flags.all));
  print(render::telemetry_text(report, stdout_terminal(), flags.all));
}

std::vector<Option> telemetry_options(TelemetryFlags& flags) {
  const std::string warnings = "Early warnings";
  std::vector<Option> options{
      {"INPUT", "", "Files of metrics, folders, archives or bundles, or - for standard input",
       &flags.input.paths, true},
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
  flags.input.add_limits(options);
  return options;
}

}  // namespace

Command telemetry_command() {
  const auto flags = std::make_shared<TelemetryFlags>();
  return {.name = "telemetry", .group = "Diagnose", .options = telemetry_options(*flags), .run = [flags] {
            base::ThreadPool pool(static_cast<unsigned>(flags->input.threads));
            (flags->evaluate ? run_telemetry_evaluation : run_telemetry_analysis)(*flags, pool);
            return Exit::ok;
          }};
}

}  // namespace gpuforensics::cli
