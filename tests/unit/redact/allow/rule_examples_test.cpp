#include "attribute/analysis.hpp"
#include "attribute/rules/ruleset.hpp"
#include "io/sources.hpp"
#include "redact/allow/sieve.hpp"
#include "unit/redact/fakes.hpp"

namespace gpuforensics::test {
namespace {

bool example_matches(const std::string& text, const extract::Pattern& pattern,
                     const attribute::Ruleset& ruleset) {
  base::ThreadPool pool(1);
  bundle::PrefixedSource source(text);
  const extract::Findings findings = ruleset.extractor->extract({.name = "example"}, source, {}, pool);
  if (pattern.mark == extract::Pattern::Mark::progress)
    return std::ranges::any_of(findings.log.writers,
                               [](const auto& writer) { return !writer.steps.empty(); });
  return std::ranges::any_of(findings.events,
                             [&](const extract::Event& event) { return event.kind == pattern.kind.id; });
}

/// A sample can match a catch-all too, so such a line stays only where the verdict quotes it. Any other must
/// stay without the analysis's help, which cites only the first of an event's repeats.
redact::FilePlan plan_for_example(const std::string& text, const extract::Pattern& pattern) {
  redact::FilePlan plan{.treatments = {{1, pattern.kind.on_node ? redact::Treatment::system_log
                                                                : redact::Treatment::job_output}}};
  const bool is_catch_all = pattern.whole_line || pattern.mark == extract::Pattern::Mark::closing;
  for (std::uint64_t line = 1; is_catch_all && line <= base::lines(text).size(); ++line)
    plan.needed_lines[line] = redact::LineUse::proof;
  return plan;
}

}  // namespace

TEST_CASE("every rule's example still matches after the sieve") {
  const auto ruleset = attribute::load_ruleset();
  const redact::Policy& policy = builtin_finder().policy();
  const redact::WordRules words(policy, {}, {});
  const redact::Sieve sieve(policy, words, ruleset->extractor->matcher(), fixed_map().key);
  // An example of each of these needs a word that stands where a name or a path would, and so is replaced.
  const std::set<std::string> lose_a_needed_word{"pals.shepherd_died", "store.name_unknown",
                                                 "store.never_formed"};
  int checked = 0;
  for (const auto& pattern : ruleset->catalogue.patterns()) {
    if (pattern->expressions.empty()) continue;
    for (const base::Yaml& example : pattern->source.at("examples").items()) {
      const std::string text = example.is_map() ? example.at("line").text() : example.text();
      redact::SieveTally tally;
      const std::string sifted = sieve.sift(redacted(text), 1, plan_for_example(text, *pattern), tally);
      if (!example_matches(sifted, *pattern, *ruleset)) {
        CHECK_MESSAGE(lose_a_needed_word.contains(pattern->kind.id), pattern->kind.id, ": ", text, " => ",
                      sifted);
      }
      ++checked;
    }
  }
  CHECK(checked > 300);
}

TEST_CASE("a line like one from earlier in the file is not judged again, and comes out the same") {
  const auto ruleset = attribute::load_ruleset();
  const redact::Policy& policy = builtin_finder().policy();
  const redact::WordRules words(policy, {}, {});
  const redact::Sieve sieve(policy, words, ruleset->extractor->matcher(), fixed_map().key);
  const redact::FilePlan plan;
  redact::SieveTally tally;
  redact::JudgedLines earlier;
  sieve.sift("saving checkpoint to /data/quillon7/step-10\nBellamy owes 12 sovereigns\n", 1, plan, {},
             earlier, tally);

  const std::string later = "saving checkpoint to /data/quillon8/step-20\nBellamy owes 34 sovereigns\n";
  redact::JudgedLines learned;
  const std::string sifted = sieve.sift(later, 3, plan, earlier, learned, tally);
  CHECK(sifted == sieve.sift(later, 3, plan, tally));
  CHECK_LACKS(sifted, "quillon");
  CHECK_LACKS(sifted, "Bellamy");
  CHECK(earlier.by_numbers.size() == 2);
  CHECK(learned.by_numbers.size() == 0);
}

}  // namespace gpuforensics::test
