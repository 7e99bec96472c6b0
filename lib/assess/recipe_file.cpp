#include "assess/recipe_file.hpp"

#include <fmt/core.h>

#include "assess/yaml_text.hpp"
#include "base/json.hpp"

namespace gpuforensics::assess {
namespace {

constexpr std::string_view recipe_schema = "gpuforensics.recipe/1";

std::string text_or_unknown(const base::Yaml& map, std::string_view key) {
  const base::Yaml* value = map.find(key);
  return value == nullptr || value->is_null() || value->text() == "unknown" ? "" : value->text();
}

RecordedRun parse_trial(const base::Yaml& entry) {
  entry.allow_keys({"outcome", "nodes", "note"});
  const std::vector<std::string> outcomes{"completed", "failed",  "hung",      "running", "cancelled",
                                          "preempted", "timeout", "node_fail", "unknown"};
  const base::Yaml& outcome = entry.at("outcome");
  if (!base::has(outcomes, outcome.text())) {
    throw outcome.error("'" + outcome.text() + "' is not an outcome",
                        "Use one of: " + base::join(outcomes, ", ") + ".");
  }
  return {outcome.text(), text_or_unknown(entry, "nodes"), text_or_unknown(entry, "note")};
}

/// Empty where fewer than two attempts have ended.
std::optional<bool> recurs(const Recipe& recipe) {
  return recipe.outcomes() >= 2 ? std::optional(recipe.failures() >= 2) : std::nullopt;
}

std::string frequency(const Recipe& recipe) {
  return recipe.outcomes() >= 2
             ? fmt::format("{} of {} attempts failed", recipe.failures(), recipe.outcomes())
             : "";
}

}  // namespace

Recipe parse_recipe(std::string_view text, const std::string& file) {
  const base::Yaml document = base::Yaml::parse(text, file);
  require_yaml_schema(document, recipe_schema);
  document.allow_keys({"schema", "image", "launch_command", "nodes", "ranks_per_node", "gpu_mapping",
                       "collective", "collective_size", "application", "last_good_step", "variables",
                       "attempts", "recurs", "frequency"});
  Recipe recipe;
  for (const RecipeField& field : recipe_fields) recipe.*field.member = text_or_unknown(document, field.name);
  if (const base::Yaml* variables = document.find("variables")) {
    for (const base::Yaml& variable : variables->members())
      recipe.variables[variable.key()] = variable.is_null() ? "" : variable.text();
  }
  if (const base::Yaml* attempts = document.find("attempts")) {
    for (const base::Yaml& entry : attempts->items()) recipe.attempts.push_back(parse_trial(entry));
  }
  return recipe;
}

std::string recipe_yaml(const Recipe& recipe) {
  std::string text =
      "# How to make this failure happen again. Fill in what is marked UNKNOWN, list any further attempts, "
      "and\n"
      "# add the file to the evidence with: gpuforensics collect OLD_BUNDLE recipe.yaml -o NEW_BUNDLE\n";
  text += fmt::format("schema: {}\n", recipe_schema);
  const auto add = [&](std::string_view name, const std::string& value, std::string_view hint) {
    text += fmt::format("{}: {}{}{}\n", name, yaml_scalar(value), value.empty() ? "  # UNKNOWN: " : "",
                        value.empty() ? hint : "");
  };
  for (const RecipeField& field : recipe_fields) add(field.name, recipe.*field.member, field.hint);
  text += recipe.variables.empty()
              ? "variables:  # UNKNOWN: each NCCL, CUDA and PyTorch variable, as NAME: VALUE\n"
              : "variables:\n";
  for (const auto& [name, value] : recipe.variables)
    text += fmt::format("  {}: {}\n", yaml_scalar(name), yaml_scalar(value));
  text +=
      "attempts:  # each like {outcome: failed, nodes: gpu01, note: what happened}; or completed, hung, "
      "cancelled\n";
  for (const RecordedRun& trial : recipe.attempts) {
    text += fmt::format("  - {{outcome: {}, nodes: {}, note: {}}}\n", trial.outcome, yaml_scalar(trial.nodes),
                        yaml_scalar(trial.note));
  }
  const auto again = recurs(recipe);
  add("recurs", !again ? "" : *again ? "yes" : "no", "follows from the attempts, once two have ended");
  add("frequency", frequency(recipe), "likewise");
  return text;
}

base::Json to_json(const Recipe& recipe) {
  base::Json document{{"schema", recipe_schema}};
  for (const RecipeField& field : recipe_fields)
    document[std::string(field.name)] = base::or_null(recipe.*field.member);
  document["variables"] = recipe.variables;
  document["attempts"] = base::Json::array();
  for (const RecordedRun& trial : recipe.attempts) {
    document["attempts"].push_back({{"outcome", trial.outcome},
                                    {"nodes", base::or_null(trial.nodes)},
                                    {"note", base::or_null(trial.note)}});
  }
  document["recurs"] = base::or_null(recurs(recipe));
  document["frequency"] = base::or_null(frequency(recipe));
  document["unknown"] = recipe.unknown();
  return document;
}

}  // namespace gpuforensics::assess
