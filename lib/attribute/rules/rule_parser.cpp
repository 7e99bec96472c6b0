#include "attribute/rules/rule_parser.hpp"

#include <fmt/core.h>

#include <array>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "base/yaml_values.hpp"
#include "extract/platforms.hpp"

namespace gpuforensics::attribute {
namespace {

std::optional<base::Duration> parse_within(const base::Yaml& yaml) {
  const base::Yaml* within = yaml.find("within");
  return within != nullptr ? std::optional(base::duration_of(*within)) : std::nullopt;
}

/// The condition for a fault or symptom with one of the mechanisms listed under `key`. Without that key, it
/// is for any event of the role `otherwise`.
Condition parse_mechanisms(const base::Yaml& row, std::string_view key, const std::string& otherwise) {
  const base::Yaml* mechanisms = row.find(key);
  if (mechanisms == nullptr) return Condition::one_of("role", {otherwise});
  for (const std::string& name : mechanisms->texts()) extract::require_choice("mechanism", name, *mechanisms);
  return Condition::all_of(
      {Condition::one_of("mechanism", mechanisms->texts()), Condition::one_of("role", {"fault", "symptom"})});
}

Relation parse_relation(const base::Yaml& yaml, const Condition::Macros& macros) {
  yaml.allow_keys({"where", "same", "compatible", "different", "order", "within", "stronger"});
  Relation relation{.where = Condition::parse(yaml.at("where"), macros),
                    .same = yaml.texts_or_none("same"),
                    .compatible = yaml.texts_or_none("compatible"),
                    .different = yaml.texts_or_none("different"),
                    .stronger = yaml.boolean_or("stronger", false)};
  if (const base::Yaml* order = yaml.find("order")) {
    relation.order =
        static_cast<Relation::Order>(order->choice({"any", "before", "not_after", "after", "not_before"}));
  }
  relation.within = parse_within(yaml);
  return relation;
}

Effect parse_effect(const base::Yaml& yaml) {
  const std::vector<std::string> outcomes{"keep", "dismiss", "demote", "merge", "promote", "sideline"};
  Effect effect;
  if (yaml.is_scalar()) {
    effect.outcome = static_cast<Effect::Outcome>(yaml.choice(outcomes));
    return effect;
  }
  yaml.allow_keys({"bits", "lookup", "set", "do", "locates"});
  if (const base::Yaml* all_bits = yaml.find("bits")) {
    for (const base::Yaml& bits : all_bits->members()) {
      bits.allow_keys({"from", "shift", "mask"});
      const std::int64_t shift = bits.at("shift").integer();
      if (shift < 0 || shift > 63) throw bits.error("no such shift", "Give 0 to 63.");
      effect.bits.push_back({bits.key(), bits.at("from").text(), static_cast<int>(shift),
                             static_cast<std::uint64_t>(bits.at("mask").integer())});
    }
  }
  effect.lookup = yaml.text_or("lookup");
  if (const base::Yaml* set = yaml.find("set")) {
    for (const base::Yaml& field : set->members()) {
      const std::string value = field.is_null() ? "" : base::join(field.texts(), " ");
      extract::require_choice(field.key(), value, field);
      effect.set.emplace_back(field.key(), value);
    }
  }
  if (const base::Yaml* outcome = yaml.find("do"))
    effect.outcome = static_cast<Effect::Outcome>(outcome->choice(outcomes));
  effect.locates = yaml.boolean_or("locates", false);
  return effect;
}

ActionTemplate parse_step(const base::Yaml& yaml, const extract::Platforms& platforms) {
  std::vector<std::string> keys{"kind", "summary", "command", "needs"};
  std::map<std::string, std::string, std::less<>> scheduler_commands;
  for (const auto& scheduler : platforms.schedulers()) {
    keys.push_back(scheduler.first);
    if (const base::Yaml* command = yaml.find(scheduler.first))
      scheduler_commands[scheduler.first] = command->text();
  }
  for (const base::Yaml& member : yaml.members()) {
    if (base::has(keys, member.key())) continue;
    const std::optional<std::string> guess = base::closest(member.key(), keys);
    throw member.error(
        fmt::format("unknown key '{}'", member.key()),
        guess ? fmt::format("Did you mean '{}'?", *guess) : "Use " + base::join(keys, ", ") + ".");
  }
  return {.kind = yaml.text_or("kind"),
          .summary = yaml.at("summary").text(),
          .command = yaml.text_or("command"),
          .scheduler_commands = std::move(scheduler_commands),
          .needs = yaml.text_or("needs")};
}

}  // namespace

Rule parse_rule(const base::Yaml& entry, const Condition::Macros& macros) {
  entry.allow_keys(
      {"id", "why", "stage", "after", "when", "given", "unless", "then", "examples", "disabled"});
  Rule rule{.id = entry.at("id").text(),
            .why = std::string(base::trim(entry.at("why").text())),
            .stage = static_cast<Stage>(entry.at("stage").choice({"early", "filter", "refine"})),
            .when = Condition::parse(entry.at("when"), macros),
            .effect = parse_effect(entry.at("then")),
            .source = entry};
  if (const base::Yaml* given = entry.find("given")) rule.given = parse_relation(*given, macros);
  if (const base::Yaml* unless = entry.find("unless"); unless != nullptr && unless->is_map()) {
    rule.unless.push_back(parse_relation(*unless, macros));
  } else if (unless != nullptr) {
    for (const base::Yaml& relation : unless->items())
      rule.unless.push_back(parse_relation(relation, macros));
  }
  if (!rule.given && (rule.effect.outcome == Effect::Outcome::merge || rule.effect.locates)) {
    throw entry.at("then").error("this needs another event to act on", "Add 'given' to say which.");
  }
  return rule;
}

Rule parse_propagation(const base::Yaml& row) {
  row.allow_keys({"id", "why", "cause", "explains", "scope", "order", "within", "stronger", "at_least",
                  "locates", "examples", "disabled"});
  Relation cause{.where = parse_mechanisms(row, "cause", "fault"),
                 .within = parse_within(row),
                 .stronger = row.boolean_or("stronger", false),
                 .explains = true};
  const std::string& scope = row.at("scope").text();
  row.at("scope").choice({"rank", "process", "host", "other_ranks", "job"});
  if (scope == "rank") cause.same = {"rank"};
  if (scope == "process") cause.compatible = {"rank", "host"};
  if (scope == "host") cause.compatible = {"host"};
  if (scope == "other_ranks") cause.different = {"rank"};
  if (const base::Yaml* order = row.find("order")) {
    using Order = Relation::Order;
    cause.order = std::array{Order::any, Order::not_after, Order::before, Order::ended_before}.at(
        order->choice({"any", "not_after", "before", "ended_before"}));
  }
  if (const base::Yaml* level = row.find("at_least")) {
    extract::require_choice("weight", level->text(), *level);
    cause.at_least = extract::level_named(level->text()).value_or(extract::Level::none);
  }
  return {.id = row.at("id").text(),
          .why = std::string(base::trim(row.at("why").text())),
          .when = parse_mechanisms(row, "explains", "symptom"),
          .given = std::move(cause),
          .effect = {.outcome = Effect::Outcome::demote, .locates = row.boolean_or("locates", false)},
          .source = row};
}

void parse_table(const base::Yaml& entry, Table& table) {
  entry.allow_keys({"key", "columns", "rows"});
  if (table.columns.empty() || entry.find("columns") != nullptr)
    table = {entry.at("key").texts(), entry.at("columns").texts(), {}};
  for (const base::Yaml& row : entry.at("rows").members()) {
    std::vector<std::string> cells;
    for (const base::Yaml& cell : row.items()) {
      if (cells.size() == table.columns.size()) {
        throw row.error("this row has more cells than the table has columns",
                        "Quote a cell that holds a comma.");
      }
      if (!cell.is_null()) extract::require_choice(table.columns[cells.size()], cell.text(), cell);
      cells.push_back(cell.is_null() ? "" : cell.text());
    }
    table.rows[row.key()] = std::move(cells);
  }
}

Cause parse_cause(const base::Yaml& entry, const extract::Platforms& platforms) {
  entry.allow_keys({"domain", "mechanism", "title", "hardware", "retry", "excludes_host", "device", "remedy",
                    "check", "proof"});
  entry.at("domain").choice({"hardware", "fabric", "software", "job", "infrastructure", "scheduler"});
  Cause cause{.domain = entry.at("domain").text(),
              .title = entry.at("title").text(),
              .retry = static_cast<Retry>(entry.at("retry").choice({"unknown", "no", "yes"})),
              .excludes_host = entry.boolean_or("excludes_host", false),
              .device = entry.text_or("device"),
              .remedy = entry.at("remedy").text()};
  if (const base::Yaml* mechanism = entry.find("mechanism")) {
    extract::require_choice("mechanism", mechanism->text(), *mechanism);
    cause.mechanism = extract::mechanism_named(mechanism->text());
  }
  if (!cause.device.empty()) entry.at("device").choice({"gpu", "nic"});
  if (entry.at("hardware").text() != "unknown") cause.hardware = entry.at("hardware").boolean();
  if (const base::Yaml* check = entry.find("check")) cause.check = parse_step(*check, platforms);
  if (const base::Yaml* proof = entry.find("proof")) cause.proof = parse_step(*proof, platforms);
  return cause;
}

std::vector<ActionTemplate> parse_remedy(const base::Yaml& entry, const extract::Platforms& platforms) {
  std::vector<ActionTemplate> steps;
  for (const base::Yaml& step : entry.items()) {
    step.at("kind");
    steps.push_back(parse_step(step, platforms));
  }
  return steps;
}

}  // namespace gpuforensics::attribute
