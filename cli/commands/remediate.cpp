#include "fleet/remediate/remediate.hpp"

#include <fmt/core.h>

#include <memory>

#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/stop_request.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/saved_verdicts.hpp"
#include "fleet/history/recurrence.hpp"
#include "render/terminal/remediation_text.hpp"

namespace gpuforensics::cli {
namespace {

struct RemediateFlags {
  InputFlags input;
  fleet::RemediationRequest request;
  std::string policy;
  std::string log;
  std::string scheduler;
  std::string history;
  std::string repaired;
  bool json = false;
};

std::vector<attribute::Verdict> verdicts_to_remediate(const RemediateFlags& flags) {
  std::vector<attribute::Verdict> verdicts;
  for (const std::string& given : flags.input.paths) {
    for (const std::string& path : fleet::incidents_in(given)) {
      visit_verdicts(path, flags.input, Attempts::chosen,
                     [&](const auto& verdict) { verdicts.push_back(verdict); });
    }
  }
  if (!flags.history.empty()) {
    fleet::History history(flags.history, fleet::History::Mode::existing);
    for (attribute::Verdict& verdict : verdicts) fleet::escalate_recurrences(verdict, history);
  }
  return verdicts;
}

Exit run_remediate(RemediateFlags& flags) {
  fleet::RemediationPolicy policy =
      flags.policy.empty() ? fleet::default_policy() : fleet::load_policy(flags.policy);
  if (!flags.log.empty()) policy.log = flags.log;
  if (!flags.scheduler.empty()) policy.scheduler = flags.scheduler;
  fleet::RemediationRequest& request = flags.request;
  if (flags.input.paths.empty() && policy.log.empty()) {
    throw base::Error("", "there is no verdict to act on, and no log of nodes that are out",
                      "Name a verdict or a bundle, or give --policy or --log.");
  }
  request.verdicts = verdicts_to_remediate(flags);
  request.ruleset = attribute::load_ruleset(flags.input.rules);
  request.repaired = base::expand_hostlist(flags.repaired);
  request.cancelled = catch_stop_signals();
  request.on_start = [](const fleet::LoggedAction& step) {
    note(fmt::format("{}: {} started.", step.host, step.action));
  };

  const fleet::Remediation result =
      fleet::remediate(policy, *fleet::make_scheduler(policy.scheduler), request);
  for (const std::string& warning : result.warnings) warn(warning);
  if (flags.json) {
    print_json(fleet::to_json(result));
  } else {
    print(render::remediation_text(result, stdout_terminal()));
  }
  if (result.has_errors() || request.cancelled()) return Exit::cannot;
  return result.applied && !result.tripped.empty() ? Exit::check_failed : Exit::ok;
}

}  // namespace

Command remediate_command() {
  const auto flags = std::make_shared<RemediateFlags>();
  fleet::RemediationRequest& request = flags->request;
  std::vector<Option> options{
      {"INPUT", "", "Verdicts, bundles or folders of logs; with none, go on with the nodes that are out",
       &flags->input.paths},
      {"--policy", "FILE", "The site's policy (default: drain where hardware is implicated)", &flags->policy},
      {"--apply", "", "Carry the plan out", &request.apply},
      {"--log", "FILE", "The log of actions, in place of the policy's", &flags->log},
      {"--scheduler", "NAME", "In place of the policy's (default slurm)", &flags->scheduler, false,
       fleet::scheduler_names()},
      {"--history", "DB", "Treat a part's second identical failure as one that needs an RMA",
       &flags->history},
      {"--drain-only", "", "Leave repair and certification to a later run", &request.drain_only},
      {"--repaired", "HOSTLIST", "A person has repaired these nodes, so certify them", &flags->repaired},
      {"--reset-breaker", "", "Reset the circuit breaker", &request.reset_breaker},
      json_option(flags->json)};
  flags->input.add_incident(options);
  flags->input.add_limits(options);
  return {.name = "remediate", .group = "Act", .options = std::move(options), .run = [flags] {
            return run_remediate(*flags);
          }};
}

}  // namespace gpuforensics::cli
