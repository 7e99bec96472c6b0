#include "attribute/verdict/conclude.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "attribute/verdict/actions.hpp"
#include "attribute/verdict/exclusion.hpp"
#include "attribute/verdict/gaps.hpp"
#include "attribute/verdict/judge.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "incident/join/join.hpp"
#include "incident/original_lines.hpp"

namespace gpuforensics::attribute {
namespace {

bool went_wrong(const Verdict& verdict) {
  const TerminalState state = verdict.terminal_state;
  return state != TerminalState::completed && state != TerminalState::running &&
         state != TerminalState::unknown;
}

bool is_in_window(const incident::Attempt& attempt, const incident::Incident& incident) {
  const auto since = incident::typed_time(incident, incident.overrides.since);
  const auto until = incident::typed_time(incident, incident.overrides.until);
  return !incident::before(attempt.end, {0, since, since, {}}) &&
         !incident::before({0, until, until, {}}, attempt.start);
}

/// The first that went wrong, or else the last, among those that --since and --until leave.
std::size_t default_attempt(const std::vector<Judgement>& judgements, const incident::Incident& incident) {
  std::size_t chosen = judgements.size() - 1;
  for (std::size_t i = 0; i < incident.attempts.size(); ++i) {
    if (!is_in_window(incident.attempts[i], incident)) continue;
    chosen = i;
    if (went_wrong(judgements[i].verdict)) break;
  }
  return chosen;
}

std::size_t choose_attempt(const std::vector<Judgement>& judgements, const incident::Incident& incident) {
  const std::string& wanted = incident.overrides.attempt;
  if (wanted.empty()) return default_attempt(judgements, incident);
  const std::int64_t number = wanted == "last" ? std::ssize(judgements) : base::parse_int(wanted).value_or(0);
  if (number < 1 || number > std::ssize(judgements)) {
    throw base::Error("--attempt",
                      fmt::format("the evidence shows {}, so there is no attempt {}",
                                  base::counted(judgements.size(), "attempt"), wanted),
                      "Count from 1, or say 'last'.");
  }
  return static_cast<std::size_t>(number - 1);
}

bool has_same_cause(const Verdict& a, const Verdict& b) {
  const bool blames_a_node = !a.exclude_hosts.empty() || !b.exclude_hosts.empty();
  return a.domain == b.domain && a.sub_domain == b.sub_domain &&
         (!blames_a_node || a.root_cause.place.host == b.root_cause.place.host);
}

void describe_other_attempts(const std::vector<Judgement>& judgements, std::size_t chosen, Verdict& verdict) {
  std::vector<const Verdict*> leaders;
  for (std::size_t i = 0; i < judgements.size(); ++i) {
    const Verdict& other = judgements[i].verdict;
    if (went_wrong(other)) verdict.latest_failure_differs = i > chosen && !has_same_cause(other, verdict);
    if (i == chosen) continue;
    const auto leader = std::find_if(leaders.begin(), leaders.end(), [&](const Verdict* known) {
      return known->terminal_state == other.terminal_state && has_same_cause(*known, other);
    });
    const auto index = static_cast<std::size_t>(leader - leaders.begin());
    if (leader == leaders.end()) {
      leaders.push_back(&other);
      verdict.other_attempts.push_back({{},
                                        other.terminal_state,
                                        other.domain,
                                        other.sub_domain,
                                        other.summary,
                                        other.root_cause.place.host,
                                        other.workload.hosts});
    }
    AttemptGroup& group = verdict.other_attempts[index];
    group.attempts.push_back(other.workload.attempt);
    if (group.host != other.root_cause.place.host) group.host.clear();
    std::erase_if(group.common_hosts, [&](const std::string& host) {
      return !std::binary_search(other.workload.hosts.begin(), other.workload.hosts.end(), host);
    });
  }
}

/// `collect --nodes` takes whatever job it finds running. If that one is sound, the question was about the
/// nodes.
void prefer_fault_of_nodes(const incident::Incident& incident, const Ruleset& ruleset, Verdict& verdict) {
  const auto& records = incident.job_facts.records;
  if (verdict.domain != "none" || records.size() != 1 || records.front().scheduler != "none") return;
  Verdict of_nodes =
      AttemptJudge(incident, ruleset).judge(nullptr, AttemptEvents(incident).all(nullptr)).verdict;
  if (of_nodes.domain != "none") verdict = std::move(of_nodes);
}

/// `decoded` is in the order of the incident's events.
void keep_decoded(const std::vector<DecodedFields>& decoded, incident::Incident& incident) {
  auto next = decoded.begin();
  for (incident::PlacedEvent& event : incident.events) {
    if (next == decoded.end()) return;
    if (next->event != &event) continue;
    for (const auto& [name, value] : next->fields) event.fields.set(name, value == "-" ? "" : value);
    ++next;
  }
}

void restore_original_lines(const incident::Incident& incident, Verdict& verdict) {
  const auto restore = [&incident](extract::Citation& citation) {
    citation.line = incident::original_line(incident, citation);
  };
  const auto restore_evidence = [&](Finding& finding) {
    std::for_each(finding.evidence.begin(), finding.evidence.end(), restore);
  };
  if (!verdict.root_cause.evidence.empty()) {
    // Advice can name the line to look at.
    const extract::Citation& first = verdict.root_cause.evidence.front();
    for (Action& action : verdict.actions) {
      for (std::string* text : {&action.summary, &action.command, &action.command_with_input}) {
        *text = base::replace_all(*text, fmt::format("{}:{}", first.file, first.line),
                                  fmt::format("{}:{}", first.file, incident::original_line(incident, first)));
      }
    }
  }
  restore_evidence(verdict.root_cause);
  for (auto* findings : {&verdict.other_causes, &verdict.candidates, &verdict.symptoms, &verdict.interesting})
    std::for_each(findings->begin(), findings->end(), restore_evidence);
  for (Link& link : verdict.chain) restore_evidence(link.finding);
  for (EndingGroup& group : verdict.endings) restore(group.line);
  for (Firing& firing : verdict.explanation) restore(firing.first);
}

bool is_partial(const bundle::InputReport& input) {
  return input.damaged || std::ranges::any_of(input.bundles, &bundle::BundleInfo::partial);
}

/// Says which input and which rules `verdict` came from.
void note_provenance(const bundle::InputReport& input, const std::vector<std::string>& whole_hosts,
                     const Ruleset& ruleset, Verdict& verdict) {
  verdict.partial = is_partial(input);
  verdict.whole_hosts = whole_hosts;
  verdict.sanitized =
      !input.bundles.empty() && std::ranges::all_of(input.bundles, &bundle::BundleInfo::sanitized);
  if (input.bundles.size() == 1) verdict.bundle_id = input.bundles.front().id;
  verdict.ruleset_version = ruleset.version;
  verdict.ruleset_sha256 = ruleset.sha256;
}

struct JudgedAttempts {
  /// One for each attempt, or one for the nodes alone. Only the first keeps what was decoded.
  std::vector<Judgement> judgements;
  std::size_t chosen = 0;
};

/// The first attempt and the chosen one are judged by every event, since the timeline and the verdict also
/// tell of what was dismissed. For the others, the events near them are enough.
JudgedAttempts judge_attempts(const incident::Incident& incident, const Ruleset& ruleset) {
  const AttemptJudge judge(incident, ruleset);
  const AttemptEvents events(incident);
  const incident::Attempt* first = incident.attempts.empty() ? nullptr : &incident.attempts.front();
  std::vector<Judgement> judgements;
  judgements.push_back(judge.judge(first, events.all(first)));
  for (std::size_t i = 1; i < incident.attempts.size(); ++i) {
    const incident::Attempt& attempt = incident.attempts[i];
    judgements.push_back({judge.judge(&attempt, events.near(attempt)).verdict});
  }
  const std::size_t chosen = choose_attempt(judgements, incident);
  if (chosen > 0) {
    const incident::Attempt& attempt = incident.attempts[chosen];
    AttemptEvents::Events all = events.all(&attempt);
    if (all.size() > events.near(attempt).size())
      judgements[chosen].verdict = judge.judge(&attempt, std::move(all)).verdict;
  }
  return {std::move(judgements), chosen};
}

}  // namespace

Conclusion conclude(incident::Incident& incident, const Ruleset& ruleset) {
  auto [judgements, chosen] = judge_attempts(incident, ruleset);
  Verdict verdict = judgements[chosen].verdict;
  verdict.final_state = judgements.back().verdict.terminal_state;
  describe_other_attempts(judgements, chosen, verdict);
  std::vector<const Verdict*> others;
  for (std::size_t i = 0; i < incident.attempts.size() && incident.overrides.attempt.empty(); ++i) {
    if (i != chosen && is_in_window(incident.attempts[i], incident)) others.push_back(&judgements[i].verdict);
  }
  exclude_for_other_attempts(others, ruleset, verdict);
  prefer_fault_of_nodes(incident, ruleset, verdict);
  withhold_resubmission(ruleset, verdict);
  describe_evidence(incident, incident.attempts.empty() ? nullptr : &incident.attempts[chosen], ruleset,
                    verdict);

  keep_decoded(judgements.front().decoded, incident);
  const bool has_rewritten_files = incident::has_rewritten_files(incident);
  const std::vector<std::string> whole_hosts =
      is_partial(incident.input) ? wholly_collected_hosts(incident.input) : std::vector<std::string>();
  const auto finished = [&, final_state = verdict.final_state](Verdict one) {
    one.final_state = final_state;
    note_provenance(incident.input, whole_hosts, ruleset, one);
    if (has_rewritten_files) restore_original_lines(incident, one);
    return one;
  };
  Conclusion conclusion{finished(std::move(verdict))};
  for (std::size_t i = 0; i < judgements.size(); ++i) {
    if (i != chosen) conclusion.other_verdicts.push_back(finished(std::move(judgements[i].verdict)));
  }
  if (has_rewritten_files) incident::restore_original_lines(incident);
  return conclusion;
}

}  // namespace gpuforensics::attribute
