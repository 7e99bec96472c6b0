#include "fleet/remediate/remediate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "fleet/remediate/drain_decision.hpp"
#include "fleet/remediate/node_check.hpp"
#include "fleet/remediate/recovery.hpp"

namespace gpuforensics::fleet {
namespace {

const char* outcome_of(const RemediationRun& run) { return run.request.apply ? "done" : "planned"; }

/// A plan can be made away from the cluster, and then says what it could not check.
ClusterView look_at_cluster(RemediationRun& run) {
  ClusterView view{.name = run.policy.cluster, .now = base::now()};
  std::string reached;
  try {
    reached = run.scheduler.cluster();
    view.nodes = run.scheduler.nodes();
  } catch (const base::Error& error) {
    if (run.request.apply) throw;
    run.result.warnings.push_back(
        fmt::format("The plan was not checked against the cluster: {}.", error.what()));
  }
  if (!reached.empty() && !view.name.empty() && base::lower(reached) != base::lower(view.name)) {
    throw base::Error("", fmt::format("the policy is for the cluster {}, but this is {}", view.name, reached),
                      "Use this cluster's own policy.");
  }
  if (view.name.empty()) view.name = reached;
  return view;
}

/// What the node itself says against draining it, as a clause, or "".
std::string nodes_objection(RemediationRun& run, const Culprit& culprit, const NodeCase& node) {
  if (run.request.ruleset && needs_node_check(culprit) &&
      node_denies_fault(node.host, culprit.time.value(), run.request.ruleset))
    return "the node was asked, and its kernel log and its GPUs show no such fault";
  if (node.fields.at("gpu_uuid").empty() && node.fields.at("gpu_serial").empty()) return {};
  const base::ProcessResult listing = run_in_shell(fill_command(run.policy.gpus_command, node.fields),
                                                   std::chrono::seconds(30), run.request.cancelled);
  if (was_replaced(node, listing.out)) return "the GPU that failed has been replaced since";
  if (!listing.ok()) {
    run.result.warnings.push_back(
        fmt::format("The GPU of {} is taken to be the one that failed: the command that lists its GPUs {}.",
                    node.host, describe_failure(listing)));
  }
  return {};
}

using NodeObjections = std::map<const attribute::Finding*, std::string>;

/// Asking the nodes can be slow, so this runs before the lock is taken.
NodeObjections ask_nodes(RemediationRun& run, const ClusterView& view) {
  NodeObjections objections;
  if (!view.nodes) return objections;
  for (const attribute::Verdict& verdict : run.request.verdicts) {
    for (const Culprit& culprit : culprits_of_all_attempts(verdict)) {
      const auto [node, refusal] = decide_drain(run.policy, verdict, culprit, view);
      if (!refusal.empty() || run.is_cancelled()) continue;
      objections[culprit.finding] = nodes_objection(run, culprit, node);
    }
  }
  return objections;
}

/// Brings the log up to date with the scheduler, and with what the operator says.
void reconcile(RemediationRun& run, ClusterView& view) {
  RemediationState& state = view.state;
  for (const std::string& host : run.request.repaired) {
    NodeCase* node = base::lookup(state.open, host);
    if (node == nullptr) {
      throw base::Error("--repaired", host + " is not among the nodes that remediation took out",
                        "Leave the flag out to see which those are.");
    }
    node->repair = NodeCase::Repair::done;
    run.record({"repair", host, outcome_of(run), "a person repaired it"});
  }
  if (run.request.reset_breaker && !state.tripped.empty()) {
    state.tripped.clear();
    run.record({"reset", "", outcome_of(run), "the operator reset the circuit breaker"});
  }
  if (!view.nodes) return;
  std::erase_if(state.open, [&](const auto& open) {
    const NodeCase& node = open.second;
    // The run that holds a node's lock may be resuming it at this moment.
    const auto lock = run.request.apply ? run.log.try_lock_node(node.host) : std::nullopt;
    if (run.request.apply && (!lock || !run.log.replay().open.contains(node.host))) return lock.has_value();
    if (release_if_not_ours(run, node, *view.nodes)) {
      if (node.drained) state.returned[node.host] = view.now;
      return true;
    }
    if (!node.drained)
      run.record({"drain", node.host, outcome_of(run), "an earlier run was cut short after draining it"});
    return false;
  });
}

std::string why_not_now(const NodeCase& node, const ClusterView& view, const std::vector<NodeCase>& chosen) {
  const auto same_host = [&](const NodeCase& other) { return other.host == node.host; };
  if (std::any_of(chosen.begin(), chosen.end(), same_host)) return "another of its faults already drains it";
  if (view.state.open.contains(node.host)) return "it is already out";
  if (view.nodes && view.nodes->at(node.host).held) {
    const std::string& reason = view.nodes->at(node.host).reason;
    return "somebody else took it out" + (reason.empty() ? "" : " (" + reason + ")") +
           ", and only they should resume it";
  }
  return {};
}

std::vector<NodeCase> choose_nodes(RemediationRun& run, const ClusterView& view,
                                   const NodeObjections& objections) {
  std::vector<NodeCase> chosen;
  for (const attribute::Verdict& verdict : run.request.verdicts) {
    for (const Culprit& culprit : culprits_of_all_attempts(verdict)) {
      auto [node, refusal] = decide_drain(run.policy, verdict, culprit, view);
      if (refusal.empty() && objections.contains(culprit.finding)) refusal = objections.at(culprit.finding);
      if (refusal.empty()) refusal = why_not_now(node, view, chosen);
      if (refusal.empty()) {
        chosen.push_back(std::move(node));
      } else {
        run.record({"skip", node.host, outcome_of(run), refusal});
      }
    }
  }
  return chosen;
}

/// Many nodes failing at once have a common cause, which draining does not cure: so it drains all or none.
bool breaker_allows(RemediationRun& run, ClusterView& view, const std::vector<NodeCase>& chosen) {
  std::vector<std::string> hosts;
  hosts.reserve(chosen.size());
  for (const NodeCase& node : chosen) hosts.push_back(node.host);
  if (view.state.tripped.empty()) {
    view.state.tripped = breaker_objection(run.policy, view, hosts);
    if (view.state.tripped.empty()) return true;
    run.record({"trip", "", outcome_of(run), view.state.tripped});
  }
  for (const std::string& host : hosts)
    run.record({"skip", host, outcome_of(run), "the circuit breaker is tripped"});
  return false;
}

void drain_node(RemediationRun& run, const NodeCase& node) {
  const std::string why = fmt::format("rule '{}': {}", node.rule, node.summary);
  if (!run.request.apply) return run.record({"drain", node.host, "planned", why});
  run.log.open(node);
  try {
    run.scheduler.drain(node.host, drain_reason(node));
  } catch (const base::Error& error) {
    // A drain that reported an error may still have taken effect, so the case stays open until the next run
    // has
    // read the node's state.
    return run.record({"drain", node.host, "failed", error.what()});
  }
  run.record({"drain", node.host, "done", why});
}

/// Returns the state with this run's drains in it.
RemediationState decide_and_drain(RemediationRun& run) {
  ClusterView view = look_at_cluster(run);
  view.state = run.log.replay();
  const NodeObjections objections = ask_nodes(run, view);
  if (run.is_cancelled()) throw base::Error("", "interrupted before anything was changed", "");

  std::optional<FileLock> lock;
  if (run.request.apply) {
    lock = run.log.lock_decisions();
    view.state = run.log.replay();
    view.nodes = run.scheduler.nodes();
  }
  reconcile(run, view);
  const std::vector<NodeCase> chosen = choose_nodes(run, view, objections);
  if (!chosen.empty() && breaker_allows(run, view, chosen)) {
    for (const NodeCase& node : chosen) {
      drain_node(run, node);
      view.state.open[node.host] = node;
    }
  }
  return view.state;
}

}  // namespace

bool Remediation::has_errors() const {
  return std::any_of(steps.begin(), steps.end(), [](const LoggedAction& step) {
    return step.result == "failed" && step.action != "certify";
  });
}

Remediation remediate(const RemediationPolicy& policy, Scheduler& scheduler,
                      const RemediationRequest& request) {
  if (request.apply && policy.log.empty()) {
    throw base::Error("--apply", "there is no log to keep the actions and the breaker's state in",
                      "Set 'log' in the policy, or give --log FILE. Every run must use the same one.");
  }
  RemediationRun run{policy, scheduler, request, ActionLog(policy.log), {.applied = request.apply}};
  const RemediationState decided = decide_and_drain(run);
  for (const auto& [host, node] : decided.open) {
    if (request.drain_only || run.is_cancelled()) break;
    if (request.apply) {
      recover(run, host);
    } else {
      plan_recovery(run, node);
    }
  }
  const RemediationState after = run.log.replay();
  for (const auto& [host, node] : after.open) {
    if (node.drained) run.result.out.push_back(host);
  }
  run.result.tripped = request.apply ? after.tripped : decided.tripped;
  return std::move(run.result);
}

base::Json to_json(const Remediation& remediation) {
  base::Json steps = base::Json::array();
  for (const LoggedAction& step : remediation.steps) {
    steps.push_back({{"action", step.action},
                     {"host", base::or_null(step.host)},
                     {"result", step.result},
                     {"detail", base::or_null(step.detail)}});
  }
  return {{"schema", "gpuforensics.remediation/1"},
          {"applied", remediation.applied},
          {"steps", steps},
          {"out", remediation.out},
          {"breaker",
           {{"tripped", !remediation.tripped.empty()}, {"reason", base::or_null(remediation.tripped)}}},
          {"warnings", remediation.warnings}};
}

}  // namespace gpuforensics::fleet
