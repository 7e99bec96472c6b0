#include "fleet/remediate/recovery.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/system/output.hpp"
#include "base/text.hpp"
#include "fleet/config_values.hpp"
#include "fleet/remediate/drain_decision.hpp"

namespace gpuforensics::fleet {
namespace {

std::string evidence_folder(const RemediationPolicy& policy) {
  return policy.evidence.empty() ? beside(policy.log, "evidence") : policy.evidence;
}

std::string bundle_path(const RemediationPolicy& policy, const NodeCase& node) {
  if (!node.bundle.empty()) return node.bundle;
  return fmt::format("{}/{}-{}-RAW.tar.zst", evidence_folder(policy), node.host, node.id);
}

std::string command_for(const RemediationPolicy& policy, const NodeCase& node, const std::string& command) {
  Placeholders values = node.fields;
  values["bundle"] = bundle_path(policy, node);
  values["repaired"] =
      base::format_time(std::chrono::floor<std::chrono::seconds>(node.repaired.value_or(base::now())));
  values["gpuforensics"] = own_program();
  return fill_command(command, values);
}

bool needs_repair(const NodeCase& node) {
  return !node.repair_command.empty() && node.repair != NodeCase::Repair::done;
}

/// Why a person must do the repair, as a clause, or "". One that failed or was cut short is never repeated.
std::string obstacle_to_repair(const NodeCase& node) {
  if (node.repair_command == manual_repair) return "the policy leaves its repair to a person";
  if (node.repair == NodeCase::Repair::failed) return "its repair failed";
  if (node.repair == NodeCase::Repair::begun) return "its repair was begun and not seen to end";
  for (const auto& [name, value] : node.fields) {
    if (value.empty() && base::contains(node.repair_command, "{" + name + "}")) {
      return fmt::format("the repair command needs {{{}}}, which the verdict does not give", name);
    }
  }
  return {};
}

LoggedAction waiting_for_person(const NodeCase& node, const std::string& obstacle) {
  return {"repair", node.host, "waiting",
          fmt::format("{}; when it is repaired, give --repaired {}", obstacle, node.host)};
}

LoggedAction waiting_for_suite(const NodeCase& node) {
  return {"certify", node.host, "waiting", "the policy has no certify command, so the node stays out"};
}

class Recovery {
 public:
  Recovery(RemediationRun& run, NodeCase node) : run_(run), node_(std::move(node)) {}

  void advance() {
    if (needs_repair(node_) && !(collect() && repair())) return;
    if (run_.policy.certify_command.empty()) return run_.record(waiting_for_suite(node_));
    if (is_ready_for("certify") && perform("certify", run_.policy.certify_command)) resume();
  }

 private:
  bool collect() {
    if (!node_.bundle.empty()) return true;
    std::error_code failure;
    base::make_folder(evidence_folder(run_.policy));
    // A try that failed may have left a bundle, which is evidence too and is not overwritten.
    std::string bundle = bundle_path(run_.policy, node_);
    const std::string stem = bundle.substr(0, bundle.rfind("-RAW"));
    for (int number = 2; std::filesystem::exists(bundle, failure); ++number) {
      bundle = fmt::format("{}-{}-RAW.tar.zst", stem, number);
    }
    node_.bundle = bundle;
    std::string trouble = execute("collect", run_.policy.collect_command);
    if (trouble.empty() && !std::filesystem::exists(bundle, failure))
      trouble = "the command wrote no " + bundle;
    run_.record(
        {"collect", node_.host, trouble.empty() ? "done" : "failed", trouble.empty() ? bundle : trouble});
    return trouble.empty();
  }

  bool repair() {
    if (const std::string obstacle = obstacle_to_repair(node_); !obstacle.empty()) {
      run_.record(waiting_for_person(node_, obstacle));
      return false;
    }
    if (!run_.log.replay().tripped.empty()) {
      run_.record({"repair", node_.host, "waiting", "the circuit breaker is tripped"});
      return false;
    }
    if (!is_ready_for("repair") || !perform("repair", node_.repair_command)) return false;
    node_.repaired = base::now();
    return true;
  }

