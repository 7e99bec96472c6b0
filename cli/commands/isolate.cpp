#include "fleet/isolate/isolate.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/stop_request.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/saved_verdicts.hpp"
#include "fleet/isolate/launch.hpp"
#include "render/terminal/isolation_text.hpp"

namespace gpuforensics::cli {
namespace {

struct IsolateFlags {
  fleet::IsolateRequest request;
  fleet::Preset preset;
  std::string nodes;
  std::string good;
  std::string from;
  std::string recipe;
  std::string outcome;
  bool json = false;
};

Option::Setter isolate_bound(std::optional<double>& target) {
  return [&target](const std::string& text) { number_value(target.emplace())(text); };
}

void choose_isolate_test(IsolateFlags& flags) {
  fleet::NodeTest& test = flags.request.test;
  const std::array ways{test.command, flags.preset.launcher, flags.recipe, flags.outcome};
  if (std::count(ways.begin(), ways.end(), "") < 3) {
    throw base::Error("", "--run, --preset, --recipe and --outcome exclude each other", "Give one of them.");
  }
  if (!flags.preset.launcher.empty()) fleet::use_preset(test, flags.preset);
  if (!flags.recipe.empty()) {
    const fleet::HostGroup nodes = fleet::use_recipe(test, flags.recipe);
    if (flags.nodes.empty() && flags.from.empty()) flags.request.spec.nodes = nodes;
  }
  if (!flags.outcome.empty()) flags.request.failed_by_hand = flags.outcome == "fail";
  if (!test.command.empty()) fleet::validate(test);
}

void start_isolation_from(const std::string& path, fleet::SearchSpec& spec) {
  const bool nodes_given = !spec.nodes.empty();
  visit_verdicts(path, {}, Attempts::chosen, [&](const attribute::Verdict& verdict) {
    if (verdict.sanitized) {
      throw base::Error(path, "it is sanitized, so its host names are aliases", "Give the raw bundle.");
    }
    if (!nodes_given) spec.nodes = fleet::joined(spec.nodes, verdict.workload.hosts);
    spec.first_suspects = fleet::joined(spec.first_suspects, fleet::suspects_of(verdict, spec.nodes));
  });
}

Exit run_isolate(IsolateFlags& flags) {
  fleet::IsolateRequest& request = flags.request;
  request.spec.nodes = fleet::as_group(base::expand_hostlist(flags.nodes));
  request.spec.known_good = fleet::as_group(base::expand_hostlist(flags.good));
  choose_isolate_test(flags);
  if (!flags.from.empty()) start_isolation_from(flags.from, request.spec);
  request.cancelled = catch_stop_signals();
  request.on_run = [](std::size_t number, const fleet::TestRun& run) {
    note(render::run_sentence(number, run));
  };

  const fleet::Isolation isolation = fleet::isolate(request);
  if (flags.json) {
    print_json(fleet::to_json(isolation));
  } else {
    print(render::isolation_text(isolation, stdout_terminal()));
  }
  return Exit::ok;
}

std::vector<Option> isolate_options(IsolateFlags& flags) {
  fleet::IsolateRequest& request = flags.request;
  std::vector<Option> options{
      {"--ledger", "FILE", "Records every run; give it again to resume", &request.ledger, true},
      {"--nodes", "HOSTLIST", "The nodes of the failed job", &flags.nodes},
      {"--from", "INPUT", "Take the nodes and the first suspects from a bundle or a verdict", &flags.from},
      {"--good", "HOSTLIST", "Healthy nodes from outside the job, to test suspects beside", &flags.good},
      {"--repeat", "N", "Runs that a group must pass, for a fault that comes and goes (default 1)",
       count_value(request.spec.repeat, 1, 1000)},
      {"--max-runs", "N", "Pause after this many runs (default 200 times --repeat)",
       count_value(request.max_runs)},
      {"--keep-output", "DIR", "Save what each run prints", &request.output_folder},
      json_option(flags.json)};
  add_section(
      options, "The test",
      {{"--run", "COMMAND", "A shell command with {nodes}, a comma-separated list, and {count}",
        &request.test.command},
       {"--preset", "LAUNCHER", "Run nccl-tests", &flags.preset.launcher, false, fleet::preset_names()},
       {"--recipe", "FILE", "Replay the launch command of a recipe from 'matrix --recipe'", &flags.recipe},
       {"--outcome",
        "RESULT",
        "The result of the next test, run by hand",
        &flags.outcome,
        false,
        {"pass", "fail"}},
       {"--program", "COMMAND", "What a preset runs (default: " + flags.preset.program + ")",
        &flags.preset.program},
       {"--gpus-per-node", "N", "For a preset (default 8)", count_value(flags.preset.gpus_per_node, 1, 1024)},
       {"--launcher-args", "TEXT", "More arguments for a preset's srun, mpirun or kubectl",
        &flags.preset.arguments},
       {"--image", "IMAGE", "The container image for the kubernetes preset", &flags.preset.image},
       {"--resource", "NAME=COUNT",
        "For its pods, in place of the RDMA devices that the nodes offer; may be repeated",
        &flags.preset.resources},
       {"--network", "NAME,...", "Secondary networks to attach to its pods", &flags.preset.networks},
       {"--allow-tcp", "", "Let its runs count though they use no RDMA", &flags.preset.allow_tcp},
       {"--allow-busy", "", "Start through ssh or mpirun even on nodes that run other work",
        &request.test.allow_busy}});
  add_section(
      options, "What fails a run, besides an exit status or wrong values",
      {{"--timeout", "DURATION", "Longer than this (default 30m)", duration_value(request.test.timeout)},
       {"--at-least,--min-busbw", "NUMBER", "A lower figure than this", isolate_bound(request.test.at_least)},
       {"--at-most", "NUMBER", "A higher figure than this", isolate_bound(request.test.at_most)},
       {"--measure", "REGEX",
        "Its one group is the figure (default: the bus bandwidth of nccl-tests, in GB/s)",
        &request.test.measure}});
  return options;
}

}  // namespace

Command isolate_command() {
  const auto flags = std::make_shared<IsolateFlags>();
  return {.name = "isolate", .group = "Act", .options = isolate_options(*flags), .run = [flags] {
            return run_isolate(*flags);
          }};
}

}  // namespace gpuforensics::cli
