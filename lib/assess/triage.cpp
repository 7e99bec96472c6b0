#include "assess/triage.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "assess/catalogue_entries.hpp"
#include "assess/compatibility/stack_check.hpp"
#include "assess/described_events.hpp"
#include "assess/drift.hpp"
#include "assess/subjects.hpp"
#include "attribute/advice/check_command.hpp"
#include "incident/wording.hpp"

namespace gpuforensics::assess {
namespace {

constexpr std::size_t most_observations = 16;
constexpr std::size_t most_distinct_values = 4;

using Subjects = std::vector<const Subject*>;

/// A field over several subjects: "24 to 31", or its distinct values.
std::string range_of(const Subjects& subjects, std::string_view field) {
  std::vector<std::string> values;
  for (const Subject* subject : subjects) {
    if (const extract::Reading* reading = subject->fields.find(field)) values.push_back(reading->value);
  }
  base::sort_unique(values, base::natural_less);
  const bool are_numbers = !field.starts_with("version.") &&
                           std::all_of(values.begin(), values.end(), [](const std::string& value) {
                             return base::parse_double(value).has_value();
                           });
  if (are_numbers && values.size() > 1) {
    const auto [least, most] =
        std::minmax_element(values.begin(), values.end(), [](const std::string& a, const std::string& b) {
          return base::parse_double(a) < base::parse_double(b);
        });
    return *least + " to " + *most;
  }
  if (values.size() > most_distinct_values) {
    values.resize(most_distinct_values);
    values.emplace_back("…");
  }
  return base::join(values, ", ");
}

std::string say(const std::string& text, const Subjects& subjects) {
  const std::string said = incident::fill_template(text, [&](std::string_view field) {
    const std::string_view name = field.starts_with("size.") ? field.substr(5) : field;
    const std::string range = field == "count" ? std::to_string(subjects.size()) : range_of(subjects, name);
    const auto bytes = name != field ? base::parse_size(range) : std::nullopt;
    return bytes ? base::format_size(*bytes) : range;
  });
  const std::string_view trimmed = base::trim(said);
  return std::string(trimmed.starts_with("; ") ? trimmed.substr(2) : trimmed);
}

bool holds_for(const attribute::Condition& condition, const Subject& subject) {
  return condition.holds([&](std::string_view field) { return std::string(subject.fields.text(field)); });
}

/// The line of the first of `fields` that was read from one.
extract::Citation proof_of(const Subject& subject, const std::vector<std::string>& fields) {
  for (const std::string& field : fields) {
    const extract::Reading* reading = subject.fields.find(field);
    if (reading != nullptr && !reading->source.citation.file.empty()) return reading->source.citation;
  }
  return {};
}

class Checker {
 public:
  Checker(const attribute::Analysis& analysis, const CheckCatalogue& catalogue)
      : analysis_(analysis),
        evidence_(node_evidence(analysis)),
        subjects_(subjects_of(evidence_)),
        described_(describe_events(evidence_)),
        drift_(drift_between_nodes(analysis, catalogue)),
        stack_(check_stacks(catalogue.stack, installed_stacks(evidence_))) {}

  const std::vector<std::string>& hosts() const { return evidence_.hosts; }

  Check run(const CheckEntry& entry) {
    Check check{entry.id, entry.title};
    const std::set<std::string> skipped = skipped_hosts(entry);
    const Subjects subjects = subjects_read(entry, skipped);
    std::set<std::string> covered = add_constraint(entry, check);
    add_events(entry, check);
    for (const Subject* subject : subjects) apply_tests(entry, *subject, check);
    if (skipped.size() < subjects_.at("node").size() || skipped.empty()) add_differences(entry, check);
    std::stable_sort(check.observations.begin(), check.observations.end(),
                     [](const auto& a, const auto& b) { return a.status > b.status; });
    covered.merge(add_sound_nodes(entry, subjects, skipped, check));
    for (const std::string& host : evidence_.hosts) {
      const bool is_covered = covered.contains(host) || (entry.anywhere && !covered.empty());
      const bool was_seen = std::any_of(
          check.observations.begin(), check.observations.end(),
          [&](const Observation& seen) { return seen.host == host && seen.status == Health::fail; });
      if (!is_covered && !was_seen && !skipped.contains(host)) check.missing_hosts.push_back(host);
    }
    conclude(entry, subjects, check);
    return check;
  }

