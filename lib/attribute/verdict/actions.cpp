#include "attribute/verdict/actions.hpp"

#include <algorithm>
#include <set>

#include "attribute/advice/job_words.hpp"
#include "attribute/advice/steps.hpp"
#include "attribute/verdict/findings.hpp"
#include "base/collections.hpp"
#include "base/text.hpp"

namespace gpuforensics::attribute {
namespace {

constexpr std::size_t most_checks = 4;
/// One for each GPU of a node. Every node that has a demand is excluded all the same.
constexpr std::size_t most_demands = 8;

/// The repairs that a driver itself asks for. A node that must be rebooted needs none of its other ones.
std::vector<const JudgedEvent*> find_demands(const std::vector<JudgedEvent>& items) {
  std::vector<const JudgedEvent*> demands;
  std::set<std::string_view> rebooting;
  const auto note = [&](const JudgedEvent* item) {
    const std::string_view demand = item->stored("demand");
    if (demand.empty() || (demand == "reboot" && !rebooting.insert(item->place.host).second)) return;
    demands.push_back(item);
  };
  for (const JudgedEvent& item : items) {
    if (!item.is_live() || !item.kind->on_node) continue;
    note(&item);
    std::for_each(item.merged.begin(), item.merged.end(), note);
  }
  std::erase_if(demands, [&](const JudgedEvent* item) {
    return item->stored("demand") != "reboot" && rebooting.contains(item->place.host);
  });
  return demands;
}

/// Adds steps to a verdict's actions, each once.
class ActionList {
 public:
  ActionList(const Ruleset& ruleset, Verdict& verdict) : ruleset_(ruleset), verdict_(verdict) {}

  void add(const ActionTemplate& step, const Finding& finding, std::string_view kind = {}) {
    if (!step_applies(step, finding, ruleset_, verdict_)) return;
    Action action = make_action(step, finding, ruleset_, verdict_);
    if (!kind.empty()) action.kind = kind;
    const bool has_command = !action.command.empty() || !action.command_with_input.empty();
    const auto is_same = [&](const Action& other) {
      return other.command == action.command && other.command_with_input == action.command_with_input &&
             (has_command || other.summary == action.summary);
    };
    if (std::none_of(verdict_.actions.begin(), verdict_.actions.end(), is_same))
      verdict_.actions.push_back(std::move(action));
  }

  /// Returns false if the remedy has no version for `vendor`, which defaults to the job's.
  bool add_remedy(std::string_view name, const Finding& finding, std::string_view vendor = {}) {
    const Workload& job = verdict_.workload;
    const auto* steps = find_remedy(name, job.scheduler, vendor.empty() ? job.gpu_vendor : vendor, ruleset_);
    if (steps == nullptr) return false;
    for (const ActionTemplate& step : *steps) add(step, finding);
    return true;
  }

  bool has(std::initializer_list<std::string_view> kinds) const {
    return std::any_of(verdict_.actions.begin(), verdict_.actions.end(),
                       [&](const Action& action) { return base::has(kinds, action.kind); });
  }

 private:
  const Ruleset& ruleset_;
  Verdict& verdict_;
};

}  // namespace

void plan_actions(const std::vector<JudgedEvent>& items, const JudgedEvent* root, const Ruleset& ruleset,
                  const incident::Incident& incident, Verdict& verdict) {
  const Cause* cause = base::lookup(ruleset.causes, verdict.sub_domain);
  const bool repairs_node = cause != nullptr && cause->excludes_host;
  const std::vector<const JudgedEvent*> demands = find_demands(items);
  for (const JudgedEvent* item : demands) {
    if (!item->place.host.empty()) verdict.exclude_hosts.push_back(item->place.host);
  }
  base::sort_unique(verdict.exclude_hosts, base::natural_less);

  ActionList plan(ruleset, verdict);
  if (repairs_node)
    plan.add_remedy(root->stored("fatal") == "false" ? "drain_slow_node" : "drain", verdict.root_cause);
  if (cause != nullptr) {
    if (!plan.add_remedy(root->stored("remedy"), verdict.root_cause))
      plan.add_remedy(cause->remedy, verdict.root_cause);
    if (!plan.has({"verify"})) plan.add(cause->proof, verdict.root_cause, "verify");
  }
  const bool restarts_node = plan.has({"reboot", "power_cycle", "rma"});
  const bool resets_gpus = plan.has({"reset"});
  for (std::size_t i = 0; i < std::min(demands.size(), most_demands); ++i) {
    const Finding finding = make_finding({demands[i]}, ruleset, incident);
    const std::string_view demand = demands[i]->stored("demand");
    const extract::Place& repaired = verdict.root_cause.place;
    const bool is_reset =
        resets_gpus && demand == "reset" && (!repaired.pci || repaired.pci == finding.place.pci);
    if (finding.place.host == repaired.host && (restarts_node || is_reset)) continue;
    plan.add_remedy("drain", finding);
    plan.add_remedy(demand, finding, gpu_vendor_of(*demands[i], ruleset, verdict.workload.gpu_vendor));
  }
  if (verdict.domain == "ambiguous" && demands.empty()) plan.add_remedy("undecided", verdict.root_cause);
  for (std::size_t i = 0; i < std::min(verdict.candidates.size(), most_checks); ++i) {
    const Finding& candidate = verdict.candidates[i];
    plan.add(ruleset.causes.at(candidate.sub_domain).check, candidate, "investigate");
  }
  if (verdict.workload.attempt > 0) plan.add_remedy("resubmit_elsewhere", verdict.root_cause);
  std::stable_partition(verdict.actions.begin(), verdict.actions.end(),
                        [](const Action& action) { return action.kind == "drain"; });
}

void withhold_resubmission(const Ruleset& ruleset, Verdict& verdict) {
  const bool has_completed = verdict.final_state == TerminalState::completed;
  const bool has_later_attempt = verdict.workload.attempt < verdict.workload.attempts;
  if (!has_completed && !(has_later_attempt && verdict.final_state == TerminalState::running)) return;
  std::erase_if(verdict.actions, [](const Action& action) { return action.kind == "resubmit"; });
  if (!has_later_attempt || verdict.domain == "none") return;
  if (has_completed) verdict.retry = Retry::no;
  base::append(verdict.actions,
               remedy_actions(has_completed ? "completed_later" : "running_again", ruleset, verdict));
}

}  // namespace gpuforensics::attribute
