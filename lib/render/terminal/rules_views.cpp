#include "render/terminal/rules_views.hpp"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>

#include "base/collections.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/yaml_values.hpp"
#include "scan/log_formats.hpp"

namespace gpuforensics::render {
namespace {

/// A list shows the start of a sentence or a form. `rules show` has all of it.
constexpr std::size_t rule_text_width = 90;

void emit_yaml(const base::Json& value, YAML::Emitter& out) {
  if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    if (base::contains(text, "\\") && !base::contains(text, "\n")) out << YAML::SingleQuoted;
    out << text;
  } else if (value.is_array()) {
    out << YAML::BeginSeq;
    for (const base::Json& item : value) emit_yaml(item, out);
    out << YAML::EndSeq;
  } else if (value.is_object()) {
    out << YAML::BeginMap;
    for (const auto& member : value.items())
      emit_yaml(member.value(), out << YAML::Key << member.key() << YAML::Value);
    out << YAML::EndMap;
  } else {
    out << YAML::Null;
  }
}

base::Json definition_document(const std::string& id, const std::string& source, const base::Json& body) {
  return {{"schema", "gpuforensics.rule/1"}, {"id", id}, {"source", source}, {"definition", body}};
}

}  // namespace

std::string rules_text(const attribute::Ruleset& ruleset, const Terminal& terminal) {
  std::vector<std::vector<Terminal::Cell>> kinds{
      {{"KIND", Tone::strong}, {"ROLE", Tone::strong}, {"CAUSE", Tone::strong}, {"SAYS", Tone::strong}}};
  for (const auto& pattern : ruleset.catalogue.patterns()) {
    const extract::Kind& kind = pattern->kind;
    kinds.push_back({{kind.id},
                     {std::string(extract::name_of(kind.role))},
                     {std::string(kind.defaults.get("cause"))},
                     {base::shorten(kind.says, rule_text_width), Tone::faint}});
  }
  std::vector<std::vector<Terminal::Cell>> rules{
      {{"RULE", Tone::strong}, {"STAGE", Tone::strong}, {"WHY", Tone::strong}}};
  for (const attribute::Rule& rule : ruleset.rules)
    rules.push_back({{rule.id}, {std::string(name_of(rule.stage))}, {rule.why, Tone::faint}});
  std::vector<std::vector<Terminal::Cell>> prefixes{
      {{"PREFIX", Tone::strong}, {"LAYER", Tone::strong}, {"FORM", Tone::strong}}};
  for (const auto& prefix : ruleset.catalogue.formats().prefixes()) {
    prefixes.push_back(
        {{prefix->id},
         {prefix->source.at("layer").text()},
         {base::shorten(base::printable(prefix->source.at("form").texts().front()), rule_text_width),
          Tone::faint}});
  }
  return terminal.table(prefixes) + '\n' + terminal.table(kinds) + '\n' + terminal.table(rules) +
         fmt::format("\nRuleset {}: {} and {}. 'gpuforensics rules show ID' prints one.\n", ruleset.version,
                     base::counted(kinds.size() - 1, "kind of event", "kinds of event"),
                     base::counted(rules.size() - 1, "rule"));
}

base::Json rules_json(const attribute::Ruleset& ruleset) {
  base::Json kinds = base::Json::array();
  for (const auto& pattern : ruleset.catalogue.patterns()) {
    const extract::Kind& kind = pattern->kind;
    kinds.push_back({{"id", kind.id},
                     {"role", extract::name_of(kind.role)},
                     {"cause", base::or_null(std::string(kind.defaults.get("cause")))},
                     {"says", base::or_null(kind.says)},
                     {"source", kind.place}});
  }
  base::Json rules = base::Json::array();
  for (const attribute::Rule& rule : ruleset.rules) {
    rules.push_back({{"id", rule.id},
                     {"stage", name_of(rule.stage)},
                     {"why", rule.why},
                     {"source", rule.source.place()}});
  }
  base::Json prefixes = base::Json::array();
  for (const auto& prefix : ruleset.catalogue.formats().prefixes()) {
    prefixes.push_back({{"id", prefix->id},
                        {"layer", prefix->source.at("layer").text()},
                        {"source", prefix->source.place()}});
  }
  return {{"schema", "gpuforensics.rules/1"},
          {"ruleset", {{"version", ruleset.version}, {"sha256", ruleset.sha256}}},
          {"kinds", kinds},
          {"rules", rules},
          {"prefixes", prefixes}};
}

base::Json definition_json(const attribute::Ruleset& ruleset, const std::string& id) {
  std::vector<std::string> known;
  const auto listed = [](const base::Yaml& entry) {
    return base::Json::array({base::json_from_yaml(entry)});
  };
  for (const attribute::Rule& rule : ruleset.rules) {
    const char* section = rule.given && rule.given->explains ? "propagation" : "rules";
    if (rule.id == id) return definition_document(id, rule.source.place(), {{section, listed(rule.source)}});
    known.push_back(rule.id);
  }
  for (const auto& pattern : ruleset.catalogue.patterns()) {
    if (pattern->kind.id != id) {
      known.push_back(pattern->kind.id);
      continue;
    }
    base::Json entry = listed(pattern->source);
    entry[0]["artifact"] = pattern->artifact;
    return definition_document(id, pattern->kind.place, {{"kinds", entry}});
  }
  for (const auto& prefix : ruleset.catalogue.formats().prefixes()) {
    if (prefix->id == id)
      return definition_document(id, prefix->source.place(), {{"prefixes", listed(prefix->source)}});
    known.push_back(prefix->id);
  }
  const std::string name = id.substr(0, id.find(':'));
  const std::string key = id.substr(std::min(name.size() + 1, id.size()));
  const attribute::Table* table = base::lookup(ruleset.tables, name);
  if (const std::vector<std::string>* row = table != nullptr ? base::lookup(table->rows, key) : nullptr) {
    base::Json cells = base::Json::array();
    for (const std::string& cell : *row) cells.push_back(base::or_null(cell));
    base::Json body;
    body["tables"][name]["rows"][key] = cells;
    return definition_document(
        id, "the table " + name + ", with the columns " + base::join(table->columns, ", "), body);
  }
  const auto guess = base::closest(id, known);
  throw base::Error("", fmt::format("there is no rule, kind or table row '{}'", id),
                    guess ? fmt::format("Did you mean '{}'?", *guess)
                          : "See 'gpuforensics rules list', or name a row like xid:79.");
}

std::string definition_text(const base::Json& definition) {
  YAML::Emitter out;
  emit_yaml(definition.at("definition"), out);
  return fmt::format("# From {}\n{}\n", base::printable(base::json_text(definition, "source")), out.c_str());
}

std::string example_results_text(const attribute::ExampleResults& results, const Terminal& terminal) {
  std::string out;
  for (const attribute::ExampleFailure& failure : results.failures) {
    out +=
        terminal.paint(Tone::bad, "FAILED ") +
        terminal.paint(Tone::plain, fmt::format("{} ({}): {}", failure.id, failure.place, failure.problem)) +
        '\n';
  }
  return out + fmt::format("{} passed, {} failed\n", results.passed, results.failures.size());
}

base::Json example_results_json(const attribute::ExampleResults& results) {
  base::Json failures = base::Json::array();
  for (const attribute::ExampleFailure& failure : results.failures) {
    failures.push_back({{"id", failure.id}, {"source", failure.place}, {"problem", failure.problem}});
  }
  return {{"schema", "gpuforensics.rules-test/1"},
          {"passed", results.passed},
          {"failed", results.failures.size()},
          {"failures", failures}};
}

}  // namespace gpuforensics::render
