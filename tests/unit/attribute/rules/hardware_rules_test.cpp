#include <algorithm>
#include <string>

#include "attribute/rules/ruleset.hpp"
#include "base/collections.hpp"
#include "unit/attribute/texts.hpp"

namespace gpuforensics::attribute {
namespace {

bool is_hardware_cause(const Ruleset& ruleset, std::string_view name) {
  const Cause* cause = base::lookup(ruleset.causes, name);
  return cause != nullptr && cause->hardware == true;
}

bool looks_up_hardware(const Ruleset& ruleset, const Rule& rule) {
  const Table* table = base::lookup(ruleset.tables, rule.effect.lookup);
  if (table == nullptr) return false;
  return std::any_of(table->rows.begin(), table->rows.end(), [&](const auto& row) {
    return std::any_of(row.second.begin(), row.second.end(),
                       [&](const std::string& cell) { return is_hardware_cause(ruleset, cell); });
  });
}

/// It names a hardware cause, or brings an event into play that one of its examples then blames on hardware.
bool blames_hardware(const Ruleset& ruleset, const Rule& rule) {
  bool raises = rule.effect.outcome == Effect::Outcome::promote;
  for (const auto& [field, value] : rule.effect.set) {
    if (field == "cause" && is_hardware_cause(ruleset, value)) return true;
    raises |= field == "phase" || (field == "role" && value == "fault");
  }
  const auto& examples = rule.source.at("examples").items();
  const auto expects_hardware = [&](const base::Yaml& example) {
    return is_hardware_cause(ruleset, example.at("expect").text_or("sub_domain"));
  };
  return looks_up_hardware(ruleset, rule) ||
         (raises && std::any_of(examples.begin(), examples.end(), expects_hardware));
}

}  // namespace

TEST_CASE("each built-in pattern and rule that blames hardware has lines on which it must not fire") {
  const auto ruleset = load_ruleset();
  int checked = 0;
  for (const auto& pattern : ruleset->catalogue.patterns()) {
    if (pattern->expressions.empty() || !is_hardware_cause(*ruleset, pattern->kind.defaults.get("cause")))
      continue;
    ++checked;
    CHECK_MESSAGE(pattern->source.find("counterexamples") != nullptr, pattern->kind.id,
                  " needs counterexamples");
  }
  for (const Rule& rule : ruleset->rules) {
    if (!blames_hardware(*ruleset, rule)) continue;
    ++checked;
    const auto& examples = rule.source.at("examples").items();
    const auto is_negative = [](const base::Yaml& example) { return !example.boolean_or("fires", true); };
    CHECK_MESSAGE(std::any_of(examples.begin(), examples.end(), is_negative), rule.id,
                  " needs an example with 'fires: false'");
  }
  CHECK(checked > 50);
}

}  // namespace gpuforensics::attribute