  void resume() {
    if (release_if_not_ours(run_, node_, run_.scheduler.nodes())) return;
    run_.begin("resume", node_.host, "");
    run_.scheduler.resume(node_.host);
    run_.record({"resume", node_.host, "done", "it passed certification"});
  }

  /// Asks the scheduler again, since the step before may have taken an hour.
  bool is_ready_for(const std::string& action) {
    if (run_.is_cancelled() || release_if_not_ours(run_, node_, run_.scheduler.nodes())) return false;
    if (!run_.scheduler.is_busy(node_.host)) return true;
    run_.record({action, node_.host, "waiting", "jobs are still running there"});
    return false;
  }

  /// Returns what went wrong, or "".
  std::string execute(const std::string& action, const std::string& command) {
    const std::string filled = command_for(run_.policy, node_, command);
    run_.begin(action, node_.host, filled);
    const base::ProcessResult process = run_in_shell(filled, run_.policy.timeout, run_.request.cancelled);
    if (process.ok()) return {};
    if (run_.is_cancelled()) return "the command was interrupted";
    // certify gives its answer first, on standard output, and only its progress on standard error.
    const std::string_view said = base::trim(process.out);
    if (action == "certify" && process.status == 1 && !said.empty()) {
      return base::shorten(base::lines(said).front(), 200);
    }
    return "the command " + describe_failure(process);
  }

  bool perform(const std::string& action, const std::string& command) {
    const std::string trouble = execute(action, command);
    run_.record({action, node_.host, trouble.empty() ? "done" : "failed", trouble});
    return trouble.empty();
  }

  RemediationRun& run_;
  NodeCase node_;
};

}  // namespace

void RemediationRun::record(const LoggedAction& step) {
  result.steps.push_back(step);
  if (request.apply && step.result != "waiting") log.add(step);
}

void RemediationRun::begin(const std::string& action, const std::string& host,
                           const std::string& detail) const {
  const LoggedAction step{action, host, "started", detail};
  log.add(step);
  if (request.on_start) request.on_start(step);
}

bool release_if_not_ours(RemediationRun& run, const NodeCase& node, const ClusterNodes& nodes) {
  const NodeStatus* status = base::lookup(nodes, node.host);
  if (status != nullptr && is_held_by_us(node, *status)) return false;
  std::string why = "it has left the cluster";
  if (status != nullptr && status->held) {
    why = "somebody else now holds it out, and only they should resume it";
  } else if (status != nullptr) {
    why = node.drained ? "somebody else returned it to service" : "its drain did not take effect";
    if (run.request.apply && !status->reason.empty()) run.scheduler.forget(node.host);
  }
  run.record({"release", node.host, run.request.apply ? "done" : "planned", why});
  return true;
}

void recover(RemediationRun& run, const std::string& host) {
  const auto lock = run.log.try_lock_node(host);
  if (!lock) return run.record({"recover", host, "waiting", "another run is working on it"});
  const RemediationState state = run.log.replay();
  const NodeCase* node = base::lookup(state.open, host);
  if (node == nullptr || !node->drained) return;
  try {
    Recovery(run, *node).advance();
  } catch (const base::Error& error) {
    run.record({"recover", host, "failed", error.what()});
  }
}

void plan_recovery(RemediationRun& run, const NodeCase& node) {
  const auto plan = [&](const std::string& action, const std::string& command) {
    run.record({action, node.host, "planned", command_for(run.policy, node, command)});
  };
  if (needs_repair(node)) {
    if (node.bundle.empty()) plan("collect", run.policy.collect_command);
    if (const std::string obstacle = obstacle_to_repair(node); !obstacle.empty()) {
      return run.record(waiting_for_person(node, obstacle));
    }
    plan("repair", node.repair_command);
  }
  if (run.policy.certify_command.empty()) return run.record(waiting_for_suite(node));
  plan("certify", run.policy.certify_command);
  run.record({"resume", node.host, "planned", "only if it passes certification"});
}

}  // namespace gpuforensics::fleet
