#include "attribute/verdict/actions.hpp"

#include <algorithm>
#include <set>

#include "attribute/verdict/findings.hpp"
#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "incident/wording.hpp"

namespace gpuforensics::attribute {
namespace {

constexpr std::size_t most_checks = 4;
/// One for each GPU of a node. Every node that has a demand is excluded all the same.
constexpr std::size_t most_demands = 8;

bool is_plain_word(std::string_view text) {
  return text.empty() || (text.front() != '-' && base::shell_quote(text) == text);
}

std::string hostlist_word(const std::vector<std::string>& hosts) {
  const bool is_plain = std::all_of(hosts.begin(), hosts.end(), is_plain_word);
  return hosts.empty() || !is_plain ? "" : base::shell_quote(base::format_hostlist(hosts));
}

/// The hosts as kubectl takes them: each by its Node's exact name, as a word of its own.
std::string kubernetes_nodes(std::vector<std::string> hosts, const Workload& workload) {
  for (std::string& host : hosts) {
    const auto exact = std::find_if(workload.node_names.begin(), workload.node_names.end(),
                                    [&](const std::string& name) { return name.starts_with(host + "."); });
    if (exact != workload.node_names.end()) host = *exact;
  }
  return std::all_of(hosts.begin(), hosts.end(), is_plain_word) ? base::join(hosts, " ") : "";
}

std::string action_field(std::string_view name, const Finding& finding, const Verdict& verdict) {
  const extract::Place& place = finding.place;
  // An index changes inside a cgroup, so a command never names a GPU by one.
  if (name == "gpu_id") return !place.gpu_uuid.empty() ? place.gpu_uuid : place.pci ? place.pci->text() : "";
  if (name == "port_id") return place.nic.starts_with("mlx") || !place.pci ? place.nic : place.pci->text();
  if (name == "serial") return finding.gpu_serial;
  if (name == "job") return verdict.workload.id;
  if (name == "sub_domain") return verdict.sub_domain.empty() ? verdict.domain : verdict.sub_domain;
  if (name == "first_line")
    return finding.evidence.empty()
               ? ""
               : finding.evidence.front().file + ":" + std::to_string(finding.evidence.front().line);
  return incident::place_field(place, name).value_or(std::string(finding.details.get(name)));
}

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
    const bool is_needed = step.needs.empty() ||
                           (step.needs == "exclude" ? !verdict_.exclude_hosts.empty()
                                                    : !action_field(step.needs, finding, verdict_).empty());
    if (step.summary.empty() || !is_needed) return;
    Action action = make_action(step, finding, verdict_);
    if (!kind.empty()) action.kind = kind;
    const auto is_same = [&](const Action& other) {
      return other.command == action.command && (!action.command.empty() || other.summary == action.summary);
    };
    if (std::none_of(verdict_.actions.begin(), verdict_.actions.end(), is_same))
      verdict_.actions.push_back(std::move(action));
  }

  /// A vendor's own version of a remedy, "amd.reset", takes the place of the plain one.
  void add_remedy(std::string_view name, const Finding& finding, std::string_view vendor = {}) {
    const std::vector<ActionTemplate>* steps =
        base::lookup(ruleset_.remedies, std::string(vendor) + "." + std::string(name));
    if (steps == nullptr) steps = base::lookup(ruleset_.remedies, name);
    if (steps == nullptr) return;
    for (const ActionTemplate& step : *steps) add(step, finding);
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

Action make_action(const ActionTemplate& step, const Finding& finding, const Verdict& verdict) {
  const auto field = [&](std::string_view name) { return action_field(name, finding, verdict); };
  const bool on_kubernetes = verdict.workload.scheduler == "kubernetes" && !step.kubernetes_command.empty();
  const auto word = [&](std::string_view name) {
    if (on_kubernetes && name == "exclude") return kubernetes_nodes(verdict.exclude_hosts, verdict.workload);
    if (on_kubernetes && name == "host") return kubernetes_nodes({finding.place.host}, verdict.workload);
    if (name == "exclude") return hostlist_word(verdict.exclude_hosts);
    if (name == "job_hosts") return hostlist_word(verdict.workload.hosts);
    if (name == "suspect_hosts")
      return hostlist_word(finding.place.host.empty() ? verdict.workload.hosts
                                                      : std::vector{finding.place.host});
    std::string value = field(name);
    return is_plain_word(value) ? value : "";
  };
  bool complete = is_plain_word(finding.place.host);
  const std::string command =
      incident::fill_template(on_kubernetes ? step.kubernetes_command : step.command, word, &complete);
  return {step.kind, incident::fill_template(step.summary, field), complete && command != "-" ? command : ""};
}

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
    plan.add_remedy(root->stored("remedy").empty() ? std::string_view(cause->remedy) : root->stored("remedy"),
                    verdict.root_cause, root->stored("vendor"));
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
    plan.add_remedy(demand, finding, demands[i]->stored("vendor"));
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

}  // namespace gpuforensics::attribute
