#include "fleet/remediate/policy.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/collections.hpp"
#include "base/system/resources.hpp"
#include "base/text.hpp"
#include "base/yaml_values.hpp"
#include "fleet/config_values.hpp"

namespace gpuforensics::fleet {
namespace {

std::vector<std::string> policy_field_names() {
  const attribute::Verdict blank;
  std::vector<std::string> names;
  for (const auto& field : policy_fields(blank, culprits_of(blank).front(), 0)) names.push_back(field.first);
  return names;
}

std::string choose_from(const std::string& word, const std::vector<std::string>& choices) {
  const auto near = base::closest(word, choices);
  return near ? fmt::format("Did you mean '{}'?", *near)
              : fmt::format("Use one of: {}.", base::join(choices, ", "));
}

std::string policy_choice(const base::Yaml& value, const std::vector<std::string>& choices) {
  if (base::has(choices, value.text())) return value.text();
  throw value.error(fmt::format("'{}' cannot be '{}'", value.key(), value.text()),
                    choose_from(value.text(), choices));
}

/// A misspelt placeholder would reach the site's repair command as it stands.
std::string policy_command(const base::Yaml& value) {
  std::vector<std::string> names = policy_field_names();
  base::append(names, {"bundle", "since", "repaired", "gpuforensics"});
  static const RE2 placeholder(R"((?:^|[^$'%])\{([a-z_]+)\})");
  re2::StringPiece rest(value.text());
  for (std::string name; RE2::FindAndConsume(&rest, placeholder, &name);) {
    if (base::has(names, name)) continue;
    throw value.error(fmt::format("there is no placeholder {{{}}}", name), choose_from(name, names));
  }
  return std::string(base::trim(value.text()));
}

/// A misspelt field or value would make a rule that never holds, or under `not` one that always does.
void check_policy_test(const std::string& field, const std::vector<std::string>& values,
                       const std::string& place) {
  static const std::map<std::string, std::vector<std::string>> allowed{
      {"domain", {"hardware", "fabric", "software", "job", "infrastructure", "scheduler"}},
      {"confidence", {"medium", "high"}},
      {"hardware_implicated", {"true", "false"}},
      {"proof", {"ending", "saved", "collected"}},
      {"partial", {"true", "false"}}};
  const std::vector<std::string> names = policy_field_names();
  if (!base::has(names, field) && !field.starts_with("details.")) {
    throw base::Error(place, fmt::format("a verdict has no field '{}'", field), choose_from(field, names));
  }
  const auto* choices = base::lookup(allowed, field);
  for (const std::string& value : values) {
    if (choices == nullptr || value.ends_with('*') || base::has(*choices, value)) continue;
    throw base::Error(place, fmt::format("no verdict that can drain a node has {} '{}'", field, value),
                      choose_from(value, *choices));
  }
}

PolicyRule parse_policy_rule(const base::Yaml& yaml, const attribute::Condition::Macros& macros) {
  yaml.allow_keys({"id", "why", "when", "action", "repair"});
  PolicyRule rule{yaml.at("id").text(), attribute::Condition::parse(yaml.at("when"), macros)};
  if (yaml.at("when").members().empty()) {
    throw yaml.error("this rule's condition is empty", "Say what it applies to, such as {domain: hardware}.");
  }
  rule.when.for_each_test(check_policy_test);
  if (const auto* action = yaml.find("action"))
    rule.drain = policy_choice(*action, {"drain", "cordon", "ignore"}) != "ignore";
  if (const auto* repair = yaml.find("repair")) rule.repair = policy_command(*repair);
  return rule;
}

void parse_breaker(const base::Yaml& yaml, RemediationPolicy& policy) {
  yaml.allow_keys({"max_nodes", "max_share", "count_others"});
  if (const auto* nodes = yaml.find("max_nodes")) {
    if (nodes->integer() < 0) throw nodes->error("'max_nodes' is negative", "Give a number of nodes.");
    policy.max_nodes = static_cast<std::uint64_t>(nodes->integer());
  }
  if (const auto* share = yaml.find("max_share")) policy.max_share = share_of(*share);
  if (const auto* others = yaml.find("count_others")) policy.count_others = others->boolean();
}

void parse_commands(const base::Yaml& yaml, RemediationPolicy& policy) {
  yaml.allow_keys({"gpus", "collect", "certify", "timeout"});
  if (const auto* gpus = yaml.find("gpus")) policy.gpus_command = policy_command(*gpus);
  if (const auto* certify = yaml.find("certify")) policy.certify_command = policy_command(*certify);
  if (const auto* timeout = yaml.find("timeout")) policy.timeout = base::positive_duration(*timeout);
  if (const auto* collect = yaml.find("collect")) {
    policy.collect_command = policy_command(*collect);
    if (!base::contains(policy.collect_command, "{bundle}")) {
      throw collect->error("the command does not say where the evidence goes", "Make it write to {bundle}.");
    }
  }
}

/// The kind of repair that the verdict advises. The last repair among its actions is the root cause's own,
/// since those that the history adds come first.
std::string remedy_for(const attribute::Verdict& verdict, const attribute::Finding& finding) {
  std::string own(finding.details.get(finding.details.has("remedy") ? "remedy" : "demand"));
  const auto repair = std::find_if(verdict.actions.rbegin(), verdict.actions.rend(), is_repair);
  return own == "rma" || &finding != &verdict.root_cause || repair == verdict.actions.rend() ? own
                                                                                             : repair->kind;
}

RemediationPolicy parse_policy(const base::Yaml& root, const std::string& path) {
  base::require_version(root);
  root.allow_keys({"version", "cluster", "scheduler", "log", "evidence", "max_age", "min_confidence",
                   "breaker", "commands", "macros", "rules"});
  RemediationPolicy policy{.cluster = root.text_or("cluster")};
  if (const auto* scheduler = root.find("scheduler"))
    policy.scheduler = policy_choice(*scheduler, scheduler_names());
  if (const auto* log = root.find("log")) policy.log = beside(path, log->text());
  if (const auto* evidence = root.find("evidence")) policy.evidence = beside(path, evidence->text());
  if (const auto* age = root.find("max_age")) policy.max_age = base::positive_duration(*age);
  if (const auto* least = root.find("min_confidence");
      least && policy_choice(*least, {"medium", "high"}) == "high") {
    policy.min_confidence = attribute::Confidence::high;
  }
  if (const auto* breaker = root.find("breaker")) parse_breaker(*breaker, policy);
  if (const auto* commands = root.find("commands")) parse_commands(*commands, policy);
  attribute::Condition::Macros macros;
  if (const auto* named = root.find("macros")) {
    for (const base::Yaml& macro : named->members()) macros.emplace(macro.key(), macro);
  }
  for (const base::Yaml& rule : root.at("rules").items())
    policy.rules.push_back(parse_policy_rule(rule, macros));
  return policy;
}

}  // namespace

RemediationPolicy load_policy(const std::string& path) { return parse_policy(base::load_yaml(path), path); }

RemediationPolicy default_policy() {
  const char* text = "rules: [{id: hardware, when: {hardware_implicated: true}, repair: manual}]";
  return parse_policy(base::Yaml::parse(text, "the default policy"), "");
}

Placeholders policy_fields(const attribute::Verdict& verdict, const Culprit& culprit,
                           std::uint64_t earlier_drains) {
  const attribute::Finding& finding = *culprit.finding;
  const extract::Place& place = finding.place;
  const auto flag = [](std::optional<bool> value) -> std::string {
    return value ? fmt::format("{}", *value) : "";
  };
  Placeholders fields{{"domain", culprit.domain},
                      {"sub_domain", culprit.sub_domain},
                      {"cause", culprit.sub_domain},
                      {"confidence", std::string(name_of(culprit.confidence))},
                      {"hardware_implicated", flag(culprit.hardware_implicated)},
                      {"terminal_state", std::string(attribute::name_of(verdict.terminal_state))},
                      {"partial", flag(verdict.partial)},
                      {"proof", std::string(name_of(finding.proof))},
                      {"job", verdict.workload.id},
                      {"host", place.host},
                      {"gpu", place.gpu ? std::to_string(*place.gpu) : ""},
                      {"pci", place.pci ? place.pci->text() : ""},
                      {"gpu_uuid", place.gpu_uuid},
                      {"gpu_serial", finding.gpu_serial},
                      {"nic", place.nic},
                      {"kind", finding.kind},
                      {"xid", std::string(finding.details.get("xid"))},
                      {"remedy", remedy_for(verdict, finding)},
                      {"earlier_drains", std::to_string(earlier_drains)}};
  for (const auto& [name, value] : finding.details) fields["details." + std::string(name)] = value;
  return fields;
}

const PolicyRule* first_match(const RemediationPolicy& policy, const Placeholders& fields) {
  const auto read_field = [&](std::string_view name) {
    const std::string* value = base::lookup(fields, std::string(name));
    return value != nullptr ? *value : std::string();
  };
  for (const PolicyRule& rule : policy.rules) {
    if (rule.when.holds(read_field)) return &rule;
  }
  return nullptr;
}

}  // namespace gpuforensics::fleet
