#include "attribute/rules/rule_checks.hpp"

#include <fmt/core.h>

#include <map>

#include "attribute/graph/judged_event.hpp"
#include "base/collections.hpp"
#include "base/text.hpp"
#include "incident/wording.hpp"

namespace gpuforensics::attribute {
namespace {

using Words = std::vector<std::string>;

/// A list of more choices than this helps nobody.
constexpr std::size_t most_choices_shown = 60;

template <typename Map>
Words keys_of(const Map& map) {
  Words keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

Words fields_in(std::string_view sentence) {
  Words fields;
  incident::fill_template(sentence, [&](std::string_view name) {
    return fields.emplace_back(name.starts_with("other.") ? name.substr(name.find('.') + 1) : name);
  });
  return fields;
}

Words captures_of(const extract::Pattern& pattern) {
  Words names;
  for (const auto* expressions : {&pattern.expressions, &pattern.followed_by}) {
    for (const base::Regex& expression : *expressions) base::append(names, expression.capture_names());
  }
  return names;
}

void require_known(const std::string& name, const Words& known, std::string_view what,
                   const std::string& place) {
  if (name.empty() || name.ends_with('*') || base::contains(name, "{") || base::has(known, name)) return;
  const auto guess = base::closest(name, known);
  std::string remedy = guess ? fmt::format("Did you mean '{}'?", *guess) : "";
  if (known.size() <= most_choices_shown) {
    remedy += (guess ? " The choices are " : "Use ") + base::join(known, ", ") + ".";
  } else if (!guess) {
    remedy = fmt::format("Define that {}, or see 'gpuforensics rules list'.", what);
  }
  throw base::Error(place, fmt::format("there is no {} '{}'", what, name), remedy);
}

/// The values of the fields that the engine computes.
const Words* computed_choices(std::string_view field) {
  static const Words yes_or_no{"true", "false"};
  static const Words perhaps{"true", "false", "unknown"};
  static const std::map<std::string_view, Words> choices{
      {"on", {"job", "node"}},
      {"domain", {"hardware", "fabric", "software", "job", "infrastructure", "scheduler"}},
      {"phase", {"before", "during", "after", "unknown", "no_job"}},
      {"job_state", {"completed", "failed", "errors", "running", "none"}},
      {"in_job", perhaps},
      {"device_in_job", perhaps},
      {"outlived", yes_or_no},
      {"job_process", yes_or_no},
      {"job_stepped", yes_or_no},
      {"snapshot", yes_or_no},
      {"ended_process", yes_or_no}};
  return base::lookup(choices, field);
}

/// Everything that a rule file may refer to.
class Names {
 public:
  explicit Names(const Ruleset& ruleset)
      : causes_(keys_of(ruleset.causes)),
        remedies_(keys_of(ruleset.remedies)),
        tables_(keys_of(ruleset.tables)),
        fields_(computed_fields.begin(), computed_fields.end()) {
    // "nvidia.restart_imex" is asked for as "restart_imex".
    for (const auto& remedy : ruleset.remedies)
      remedies_.push_back(remedy.first.substr(remedy.first.find('.') + 1));
    base::sort_unique(remedies_);
    for (const auto& pattern : ruleset.catalogue.patterns()) add(*pattern);
    for (const auto& table : ruleset.tables) base::append(fields_, table.second.columns);
    for (const Rule& rule : ruleset.rules) add(rule);
    base::sort_unique(fields_);
  }

  void check_value(std::string_view field, const std::string& value, const std::string& place) const {
    if (field == "kind") require_known(value, kinds_, "kind", place);
    if (field == "cause") require_known(value, causes_, "cause", place);
    if (field == "remedy") require_known(value, remedies_, "remedy", place);
    if (const Words* choices = computed_choices(field)) require_known(value, *choices, field, place);
    if (field != "suspects") return;
    for (const std::string_view cause : base::words(value))
      require_known(std::string(cause), causes_, "cause", place);
  }

  void check(const extract::Pattern& pattern) const {
    const base::Yaml& source = pattern.source;
    const base::Yaml* own_fields = source.find("fields");
    for (const auto& [field, value] : pattern.kind.defaults) {
      const base::Yaml* line = source.find(field);
      if (line == nullptr && own_fields != nullptr) line = own_fields->find(field);
      check_setting(std::string(field), std::string(value),
                    line != nullptr ? line->place() : pattern.kind.place);
    }
    if (const base::Yaml* says = source.find("says")) check_fields(fields_in(says->text()), says->place());
    for (const char* key : {"requires", "varies"}) {
      if (const base::Yaml* names = source.find(key)) check_fields(names->texts(), names->place());
    }
  }

  void check(const Rule& rule) const {
    if (rule.given && rule.given->explains) return;
    const std::string place = rule.source.at("then").place();
    check(rule.when);
    if (rule.given) check(*rule.given, rule.source.at("given").place());
    for (const Relation& relation : rule.unless) check(relation, rule.source.at("unless").place());
    require_known(rule.effect.lookup, tables_, "table", place);
    for (const Effect::Bits& bits : rule.effect.bits) check_fields({bits.from}, place);
    for (const auto& [field, value] : rule.effect.set) {
      const std::string line = rule.source.at("then").at("set").at(field).place();
      check_setting(field, value, line);
      check_fields(fields_in(value), line);
    }
  }

 private:
  void add(const extract::Pattern& pattern) {
    kinds_.push_back(pattern.kind.id);
    for (const auto& field : pattern.kind.defaults) fields_.emplace_back(field.first);
    base::append(fields_, captures_of(pattern));
    base::append(read_, fields_in(pattern.kind.says));
    // A kind without a pattern is made by a reader or a detector. Its fields are those that its sentence
    // names.
    if (pattern.expressions.empty()) base::append(fields_, fields_in(pattern.kind.says));
  }

  void add(const Rule& rule) {
    for (const auto& [field, value] : rule.effect.set) {
      fields_.push_back(field);
      base::append(read_, fields_in(value));
    }
    for (const Effect::Bits& bits : rule.effect.bits) fields_.push_back(bits.field);
    const auto note = [this](const std::string& field, const Words&, const std::string&) {
      read_.push_back(field);
    };
    rule.when.for_each_test(note);
    if (rule.given) rule.given->where.for_each_test(note);
    for (const Relation& relation : rule.unless) relation.where.for_each_test(note);
  }

  /// A file may invent fields of its own. But one that nothing reads, and whose name is close to that of a
  /// field which steers the verdict, is reported as a misspelling.
  void check_setting(const std::string& field, const std::string& value, const std::string& place) const {
    static const Words steering{"blames", "cause",    "confidence", "fatal",    "mechanism",
                                "remedy", "persists", "says",       "suspects", "weight"};
    const auto guess =
        base::has(steering, field) || base::has(read_, field) ? std::nullopt : base::closest(field, steering);
    if (guess && guess->front() == field.front() && field.size() + 1 >= guess->size())
      require_known(field, steering, "field", place);
    check_value(field, value, place);
  }

  void check_fields(const Words& fields, const std::string& place) const {
    for (const std::string& field : fields) {
      if (!incident::place_field({}, field)) require_known(field, fields_, "field", place);
    }
  }

  void check(const Condition& condition) const {
    condition.for_each_test([this](const std::string& field, const Words& values, const std::string& place) {
      check_fields({field}, place);
      for (const std::string& value : values) check_value(field, value, place);
    });
  }

  void check(const Relation& relation, const std::string& place) const {
    check(relation.where);
    for (const Words* fields : {&relation.same, &relation.compatible, &relation.different})
      check_fields(*fields, place);
  }

  Words kinds_;
  Words causes_;
  Words remedies_;
  Words tables_;
  /// The fields that an event can have, and those that a sentence or a condition reads.
  Words fields_;
  Words read_;
};

/// A built-in rule may name one that a site has disabled, and then stays where it is.
void check_rule_order(const std::vector<Rule>& rules) {
  Words ids;
  ids.reserve(rules.size());
  for (const Rule& rule : rules) ids.push_back(rule.id);
  for (const Rule& rule : rules) {
    const base::Yaml* after = rule.source.find("after");
    if (after != nullptr && !after->place().starts_with("rulesets/"))
      require_known(after->text(), ids, "rule", after->place());
  }
}

}  // namespace

void check_references(const Ruleset& ruleset) {
  const Names names(ruleset);
  for (const auto& pattern : ruleset.catalogue.patterns()) names.check(*pattern);
  for (const Rule& rule : ruleset.rules) names.check(rule);
  for (const auto& [name, cause] : ruleset.causes)
    names.check_value("remedy", cause.remedy, "the cause " + name);
  check_rule_order(ruleset.rules);
  for (const auto& [name, table] : ruleset.tables) {
    for (const auto& [key, cells] : table.rows) {
      for (std::size_t i = 0; i < cells.size(); ++i)
        names.check_value(table.columns[i], cells[i], fmt::format("table {}, row {}", name, key));
    }
  }
}

}  // namespace gpuforensics::attribute
