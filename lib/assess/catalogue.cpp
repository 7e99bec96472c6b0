#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "assess/catalogue_entries.hpp"
#include "assess/measures.hpp"
#include "base/system/resources.hpp"
#include "base/yaml_values.hpp"

namespace gpuforensics::assess {
namespace {

using base::Yaml;

const std::string& one_of(const Yaml& yaml, const std::vector<std::string>& choices) {
  if (base::has(choices, yaml.text())) return yaml.text();
  throw yaml.error(fmt::format("'{}' cannot be '{}'", yaml.key(), yaml.text()),
                   "Use one of: " + base::join(choices, ", ") + ".");
}

std::optional<attribute::Condition> condition_or_none(const Yaml& entry, std::string_view key) {
  const Yaml* value = entry.find(key);
  return value != nullptr ? std::optional(attribute::Condition::parse(*value)) : std::nullopt;
}

TestEntry parse_test(const Yaml& entry) {
  entry.allow_keys({"fail", "warn", "says"});
  const bool warns = entry.find("warn") != nullptr;
  if (warns == (entry.find("fail") != nullptr))
    throw entry.error("a test needs either 'fail' or 'warn'", "Give one of them.");
  return {warns ? Health::warn : Health::fail, attribute::Condition::parse(entry.at(warns ? "warn" : "fail")),
          entry.at("says").text()};
}

CheckEntry parse_check(const Yaml& entry, const CheckCatalogue& catalogue) {
  entry.allow_keys({"id", "question", "title", "skip_node", "anywhere", "needs", "each", "reads", "value",
                    "tests", "fail_on", "warn_on", "blamed", "same", "if_different", "constraint", "collect",
                    "advice"});
  CheckEntry check{entry.at("id").text(),
                   one_of(entry.at("question"), ids_of(catalogue.headings)),
                   entry.at("title").text(),
                   condition_or_none(entry, "skip_node"),
                   entry.boolean_or("anywhere", false),
                   entry.texts_or_none("needs")};
  if (const Yaml* constraint = entry.find("constraint"))
    check.constraint = one_of(*constraint, ids_of(catalogue.stack.constraints));
  if (const Yaml* each = entry.find("each")) {
    check.each = one_of(*each, {"gpu", "port", "interface", "node", "job"});
    check.reads = entry.at("reads").texts();
  } else if ((check.needs.empty() && check.constraint.empty()) || entry.find("tests") != nullptr) {
    throw entry.error("the check does not say what evidence it rests on",
                      "Give 'each' and 'reads', or 'needs' without 'tests'.");
  }
  check.value = entry.at("value").text();
  if (const Yaml* tests = entry.find("tests")) {
    for (const Yaml& test : tests->items()) check.tests.push_back(parse_test(test));
  }
  check.fail_on = entry.texts_or_none("fail_on");
  check.warn_on = entry.texts_or_none("warn_on");
  check.blamed = condition_or_none(entry, "blamed");
  check.same = entry.texts_or_none("same");
  if (const Yaml* status = entry.find("if_different")) {
    check.if_different = one_of(*status, {"fail", "warn"}) == "warn" ? Health::warn : Health::fail;
  }
  check.collect = entry.text_or("collect");
  check.advice = entry.text_or("advice");
  return check;
}

NeedEntry parse_need(const Yaml& entry) {
  entry.allow_keys({"id", "what", "mandatory", "measure", "any_of", "anywhere", "multi_node", "remedy",
                    "command", "needs_new_run", "gpu_vendor"});
  return {entry.at("id").text(),
          entry.at("what").text(),
          entry.boolean_or("mandatory", true),
          one_of(entry.at("measure"), measure_names()),
          entry.texts_or_none("any_of"),
          entry.boolean_or("anywhere", false),
          entry.boolean_or("multi_node", false),
          entry.at("remedy").text(),
          entry.text_or("command"),
          entry.boolean_or("needs_new_run", false),
          entry.text_or("gpu_vendor")};
}

/// A question that exists already needs only what differs, so that a site can add or change one need.
void add_question(const Yaml& entry, std::vector<QuestionEntry>& questions) {
  entry.allow_keys({"id", "question", "passes_when", "needs"});
  const std::string& id = entry.at("id").text();
  auto known = std::find_if(questions.begin(), questions.end(),
                            [&](const QuestionEntry& other) { return other.id == id; });
  if (known == questions.end()) known = questions.insert(known, {id, entry.at("question").text()});
  known->question = entry.text_or("question", known->question);
  known->passes_when = entry.text_or("passes_when", known->passes_when);
  for (const Yaml& need : entry.at("needs").items()) put_entry(known->needs, parse_need(need));
  if (std::none_of(known->needs.begin(), known->needs.end(),
                   [](const NeedEntry& need) { return need.mandatory; })) {
    throw entry.error("the question has no mandatory need, so it could never fail",
                      "Make one of its needs mandatory.");
  }
}

/// The first decision that holds is taken, and the last built-in one always holds. So a site's new ones go in
/// front.
void add_decisions(const Yaml& entries, std::vector<DecisionEntry>& decisions) {
  std::ptrdiff_t added = 0;
  for (const Yaml& entry : entries.items()) {
    entry.allow_keys({"id", "decision", "when", "because"});
    const std::string& name =
        one_of(entry.at("decision"), {"escalate_now", "collect_once_more", "stop_reproducing"});
    DecisionEntry rule{entry.at("id").text(), Decision::collect_once_more,
                       condition_or_none(entry, "when").value_or(attribute::Condition()),
                       entry.at("because").text()};
    for (const Decision other : {Decision::escalate_now, Decision::stop_reproducing}) {
      if (name == name_of(other)) rule.decision = other;
    }
    const auto is_replaced = [&](const DecisionEntry& known) { return known.id == rule.id; };
    if (std::none_of(decisions.begin(), decisions.end(), is_replaced))
      decisions.insert(decisions.begin() + added++, {rule.id});
    put_entry(decisions, std::move(rule));
  }
}

void add_catalogue_file(const Yaml& file, CheckCatalogue& catalogue) {
  base::require_version(file);
  file.allow_keys({"version", "triage", "checks", "questions", "decisions", "time_bound", "lead_in",
                   "drift_ignores", "stack"});
  if (const Yaml* stack = file.find("stack")) add_stack_data(*stack, catalogue.stack);
  const Yaml none;
  const auto list = [&](std::string_view key) -> const Yaml& {
    return file.find(key) != nullptr ? file.at(key) : none;
  };
  for (const Yaml& entry : list("triage").items()) {
    entry.allow_keys({"id", "title"});
    put_entry(catalogue.headings, {entry.at("id").text(), entry.at("title").text()});
  }
  for (const Yaml& entry : list("checks").items()) put_entry(catalogue.checks, parse_check(entry, catalogue));
  for (const Yaml& entry : list("questions").items()) add_question(entry, catalogue.questions);
  add_decisions(list("decisions"), catalogue.decisions);
  if (const Yaml* bound = file.find("time_bound")) catalogue.time_bound = base::duration_of(*bound);
  if (const Yaml* lead_in = file.find("lead_in")) catalogue.lead_in = base::duration_of(*lead_in);
  base::append(catalogue.drift_ignores, file.texts_or_none("drift_ignores"));
}

}  // namespace

bool fits_any(const std::vector<std::string>& patterns, std::string_view name) {
  return std::any_of(patterns.begin(), patterns.end(), [&](std::string_view pattern) {
    const std::size_t star = pattern.find('*');
    if (star == std::string_view::npos) return name == pattern;
    return name.starts_with(pattern.substr(0, star)) && name.substr(star).ends_with(pattern.substr(star + 1));
  });
}

std::shared_ptr<const CheckCatalogue> load_catalogue(const std::vector<std::string>& paths) {
  auto catalogue = std::make_shared<CheckCatalogue>();
  for (const char* folder : {"matrices/stack/", "matrices/assess/"}) {
    for (const std::string& name : base::resource_names(folder))
      add_catalogue_file(base::resource_yaml(name), *catalogue);
  }
  for (const std::string& path : paths) {
    for (const std::string& file : base::yaml_files_in(path))
      add_catalogue_file(base::load_yaml(file), *catalogue);
  }
  return catalogue;
}

}  // namespace gpuforensics::assess
