#include <filesystem>
#include <set>

#include "attribute/detectors/detector.hpp"
#include "attribute/rules/ruleset.hpp"
#include "base/collections.hpp"
#include "base/text.hpp"
#include "incident/wording.hpp"
#include "unit/attribute/texts.hpp"

namespace gpuforensics::attribute {
namespace {

using detectors::Detector;

std::vector<Detector> all_detectors() {
  std::vector<Detector> all = detectors::node_detectors();
  base::append(all, detectors::job_detectors());
  return all;
}

/// A kind's captures, or for one that a reader makes, the fields of its sentence.
std::vector<std::string> known_fields_of(const extract::Pattern& pattern) {
  std::vector<std::string> fields;
  for (const auto* expressions : {&pattern.expressions, &pattern.followed_by}) {
    for (const base::Regex& expression : *expressions) base::append(fields, expression.capture_names());
  }
  incident::fill_template(pattern.kind.says,
                          [&](std::string_view name) { return fields.emplace_back(name); });
  return fields;
}

void check_read(const detectors::EventsRead& read, const extract::Catalogue& catalogue,
                std::string& problems) {
  std::vector<std::string> fields;
  bool has_reader = false;
  for (const std::string_view value : base::words(read.values)) {
    bool exists = false;
    for (const auto& pattern : catalogue.patterns()) {
      if (!detectors::selects({read.key, value, ""}, pattern->kind)) continue;
      exists = true;
      has_reader |= pattern->expressions.empty();
      base::append(fields, known_fields_of(*pattern));
    }
    if (!exists) problems += fmt::format("no kind has the {} {}; ", read.key, value);
  }
  // The catalogue does not list every field that a reader in C++ sets.
  for (const std::string_view field : base::words(read.fields)) {
    if (!base::has(fields, field) && !(has_reader && read.key == "kind"))
      problems += fmt::format("{} captures no {}; ", read.values, field);
  }
}

void check_made(const detectors::EventsMade& made, const extract::Catalogue& catalogue,
                std::string& problems) {
  for (const std::string_view kind : base::words(made.kinds)) {
    const extract::Pattern* pattern = catalogue.find(kind);
    if (pattern == nullptr) {
      problems += fmt::format("there is no kind {}; ", kind);
      continue;
    }
    bool is_complete = true;
    const auto known = [&](std::string_view name) {
      const bool is_known = base::has(base::words(made.fields), name) || pattern->kind.defaults.has(name) ||
                            incident::place_field({}, name);
      return std::string(is_known ? "x" : "");
    };
    incident::fill_template(pattern->kind.says, known, &is_complete);
    if (!is_complete) problems += fmt::format("the sentence of {} needs a field that is never set; ", kind);
  }
}

std::string problems_of(const Detector& detector) {
  std::string problems;
  for (const auto& read : detector.reads) check_read(read, load_ruleset()->catalogue, problems);
  for (const auto& made : detector.emits) check_made(made, load_ruleset()->catalogue, problems);
  return problems;
}

/// "kind" or "kind.field", for whatever of an event the detector does not declare.
void note_undeclared(const Detector& detector, const incident::PlacedEvent& event,
                     std::set<std::string>& undeclared) {
  const auto made = std::find_if(detector.emits.begin(), detector.emits.end(), [&](const auto& entry) {
    return base::has(base::words(entry.kinds), event.kind);
  });
  if (made == detector.emits.end()) return void(undeclared.insert(event.kind));
  for (const auto& [name, value] : event.fields) {
    if (!base::has(base::words(made->fields), name)) undeclared.insert(event.kind + "." + std::string(name));
  }
}

}  // namespace

TEST_CASE("the catalogue has every kind and field that a detector declares") {
  for (const Detector& detector : all_detectors()) {
    CAPTURE(std::string(detector.name));
    CHECK(problems_of(detector) == "");
  }
  CHECK(
      problems_of({.reads = {{"kind", "torch.group_statsu", ""}, {"mechanism", "wait", "sequnce"}},
                   .emits = {{"waits.rank_idel waits.rank_idle", "absent"}}}) ==
      "no kind has the kind torch.group_statsu; wait captures no sequnce; there is no kind waits.rank_idel; "
      "the sentence of waits.rank_idle needs a field that is never set; ");
}

TEST_CASE("detectors make only what they declare, on every labelled case and example") {
  std::vector<std::string> inputs;
  for (const auto& entry : std::filesystem::directory_iterator(test::source_path("examples"))) {
    if (entry.is_directory()) inputs.push_back(entry.path());
  }
  for (const auto& entry : std::filesystem::recursive_directory_iterator(test::source_path("tests/cases"))) {
    if (entry.path().filename() == "input") inputs.push_back(entry.path());
  }
  base::ThreadPool pool(1);
  std::set<std::string> undeclared;
  std::size_t made = 0;
  for (const std::string& path : inputs) {
    std::optional<Analysis> analysis;
    try {
      analysis = analyse({.paths = {path}}, {}, load_ruleset(), pool);
    } catch (const base::Error&) {
      continue;  // a case that needs flags, such as one of several jobs
    }
    const incident::Incident& incident = analysis->incident;
    detectors::DetectorInput input{incident,
                                   incident.attempts.empty() ? nullptr : &incident.attempts.front()};
    for (const incident::PlacedEvent& event : incident.events) {
      if (event.attempt.value_or(1) == 1) input.events.push_back(&event);
    }
    for (const Detector& detector : all_detectors()) {
      for (const incident::PlacedEvent& event : detectors::run_detectors({detector}, input)) {
        note_undeclared(detector, event, undeclared);
        ++made;
      }
    }
  }
  CHECK(made > 20);
  CHECK(base::join({undeclared.begin(), undeclared.end()}, " ") == "");
}

}  // namespace gpuforensics::attribute
