#include "fleet/certify/certify.hpp"

#include <fmt/core.h>

#include <memory>

#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/stop_request.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/analysis.hpp"
#include "cli/shared/outputs.hpp"
#include "collect/this_machine.hpp"
#include "fleet/certify/baseline.hpp"
#include "render/terminal/certification_text.hpp"

namespace gpuforensics::cli {
namespace {

struct CertifyFlags {
  InputFlags input;
  fleet::SuiteRun run;
  std::string thresholds;
  std::string baseline;
  std::string config;
  std::vector<std::string> matrices;
  std::uint64_t margin_percent = 10;
  bool force = false;
  bool json = false;
};

/// Marks every file as one job's. A suite's saved output comes from many runs, and would otherwise be taken
/// for several jobs.
bundle::Consumer as_one_job(bundle::Consumer consume) {
  return [consume = std::move(consume)](bundle::Artifact artifact, bundle::ByteSource& source) {
    artifact.job = "";
    consume(artifact, source);
  };
}

fleet::SuiteEvidence evidence_to_certify(CertifyFlags& flags, fleet::Thresholds suite) {
  const bundle::Overrides overrides = flags.input.overrides();
  fleet::SuiteRun& run = flags.run;
  run.hosts = run.local ? fleet::HostGroup{collect::this_host()}
                        : fleet::as_group(base::expand_hostlist(overrides.nodes));
  if (!flags.input.paths.empty())
    return fleet::saved_evidence([&] { return analyse(flags.input, as_one_job); }, run.hosts);
  if (run.hosts.empty()) {
    throw base::Error("", "there is nothing to certify",
                      "Give --nodes HOSTLIST or --local, or name saved output.");
  }
  run.overrides = overrides;
  run.ruleset = attribute::load_ruleset(flags.input.rules);
  run.probes.config = collect::load_config(flags.config);
  run.cancelled = catch_stop_signals();
  run.on_progress = note;
  if (flags.thresholds.empty()) suite.triage = fleet::Thresholds::Triage{};
  return fleet::run_suite(suite, run);
}

base::Output baseline_output(const CertifyFlags& flags) {
  base::Output output{.path = flags.baseline,
                      .inputs = files_read(flags.input, {flags.thresholds, flags.config}),
                      .force = flags.force,
                      .is_public = true};
  base::append(output.inputs, flags.matrices);
  return output;
}

fleet::Thresholds suite_to_certify(const CertifyFlags& flags) {
  if (flags.thresholds.empty() && flags.baseline.empty()) {
    throw base::Error("", "there is no universal pass line, so it needs your thresholds",
                      "Give --thresholds FILE, or derive one from good nodes with --write-baseline FILE.");
  }
  fleet::Thresholds suite =
      flags.thresholds.empty() ? fleet::Thresholds() : fleet::load_thresholds(flags.thresholds);
  if (flags.baseline.empty()) {
    fleet::prepare_to_judge(suite);
    return suite;
  }
  base::require_writable(baseline_output(flags));
  base::require_writable(fleet::baseline_lock_output(baseline_output(flags)));
  return suite;
}

Exit run_certify(CertifyFlags& flags) {
  const fleet::Thresholds suite = suite_to_certify(flags);
  const auto catalogue = assess::load_catalogue(flags.matrices);
  const fleet::SuiteEvidence evidence = evidence_to_certify(flags, suite);
  const double margin = static_cast<double>(flags.margin_percent) / 100;
  const fleet::Certification result =
      flags.baseline.empty()
          ? fleet::certify(suite, evidence, *catalogue)
          : fleet::write_baseline(baseline_output(flags), suite, evidence, margin, *catalogue);
  if (flags.json) {
    print_json(fleet::to_json(result));
  } else {
    print(render::certification_text(result, stdout_terminal()));
  }
  const bool passed = result.status() == fleet::CheckResult::Status::pass;
  if (!flags.baseline.empty()) {
    note(passed ? fmt::format("Wrote {}. Review it, then give it as --thresholds.", flags.baseline)
                : "No baseline was written, since these nodes would not pass it.");
  }
  return passed ? Exit::ok : Exit::check_failed;
}

}  // namespace

Command certify_command() {
  const auto flags = std::make_shared<CertifyFlags>();
  std::vector<Option> options{
      {"--thresholds", "FILE", "The checks, their commands and their limits", &flags->thresholds},
      {"--local", "", "Run the suite on this node, as --nodes does on others", &flags->run.local},
      {"--keep-output", "DIR", "Save what the suite's commands print", &flags->run.output_folder},
      {"--allow-busy", "", "Start through ssh or mpirun even on nodes that run other work",
       &flags->run.allow_busy},
      {"--write-baseline", "FILE", "Derive thresholds from these known-good nodes", &flags->baseline},
      {"--margin", "PERCENT", "How much worse than the baseline may pass (default 10)",
       count_value(flags->margin_percent, 1, 99)},
      {"--force", "", "Replace an existing baseline", &flags->force},
      {"--config", "FILE", "How to reach the nodes, as for collect", &flags->config},
      {"--matrices", "DIR", "Add or override triage checks; may be repeated", &flags->matrices},
      json_option(flags->json)};
  flags->input.add_all(options, false);
  return {.name = "certify", .group = "Act", .options = std::move(options), .run = [flags] {
            return run_certify(*flags);
          }};
}

}  // namespace gpuforensics::cli
