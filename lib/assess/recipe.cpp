#include "assess/recipe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "assess/node_evidence.hpp"
#include "assess/recipe_file.hpp"
#include "assess/secrets.hpp"
#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "incident/nodes/versions.hpp"

namespace gpuforensics::assess {
namespace {

using incident::NodeView;

void fill_unknown(std::string& field, std::string_view value) {
  if (field.empty()) field = value;
}

std::string named_hostlist(std::vector<std::string> hosts) {
  std::erase_if(hosts, [](const std::string& host) { return !incident::is_named_host(host); });
  return base::format_hostlist(std::move(hosts));
}

/// Nodes that map their ranks to GPUs alike are named together.
void add_rank_layout(const NodeEvidence& evidence, Recipe& recipe) {
  const incident::Attempt& attempt = *evidence.attempt;
  std::map<std::string, std::vector<std::string>> devices;
  for (const auto& entry : attempt.ranks) {
    const extract::Place& place = entry.second.place;
    if (const auto index = place.gpu ? place.gpu : place.cuda_device)
      devices[place.host].push_back(std::to_string(*index));
  }
  std::map<std::string, std::vector<std::string>> layouts;
  for (const auto& [host, indexes] : devices) layouts[base::join(indexes, ",")].push_back(host);
  std::vector<std::string> parts;
  parts.reserve(layouts.size());
  for (const auto& [layout, hosts] : layouts)
    parts.push_back("GPUs " + layout + " in rank order on " + hosts_text(hosts));
  recipe.gpu_mapping = base::join(parts, "; ");
  const auto nodes = static_cast<int>(attempt.hosts.size());
  const bool knows_all_nodes = attempt.hosts_complete ||
                               std::all_of(attempt.ranks.begin(), attempt.ranks.end(), [](const auto& entry) {
                                 return !entry.second.place.host.empty();
                               });
  if (attempt.world_size && nodes > 0 && knows_all_nodes && *attempt.world_size % nodes == 0) {
    recipe.ranks_per_node = std::to_string(*attempt.world_size / nodes);
  }
}

/// The collective that the cause names or, failing that, the first that a rank timed out in.
void add_collective(const NodeEvidence& evidence, Recipe& recipe) {
  const auto take = [&](const extract::Fields& fields) {
    fill_unknown(recipe.collective, fields.get("operation"));
    if (fields.has("elements"))
      fill_unknown(recipe.collective_size, std::string(fields.get("elements")) + " elements");
  };
  take(evidence.analysis.verdict.root_cause.details);
  for (const incident::PlacedEvent& event : evidence.incident.events) {
    if (event.attempt == evidence.attempt->number) take(event.fields);
  }
  for (const extract::FlightDump& dump : evidence.incident.job_facts.dumps) {
    if (!dump.last || !dump.last->unfinished() || !evidence.attempt->files.contains(dump.file)) continue;
    fill_unknown(recipe.collective, dump.last->name);
    fill_unknown(recipe.collective_size,
                 fmt::format("{} elements of {}", dump.last->inputs, dump.last->type));
  }
}

void add_node_software(const NodeEvidence& evidence, Recipe& recipe) {
  std::map<std::string, std::set<std::string>> variables;
  std::set<std::string> packages;
  for (const NodeView& node : evidence.nodes) {
    for (const extract::Setting& setting : node.facts->settings) {
      if (setting.name == "launch.command") fill_unknown(recipe.launch_command, setting.value);
      if (setting.name == "GIT_COMMIT" || setting.name == "GIT_SHA")
        fill_unknown(recipe.application, "commit " + setting.value);
      if (!base::contains(setting.name, ".") && !is_logins(setting))
        variables[setting.name].insert(setting.value);
    }
    for (const auto& [component, versions] :
         incident::versions_of(evidence.incident, evidence.attempt, node)) {
      if (component == "image") fill_unknown(recipe.image, versions.back()->version);
      if (component.starts_with("pip:")) packages.insert(versions.back()->source.citation.file);
    }
  }
  for (const auto& [name, values] : variables)
    recipe.variables[name] = base::join({values.begin(), values.end()}, " | ");
  if (!packages.empty()) fill_unknown(recipe.application, "the packages in " + *packages.begin());
}

void add_job_attempts(const NodeEvidence& evidence, Recipe& recipe) {
  const attribute::Verdict& verdict = evidence.analysis.verdict;
  for (const incident::Attempt& attempt : evidence.incident.attempts) {
    RecordedRun trial{std::string(attribute::name_of(attempt.state)), named_hostlist(attempt.hosts)};
    const auto refine = [&](incident::TerminalState state, const std::string& cause) {
      trial.outcome = attribute::name_of(state);
      trial.note = base::replace_all(cause, "_", " ");
    };
    if (&attempt == evidence.attempt) refine(verdict.terminal_state, verdict.sub_domain);
    for (const attribute::AttemptGroup& group : verdict.other_attempts) {
      if (base::has(group.attempts, attempt.number)) refine(group.state, group.sub_domain);
    }
    recipe.attempts.push_back(std::move(trial));
  }
}

/// The runs of `gpuforensics isolate`, which gpuforensics-isolate(1) describes. Its last line may be torn.
void add_ledger(const extract::KeptDocument& ledger, Recipe& recipe) {
  for (const std::string_view line : base::lines(ledger.text)) {
    const base::Json entry = base::try_parse_json(line).value_or(base::Json());
    if (base::json_text(entry, "schema") != "gpuforensics.ledger/1") continue;
    fill_unknown(recipe.launch_command, base::json_text(entry, "test"));
    const std::string outcome = base::json_text(entry, "outcome");
    if (base::json_text(entry, "entry") != "attempt" || (outcome != "pass" && outcome != "fail")) continue;
    std::vector<std::string> hosts;
    for (const base::Json& host : base::json_items(entry, "nodes")) hosts.push_back(base::json_text(host));
    const std::string reason = base::json_text(entry, "reason");
    recipe.attempts.push_back({outcome == "fail" ? "failed" : "completed", base::format_hostlist(hosts),
                               "isolation test" + (reason.empty() ? "" : ": " + reason)});
  }
}

/// Lays the operator's recipe over the one from the evidence. The operator's lists began as copies of the
/// evidence's, so only their additions are taken.
void lay_over(const Recipe& given, Recipe& recipe) {
  for (const RecipeField& field : recipe_fields) {
    if (!(given.*field.member).empty()) recipe.*field.member = given.*field.member;
  }
  for (const auto& [name, value] : given.variables) recipe.variables[name] = value;
  std::vector<RecordedRun> unlisted = std::exchange(recipe.attempts, given.attempts);
  for (const RecordedRun& listed : given.attempts) {
    const auto same = std::find_if(unlisted.begin(), unlisted.end(), [&](const RecordedRun& trial) {
      return trial.outcome == listed.outcome || trial.outcome == "unknown" || trial.outcome == "running";
    });
    if (same != unlisted.end()) unlisted.erase(same);
  }
  base::append(recipe.attempts, std::move(unlisted));
}

void hide_secrets(Recipe& recipe) {
  for (const RecipeField& field : recipe_fields) recipe.*field.member = without_secrets(recipe.*field.member);
  for (auto& [name, value] : recipe.variables) value = setting_without_secrets({{}, name, value});
  for (RecordedRun& trial : recipe.attempts) trial.note = without_secrets(trial.note);
}

}  // namespace

std::size_t Recipe::outcomes() const {
  return std::count_if(attempts.begin(), attempts.end(), [](const RecordedRun& trial) {
    return trial.outcome != "unknown" && trial.outcome != "running";
  });
}

std::size_t Recipe::failures() const {
  return std::count_if(attempts.begin(), attempts.end(), [](const RecordedRun& trial) {
    return trial.outcome == "failed" || trial.outcome == "hung" || trial.outcome == "node_fail" ||
           trial.outcome == "timeout";
  });
}

std::vector<std::string> Recipe::unknown() const {
  std::vector<std::string> names;
  for (const RecipeField& field : recipe_fields) {
    if ((this->*field.member).empty()) names.emplace_back(field.name);
  }
  if (variables.empty()) names.emplace_back("variables");
  return names;
}

Recipe build_recipe(const attribute::Analysis& analysis) {
  const NodeEvidence evidence = node_evidence(analysis);
  Recipe recipe;
  add_node_software(evidence, recipe);
  if (const incident::Attempt* attempt = evidence.attempt) {
    recipe.nodes = named_hostlist(attempt->hosts);
    add_rank_layout(evidence, recipe);
    add_collective(evidence, recipe);
    if (!attempt->steps.empty()) recipe.last_good_step = std::to_string(attempt->steps.back().step);
  }
  for (const extract::SchedulerRecord& record : evidence.incident.job_facts.records) {
    fill_unknown(recipe.image, record.details.get("image"));
    fill_unknown(recipe.launch_command, record.details.get("command"));
  }
  add_job_attempts(evidence, recipe);
  for (const std::string_view type : {"isolation_ledger", "recipe"}) {
    for (const extract::KeptDocument& document : evidence.incident.job_facts.documents) {
      if (document.type != type) continue;
      type == "recipe" ? lay_over(parse_recipe(document.text, document.file), recipe)
                       : add_ledger(document, recipe);
    }
  }
  hide_secrets(recipe);
  return recipe;
}

}  // namespace gpuforensics::assess