 private:
  std::set<std::string> skipped_hosts(const CheckEntry& entry) const {
    std::set<std::string> hosts;
    for (const Subject& node : subjects_.at("node")) {
      if (entry.skip_node && holds_for(*entry.skip_node, node)) hosts.insert(node.host);
    }
    return hosts;
  }

  Subjects subjects_read(const CheckEntry& entry, const std::set<std::string>& skipped) const {
    Subjects subjects;
    if (entry.each.empty()) return subjects;
    for (const Subject& subject : subjects_.at(entry.each)) {
      const auto is_read = [&](const std::string& field) { return subject.fields.find(field) != nullptr; };
      if (!skipped.contains(subject.host) && std::any_of(entry.reads.begin(), entry.reads.end(), is_read))
        subjects.push_back(&subject);
    }
    return subjects;
  }

  /// Adds what the check's constraint found. Returns the nodes that this is about.
  std::set<std::string> add_constraint(const CheckEntry& entry, Check& check) {
    const ConstraintResult* result = entry_called(stack_.constraints, entry.constraint);
    if (result == nullptr) return {};
    // A check that reads something itself says what is sound and what is missing.
    const bool stands_alone = entry.each.empty() && entry.needs.empty();
    std::map<std::string, std::string> keys;  // by the name that reports show
    for (const std::string& host : evidence_.hosts) keys[shown_host(host)] = host;
    std::set<std::string> judged;
    for (const StackFinding& finding : result->findings) {
      const ConstraintJudgement& found = finding.judgement;
      const bool is_fault = found.status > Health::unknown;
      if (!is_fault && !found.is_beyond_data && !(stands_alone && found.status == Health::pass)) continue;
      for (const auto& [host, source] : finding.nodes) {
        if (found.status == Health::fail) shown_.emplace(source.file, source.line, "");
        StackFinding own{found, {{host, source}}, finding.explained_error};
        check.observations.push_back({found.status, keys[host], "", describe(own), source});
        judged.insert(keys[host]);
      }
    }
    check.advice = result->advice;
    return judged;
  }

  /// A line is shown by the first check that fails on it, so a later, wider check does not repeat it.
  void add_events(const CheckEntry& entry, Check& check) {
    for (const DescribedEvent& seen : described_) {
      const bool is_blamed =
          entry.blamed && seen.fields.has("domain") &&
          entry.blamed->holds([&](std::string_view field) { return std::string(seen.fields.get(field)); });
      const bool fails = is_blamed || fits_any(entry.fail_on, seen.fields.get("kind"));
      const auto key = std::tuple(seen.source.file, seen.source.line, seen.device);
      if ((!fails && !fits_any(entry.warn_on, seen.fields.get("kind"))) || shown_.contains(key)) continue;
      const auto is_repeat = [&](const Observation& other) {
        return other.source == seen.source && other.device == seen.device;
      };
      if (!fails && check.observations.size() < most_observations &&
          std::any_of(check.observations.begin(), check.observations.end(), is_repeat))
        continue;
      if (fails) shown_.insert(key);
      check.observations.push_back(
          {fails ? Health::fail : Health::warn, seen.host, seen.device, seen.summary, seen.source});
    }
  }

  static void apply_tests(const CheckEntry& entry, const Subject& subject, Check& check) {
    for (const TestEntry& test : entry.tests) {
      if (!holds_for(test.when, subject)) continue;
      std::vector<std::string> fields;
      test.when.for_each_test([&](const std::string& field, const auto& /*values*/, const auto& /*place*/) {
        fields.push_back(field);
      });
      std::string who = subject.device;
      if (!subject.host.empty()) who += (who.empty() ? "" : " on ") + shown_host(subject.host);
      const std::string says = say(test.says, {&subject});
      check.observations.push_back({test.status, subject.host, subject.device,
                                    who.empty() ? says : who.append(": ").append(says),
                                    proof_of(subject, fields)});
    }
  }

