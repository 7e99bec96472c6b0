#include "attribute/verdict/exclusion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "attribute/advice/steps.hpp"
#include "attribute/verdict/proof.hpp"
#include "base/collections.hpp"
#include "base/hash_map.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"

namespace gpuforensics::attribute {
namespace {

bool is_node_cause(const Ruleset& ruleset, std::string_view name) {
  const Cause* cause = base::lookup(ruleset.causes, name);
  return cause != nullptr && cause->excludes_host;
}

/// The causes that put a node into `exclude_hosts`, each with what its own verdict says of it.
std::vector<Finding> excluding_causes(const Verdict& verdict, const Ruleset& ruleset) {
  std::vector<Finding> causes{verdict.root_cause};
  base::append(causes, verdict.other_causes);
  std::erase_if(causes, [&](const Finding& cause) {
    const std::vector<std::string>& ran_on = verdict.workload.hosts;
    return !base::has(verdict.exclude_hosts, cause.place.host) ||
           !(ran_on.empty() || base::has(ran_on, cause.place.host));
  });
  for (Finding& finding : causes) {
    finding.details.set("confidence", std::string(name_of(verdict.confidence)));
    const Cause* cause = base::lookup(ruleset.causes, finding.sub_domain);
    if (cause != nullptr && !finding.details.has("remedy")) finding.details.set("remedy", cause->remedy);
    if (!finding.time.utc()) finding.time = {.nominal = verdict.workload.end};
  }
  return causes;
}

}  // namespace

void require_proof(const std::vector<EventGroup>& faults, const Ruleset& ruleset, const ProofSources& sources,
                   std::vector<JudgedEvent>& items, Verdict& verdict) {
  const ProofFinder finder(sources, items, ruleset, verdict.terminal_state);
  std::set<std::string> proven;
  for (std::size_t i = 0; i < faults.size(); ++i) {
    const std::string& host = faults[i].front()->place.host;
    Proof proof = Proof::none;
    for (const JudgedEvent* item : faults[i]) {
      if (item->place.host == host) proof = std::max(proof, finder.proof_of(*item));
    }
    if (proves(proof) && is_node_cause(ruleset, faults[i].front()->stored("cause"))) proven.insert(host);
    if (i <= verdict.other_causes.size())
      (i == 0 ? verdict.root_cause : verdict.other_causes[i - 1]).proof = proof;
  }
  std::erase_if(verdict.exclude_hosts, [&](const std::string& host) { return !proven.contains(host); });
  for (JudgedEvent& item : items) {
    if (!item.stored("demand").empty() && !proves(finder.proof_of(item))) item.set("demand", "-");
  }
}

void withhold_unproven_repair(const Ruleset& ruleset, Verdict& verdict) {
  if (proves(verdict.root_cause.proof) || !is_node_cause(ruleset, verdict.sub_domain)) return;
  constexpr std::array<std::string_view, 3> harmless{"drain", "resubmit", "investigate"};
  std::erase_if(verdict.actions, [&](const Action& action) { return !base::has(harmless, action.kind); });
  const std::vector<Action> steps =
      remedy_actions(verdict.root_cause.proof == Proof::denied ? "denied" : "unproven", ruleset, verdict);
  verdict.actions.insert(verdict.actions.begin(), steps.begin(), steps.end());
  verdict.retry = Retry::unknown;
}

void exclude_for_other_attempts(const std::vector<const Verdict*>& others, const Ruleset& ruleset,
                                Verdict& verdict) {
  const bool excluded_before = !verdict.exclude_hosts.empty();
  const std::vector<Action> old_resubmission = remedy_actions("resubmit_elsewhere", ruleset, verdict);
  base::HashMap<int, AttemptGroup*> group_of;
  for (AttemptGroup& group : verdict.other_attempts) {
    for (const int attempt : group.attempts) group_of[attempt] = &group;
  }
  std::vector<Action> drains;
  for (const Verdict* other : others) {
    if (other->exclude_hosts.empty()) continue;
    const int attempt = other->workload.attempt;
    if (AttemptGroup* const* group = base::lookup(group_of, attempt)) {
      // Where a node failed in several attempts, only its latest fault is kept.
      std::erase_if((*group)->causes,
                    [&](const Finding& cause) { return base::has(other->exclude_hosts, cause.place.host); });
      base::append((*group)->causes, excluding_causes(*other, ruleset));
    }
    std::vector<std::string> added = other->exclude_hosts;
    std::erase_if(added, [&](const std::string& host) { return base::has(verdict.exclude_hosts, host); });
    if (added.empty()) continue;
    base::append(verdict.exclude_hosts, added);
    base::append(verdict.workload.node_names, other->workload.node_names);
    base::append(verdict.workload.pod_hosts, other->workload.pod_hosts);
    base::sort_unique(verdict.workload.pod_hosts);
    for (Action action : other->actions) {
      if (action.kind != "drain") continue;
      action.summary =
          fmt::format("Keep new jobs off {}, which failed in attempt {}. --attempt {} shows its repair.",
                      base::format_hostlist(added), attempt, attempt);
      drains.push_back(std::move(action));
    }
  }
  base::sort_unique(verdict.exclude_hosts, base::natural_less);
  if (drains.empty()) return;
  std::erase_if(verdict.actions, [&](const Action& action) {
    const auto is_same = [&](const Action& old) { return old.summary == action.summary; };
    return action.kind == "wait" ||
           (excluded_before && std::any_of(old_resubmission.begin(), old_resubmission.end(), is_same));
  });
  const auto after_drains = std::find_if(verdict.actions.begin(), verdict.actions.end(),
                                         [](const Action& action) { return action.kind != "drain"; });
  verdict.actions.insert(after_drains, drains.begin(), drains.end());
  base::append(verdict.actions, remedy_actions("resubmit_elsewhere", ruleset, verdict));
}

std::vector<std::string> wholly_collected_hosts(const bundle::InputReport& input) {
  if (input.damaged) return {};
  using Status = bundle::Record::Status;
  std::set<std::string> reached;
  std::set<std::string> cut;
  for (const bundle::Record& record : input.records) {
    const bool is_cut = record.status == Status::timed_out || record.status == Status::unreachable;
    if (!record.host.empty()) (is_cut ? cut : reached).insert(base::short_host(record.host));
  }
  std::vector<std::string> whole;
  std::set_difference(reached.begin(), reached.end(), cut.begin(), cut.end(), std::back_inserter(whole));
  return whole;
}

}  // namespace gpuforensics::attribute
