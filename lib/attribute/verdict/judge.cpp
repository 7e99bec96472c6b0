#include "attribute/verdict/judge.hpp"

#include <algorithm>

#include "attribute/advice/job_words.hpp"
#include "attribute/advice/steps.hpp"
#include "attribute/detectors/detector.hpp"
#include "attribute/graph/chain.hpp"
#include "attribute/graph/engine.hpp"
#include "attribute/verdict/actions.hpp"
#include "attribute/verdict/endings.hpp"
#include "attribute/verdict/enum_names.hpp"
#include "attribute/verdict/exclusion.hpp"
#include "attribute/verdict/findings.hpp"
#include "attribute/verdict/links.hpp"
#include "base/collections.hpp"
#include "base/text.hpp"
#include "incident/wording.hpp"

namespace gpuforensics::attribute {
namespace {

constexpr std::size_t most_other_causes = 20;

void add_item(const incident::PlacedEvent& event, const Ruleset& ruleset, std::vector<JudgedEvent>& items) {
  const extract::Pattern* pattern = event.meaning == nullptr ? ruleset.catalogue.find(event.kind) : nullptr;
  const extract::Kind* kind = pattern != nullptr ? &pattern->kind : event.meaning;
  if (kind == nullptr || kind->says.empty()) return;
  JudgedEvent& item = items.emplace_back(JudgedEvent{.event = &event,
                                                     .kind = kind,
                                                     .event_names = event.fields.name_bits(),
                                                     .place = event.place,
                                                     .role = kind->role});
  if (!incident::is_named_host(item.place.host)) item.place.host.clear();
  item.settle(ruleset);
}

/// What could tell the suspects of an undecided failure apart.
void list_candidates(const JudgedEvent& clue, const Finding& basis, const Ruleset& ruleset,
                     Verdict& verdict) {
  for (const std::string_view name : base::words(clue.stored("suspects"))) {
    const Cause* cause = base::lookup(ruleset.causes, name);
    if (cause == nullptr) continue;
    Finding& candidate = verdict.candidates.emplace_back(basis);
    candidate.domain = cause->domain;
    candidate.sub_domain = name;
    candidate.summary = cause->title;
    candidate.reason = basis.summary;
    const Action check = make_action(cause->check, basis, ruleset, verdict);
    candidate.decided_by = check.summary + (check.command.empty() ? "" : " " + check.command);
  }
}

void conclude_from_fault(const std::vector<EventGroup>& faults, const Ruleset& ruleset,
                         const detectors::DetectorInput& input, Verdict& verdict) {
  const JudgedEvent& root = *faults.front().front();
  verdict.root_cause = make_cause(faults.front(), ruleset, input.incident, input.attempt);
  if (root.mechanism == extract::Mechanism::absence && input.attempt != nullptr)
    quote_last_lines(*input.attempt, verdict.root_cause);
  for (std::size_t i = 1; i < std::min(faults.size(), most_other_causes + 1); ++i) {
    verdict.other_causes.push_back(make_cause(faults[i], ruleset, input.incident, input.attempt));
  }
  verdict.omitted.other_causes = faults.size() - 1 - verdict.other_causes.size();
  verdict.summary = incident::as_sentence(verdict.root_cause.summary);
  const Cause* cause = base::lookup(ruleset.causes, verdict.root_cause.sub_domain);
  if (cause == nullptr) {
    verdict.domain = "ambiguous";
    verdict.summary =
        incident::as_sentence(verdict.root_cause.summary + ", and the evidence does not show why");
    list_candidates(root, verdict.root_cause, ruleset, verdict);
    return;
  }
  verdict.domain = cause->domain;
  verdict.sub_domain = verdict.root_cause.sub_domain;
  verdict.hardware_implicated = cause->hardware;
  verdict.confidence = enum_named(root.stored("confidence"), Confidence::high).value_or(Confidence::high);
  verdict.retry = cause->retry;
  if (!cause->excludes_host) return;
  if (verdict.root_cause.place.host.empty() && verdict.retry == Retry::yes) verdict.retry = Retry::unknown;
  for (std::size_t i = 0; i < faults.size(); ++i) {
    const JudgedEvent& fault = *faults[i].front();
    const Cause* own = base::lookup(ruleset.causes, fault.stored("cause"));
    const bool is_sure =
        i == 0 ? !verdict.root_cause.place.host.empty()
               : !fault.is_bystander && fault.level >= std::min(root.level, extract::Level::failing);
    if (own != nullptr && own->excludes_host && is_sure && !fault.place.host.empty() &&
        fault.stored("confidence") != "low" && fault.blame() != extract::Blame::nobody) {
      verdict.exclude_hosts.push_back(fault.place.host);
    }
  }
  base::sort_unique(verdict.exclude_hosts, base::natural_less);
}

void conclude_without_fault(const std::vector<JudgedEvent>& items, const Ruleset& ruleset,
                            const detectors::DetectorInput& input, Verdict& verdict) {
  const JudgedEvent* clue = nullptr;
  for (const JudgedEvent& item : items) {
    const bool is_clue = item.is_live() && item.role == extract::Role::symptom &&
                         item.stored("fatal") != "false" && cause_of(item) == nullptr;
    if (is_clue && (clue == nullptr || outranks(item, *clue))) clue = &item;
  }
  const TerminalState state = verdict.terminal_state;
  if (clue == nullptr && (state == TerminalState::unknown || state == TerminalState::completed ||
                          state == TerminalState::running)) {
    verdict.domain = "none";
    verdict.hardware_implicated = false;
    verdict.confidence = state == TerminalState::completed ? Confidence::high : Confidence::medium;
    verdict.summary =
        state == TerminalState::completed ? "The job completed, and nothing in the evidence is wrong."
        : state == TerminalState::running
            ? "The job was still working when its logs end, and nothing in the evidence is wrong."
        : input.attempt != nullptr
            ? "Nothing in the evidence is wrong, but it does not show whether the job finished."
            : "Nothing in this node evidence points to a fault; no job's logs were given.";
    if (state == TerminalState::unknown && input.attempt != nullptr) verdict.confidence = Confidence::low;
    return;
  }
  verdict.domain = "ambiguous";
  verdict.summary = "The job did not finish, and the evidence does not show why.";
  if (clue == nullptr) return;
  EventGroup like;
  for (const JudgedEvent& item : items) {
    if (item.is_live() && item.kind == clue->kind && item.stored("sequence") == clue->stored("sequence"))
      like.push_back(&item);
  }
  Finding basis = make_finding(like, ruleset, input.incident);
  basis.place = {};
  if (clue->mechanism <= extract::Mechanism::stall && input.attempt != nullptr)
    quote_last_lines(*input.attempt, basis);
  verdict.summary = "Only consequences were seen, so the cause cannot be named: " + basis.summary + ".";
  list_candidates(*clue, basis, ruleset, verdict);
}

Workload workload_of(const incident::Incident& incident, const incident::Attempt* attempt) {
  Workload workload{.id = incident.job, .attempts = static_cast<int>(incident.attempts.size())};
  if (attempt == nullptr) {
    for (const incident::File& file : incident.files) base::append(workload.hosts, file.hosts);
    base::sort_unique(workload.hosts);
    return workload;
  }
  if (attempt->record) workload.cluster = attempt->record->cluster;
  workload.hosts = attempt->hosts;
  workload.ranks = attempt->world_size;
  if (!workload.ranks && !attempt->ranks.empty())
    workload.ranks = base::number(attempt->ranks.rbegin()->first) + 1;
  workload.start = attempt->start.utc();
  workload.end = attempt->end.utc();
  workload.attempt = attempt->number;
  return workload;
}

}  // namespace

AttemptJudge::AttemptJudge(const incident::Incident& incident, const Ruleset& ruleset)
    : incident_(incident),
      ruleset_(ruleset),
      proof_sources_(incident),
      nodes_(incident::view_nodes(incident)) {}

Judgement AttemptJudge::judge(const incident::Attempt* attempt, AttemptEvents::Events events) const {
  const detectors::DetectorInput input{incident_, attempt, std::move(events), &nodes_};
  detectors::Events detected = detectors::run_detectors(detectors::node_detectors(), input);
  base::append(detected, detectors::run_detectors(detectors::job_detectors(), input));

  std::vector<JudgedEvent> items;
  items.reserve(input.events.size() + detected.size());
  for (const incident::PlacedEvent* event : input.events) add_item(*event, ruleset_, items);
  const std::size_t observed = items.size();
  for (incident::PlacedEvent& event : detected) {
    if (!event.last_time.nominal) event.last_time = event.time;
    add_item(event, ruleset_, items);
  }

  Judgement judgement;
  Verdict& verdict = judgement.verdict;
  verdict.explanation = run_rules(ruleset_, JobRelevance(incident_, attempt, items), items);
  verdict.workload = workload_of(incident_, attempt);
  describe_platform(incident_, attempt, items, ruleset_, verdict.workload);
  if (attempt != nullptr) describe_endings(*attempt, items, verdict);
  list_consequences(items, ruleset_, incident_, attempt, verdict);
  const std::vector<EventGroup> faults = group_faults(items);
  verdict.chain = list_links(faults, items, ruleset_, incident_);
  verdict.workload.gpu_vendor = faults.empty()
                                    ? incident_.gpu_vendor
                                    : gpu_vendor_of(*faults.front().front(), ruleset_, incident_.gpu_vendor);
  if (faults.empty()) {
    conclude_without_fault(items, ruleset_, input, verdict);
  } else {
    conclude_from_fault(faults, ruleset_, input, verdict);
    require_proof(faults, ruleset_, proof_sources_, items, verdict);
  }
  plan_actions(items, faults.empty() ? nullptr : faults.front().front(), ruleset_, incident_, verdict);

  for (std::size_t i = 0; i < observed; ++i) {
    if (items[i].kind->on_node && items[i].fields != extract::Fields{})
      judgement.decoded.push_back({items[i].event, items[i].fields});
  }
  withhold_unproven_repair(ruleset_, verdict);
  return judgement;
}

}  // namespace gpuforensics::attribute