  void add_differences(const CheckEntry& entry, Check& check) const {
    for (const Difference& difference : drift_.differences) {
      if (!fits_any(entry.same, difference.name)) continue;
      const bool names_one = difference.hosts.size() == 1 && !difference.even_split;
      check.observations.push_back({entry.if_different, names_one ? difference.hosts.front() : "", "",
                                    describe(difference), difference.source});
    }
  }

  /// Adds what was seen on each node that has the evidence and no fault. Returns all that have the evidence.
  std::set<std::string> add_sound_nodes(const CheckEntry& entry, const Subjects& subjects,
                                        const std::set<std::string>& skipped, Check& check) const {
    std::map<std::string, Observation> sound;
    std::map<std::string, Subjects> by_host;
    for (const Subject* subject : subjects) by_host[subject->host].push_back(subject);
    for (const auto& [host, own] : by_host)
      sound[host] = {Health::pass, host, "", say(entry.value, own), proof_of(*own.front(), entry.reads)};
    for (const std::string& host : evidence_.hosts) {
      const auto files =
          entry.anywhere ? evidence_.files_of(entry.needs) : evidence_.files_of(host, entry.needs);
      if (!files.empty() && !(entry.each.empty() && skipped.contains(host)))
        sound.try_emplace(
            entry.anywhere ? "" : host,
            Observation{
                Health::pass, entry.anywhere ? "" : host, "", say(entry.value, {}), {files.front()->name}});
      if (entry.anywhere) break;
    }
    std::set<std::string> covered;
    for (const auto& node : sound) covered.insert(node.first);
    for (const Observation& seen : check.observations) sound.erase(seen.host);
    for (auto& node : sound) check.observations.push_back(std::move(node.second));
    return covered;
  }

  void conclude(const CheckEntry& entry, const Subjects& subjects, Check& check) const {
    const Health gravest =
        check.observations.empty() ? Health::not_applicable : check.observations.front().status;
    check.status = std::max(gravest, check.missing_hosts.empty() ? Health::not_applicable : Health::unknown);
    if (gravest > Health::pass) {
      check.value = check.observations.front().value;
      if (gravest > Health::unknown && check.advice.empty()) check.advice = entry.advice;
    } else if (gravest == Health::pass) {
      check.value = say(entry.value, subjects);
    }
    if (!check.missing_hosts.empty())
      check.collect = attribute::fill_check_command(entry.collect, analysis_, evidence_.hosts);
    check.omitted = check.observations.size() - std::min(check.observations.size(), most_observations);
    check.observations.resize(check.observations.size() - check.omitted);
    for (Observation& seen : check.observations) seen.host = shown_host(seen.host);
    for (std::string& host : check.missing_hosts) host = shown_host(host);
    std::erase(check.missing_hosts, "");
  }

  const attribute::Analysis& analysis_;
  NodeEvidence evidence_;
  std::map<std::string, std::vector<Subject>> subjects_;
  std::vector<DescribedEvent> described_;
  Drift drift_;
  StackCheck stack_;
  std::set<std::tuple<std::string, std::uint64_t, std::string>> shown_;
};

}  // namespace

Triage triage(const attribute::Analysis& analysis, const CheckCatalogue& catalogue) {
  Checker checker(analysis, catalogue);
  Triage result;
  for (const std::string& host : checker.hosts()) {
    if (!host.empty()) result.hosts.push_back(shown_host(host));
  }
  for (const HeadingEntry& heading : catalogue.headings) {
    TriageQuestion question{heading.id, heading.title, Health::not_applicable};
    for (const CheckEntry& entry : catalogue.checks) {
      if (entry.question != heading.id) continue;
      question.checks.push_back(checker.run(entry));
      question.status = std::max(question.status, question.checks.back().status);
    }
    if (question.status == Health::not_applicable) question.status = Health::unknown;
    result.questions.push_back(std::move(question));
  }
  return result;
}

}  // namespace gpuforensics::assess
