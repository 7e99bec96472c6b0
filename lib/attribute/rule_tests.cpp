#include "attribute/rule_tests.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "attribute/analysis.hpp"
#include "attribute/prefix_tests.hpp"
#include "attribute/rules/rule_checks.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "incident/wording.hpp"

namespace gpuforensics::attribute {
namespace {

const std::vector<base::Yaml>& list_in(const base::Yaml& entry, std::string_view key) {
  static const std::vector<base::Yaml> none;
  const base::Yaml* list = entry.find(key);
  return list != nullptr ? list->items() : none;
}

/// Names each expected field with the value that it has.
std::string unmet(const base::Yaml& example, const Condition::FieldReader& field) {
  const base::Yaml* expect = example.is_map() ? example.find("expect") : nullptr;
  if (expect == nullptr || Condition::parse(*expect).holds(field)) return {};
  std::vector<std::string> seen;
  for (const base::Yaml& member : expect->members())
    seen.push_back(fmt::format("{} is '{}'", member.key(), field(member.key())));
  return "the result differs from 'expect': " + base::join(seen, ", ");
}

std::optional<extract::Event> event_from(const std::string& text, const extract::Pattern& pattern,
                                         const Ruleset& ruleset) {
  base::ThreadPool pool(1);
  bundle::PrefixedSource source(text);
  const extract::Findings findings = ruleset.extractor->extract({.name = "example"}, source, {}, pool);
  for (const extract::Event& event : findings.events) {
    if (event.kind == pattern.kind.id) return event;
  }
  for (const extract::WriterSummary& writer : findings.log.writers) {
    if (pattern.mark != extract::Pattern::Mark::progress || writer.steps.empty()) continue;
    const extract::ProgressPoint& step = writer.steps.front();
    return extract::Event{.place = writer.place,
                          .fields = {{"step", std::to_string(step.step)},
                                     {"total", step.total ? std::to_string(*step.total) : ""},
                                     {"seconds", step.seconds ? fmt::to_string(*step.seconds) : ""}}};
  }
  return std::nullopt;
}

std::string check_line(const base::Yaml& example, const extract::Pattern& pattern, const Ruleset& ruleset) {
  if (example.is_map()) example.allow_keys({"line", "expect"});
  const auto event =
      event_from(example.is_map() ? example.at("line").text() : example.text(), pattern, ruleset);
  if (!event) return "the line does not match, or a stronger pattern takes it";
  return unmet(example, [&](std::string_view name) {
    return incident::place_field(event->place, name).value_or(std::string(event->fields.get(name)));
  });
}

std::string verdict_field(const Verdict& verdict, std::string_view name) {
  if (name == "domain") return verdict.domain;
  if (name == "sub_domain") return verdict.sub_domain;
  if (name == "terminal_state") return std::string(name_of(verdict.terminal_state));
  if (name == "confidence") return std::string(name_of(verdict.confidence));
  if (name == "hardware_implicated")
    return verdict.hardware_implicated ? fmt::format("{}", *verdict.hardware_implicated) : "";
  if (name == "exclude_hosts") return base::format_hostlist(verdict.exclude_hosts);
  if (name == "summary") return verdict.summary;
  if (name == "kind") return verdict.root_cause.kind;
  if (name == "count") return std::to_string(verdict.root_cause.count);
  if (name == "other_causes") return std::to_string(verdict.other_causes.size());
  if (name == "symptoms") return std::to_string(verdict.symptoms.size());
  if (name == "actions") {
    std::string kinds;
    for (const Action& action : verdict.actions) kinds += (kinds.empty() ? "" : " ") + action.kind;
    return kinds;
  }
  return incident::place_field(verdict.root_cause.place, name)
      .value_or(std::string(verdict.root_cause.details.get(name)));
}

std::string check_incident(const base::Yaml& example, const Rule& rule,
                           const std::shared_ptr<const Ruleset>& ruleset) {
  example.allow_keys({"log", "kernel", "files", "nodes", "fires", "expect"});
  example.at("expect");
  std::map<std::string, std::string> files;
  if (const base::Yaml* log = example.find("log")) files["job.log"] = log->text();
  if (const base::Yaml* kernel = example.find("kernel")) files["dmesg.txt"] = kernel->text();
  if (const base::Yaml* others = example.find("files")) {
    for (const base::Yaml& file : others->members()) files[file.key()] = file.text();
  }
  const bundle::Overrides overrides{.nodes = example.text_or("nodes")};
  Verdict verdict;
  try {
    verdict = analyse_texts(files, overrides, ruleset).verdict;
  } catch (const base::Error& error) {
    return error.cause();
  }
  const bool fired = std::any_of(verdict.explanation.begin(), verdict.explanation.end(),
                                 [&](const Firing& f) { return f.rule == rule.id; });
  if (fired != example.boolean_or("fires", true)) return fired ? "the rule fired" : "the rule did not fire";
  return unmet(example, [&](std::string_view name) { return verdict_field(verdict, name); });
}

}  // namespace

ExampleResults run_examples(const std::shared_ptr<const Ruleset>& ruleset,
                            const std::vector<std::string>& prefixes) {
  check_references(*ruleset);
  ExampleResults results;
  const auto record = [&](const std::string& id, const base::Yaml& where, std::string problem) {
    if (problem.empty()) {
      ++results.passed;
    } else {
      results.failures.push_back({id, where.place(), std::move(problem)});
    }
  };
  const auto examples_of = [&](const std::string& id, const base::Yaml& entry) -> std::vector<base::Yaml> {
    if (!prefixes.empty() && std::none_of(prefixes.begin(), prefixes.end(),
                                          [&](const std::string& p) { return id.starts_with(p); }))
      return {};
    if (list_in(entry, "examples").empty()) record(id, entry, "it has no examples");
    return list_in(entry, "examples");
  };
  for (const auto& pattern : ruleset->catalogue.patterns()) {
    if (pattern->expressions.empty()) continue;
    const std::vector<base::Yaml> examples = examples_of(pattern->kind.id, pattern->source);
    for (const base::Yaml& example : examples)
      record(pattern->kind.id, example, check_line(example, *pattern, *ruleset));
    for (const base::Yaml& line : list_in(pattern->source, "counterexamples")) {
      if (!examples.empty())
        record(pattern->kind.id, line, event_from(line.text(), *pattern, *ruleset) ? "the line matches" : "");
    }
  }
  const scan::LogFormats& formats = ruleset->catalogue.formats();
  for (const auto& prefix : formats.prefixes()) {
    const std::vector<base::Yaml> examples = examples_of(prefix->id, prefix->source);
    for (const base::Yaml& example : examples)
      record(prefix->id, example, check_prefix_example(example, *prefix, formats));
    for (const base::Yaml& line : list_in(prefix->source, "counterexamples")) {
      if (!examples.empty()) record(prefix->id, line, check_prefix_counterexample(line, *prefix, formats));
    }
  }
  for (const Rule& rule : ruleset->rules) {
    for (const base::Yaml& example : examples_of(rule.id, rule.source))
      record(rule.id, example, check_incident(example, rule, ruleset));
  }
  return results;
}

}  // namespace gpuforensics::attribute
