#include "fleet/watch/kernel_events.hpp"

#include <algorithm>
#include <array>

#include "attribute/rules/ruleset.hpp"
#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "fleet/verdict_files.hpp"
#include "incident/wording.hpp"

namespace gpuforensics::fleet {
namespace {

bool blames_the_node(const Culprit& culprit) {
  return culprit.domain == "hardware" || culprit.domain == "fabric" || culprit.domain == "software" ||
         culprit.domain == "infrastructure" || is_demanded_by_driver(*culprit.finding);
}

/// Whether the fault can end without a repair, as heat, a power limit, a flapping link or trouble with
/// storage can. A fault whose remedy includes a reset, a reboot or a replacement cannot.
bool passes_by_itself(const Culprit& culprit, const attribute::Ruleset& ruleset) {
  if (is_demanded_by_driver(*culprit.finding)) return false;
  const attribute::Cause* cause = base::lookup(ruleset.causes, culprit.sub_domain);
  std::string_view remedy = culprit.finding->details.get("remedy");
  if (remedy.empty() && cause != nullptr) remedy = cause->remedy;
  constexpr std::array<std::string_view, 4> mild{"cooling", "power_supply", "reseat", "find_port"};
  return base::has(mild, remedy) || culprit.domain == "infrastructure";
}

bool cites(const attribute::Finding& finding, const incident::PlacedEvent& event) {
  return std::any_of(finding.evidence.begin(), finding.evidence.end(),
                     [&](const extract::Citation& line) { return line.line == event.citation.line; });
}

WatchEvent watch_event_of(const incident::PlacedEvent& event, const std::vector<Culprit>& culprits,
                          const KernelLines& lines, const attribute::Ruleset& ruleset) {
  incident::PlacedEvent placed = event;
  placed.place.host = lines.host;
  const auto field = [&](std::string_view name) { return incident::event_field(placed, name); };
  WatchEvent out{.source = "kernel",
                 .kind = event.kind,
                 .severity = WatchEvent::Severity::warning,
                 .summary = incident::as_sentence(incident::describe(
                     event.fields.has("says") ? field("says") : event.meaning->says, field)),
                 .place = placed.place,
                 .time = lines.written ? lines.written : event.time.utc(),
                 .count = event.count,
                 .text = event.citation.text};
  for (const auto& [name, value] : event.fields) {
    if (name != "says") out.details.set(name, value);
  }
  for (const Culprit& culprit : culprits) {
    if (!blames_the_node(culprit) || !cites(*culprit.finding, event)) continue;
    out.severity = WatchEvent::Severity::fault;
    out.cause = culprit.sub_domain;
    out.passes = passes_by_itself(culprit, ruleset);
  }
  return out;
}

void settle(attribute::Finding& finding, const KernelLines& lines) {
  finding.place.host = lines.host;
  finding.proof = attribute::Proof::collected;
  if (lines.written) finding.time = {.nominal = lines.written};
}

}  // namespace

KernelNews judge_kernel_lines(const KernelLines& lines,
                              const std::shared_ptr<const attribute::Ruleset>& ruleset) {
  if (base::trim(lines.text).empty()) return {};
  attribute::Analysis analysis;
  try {
    analysis = attribute::analyse_texts({{"kern.log", lines.text}}, {}, ruleset);
  } catch (const base::Error&) {
    return {};  // nothing in them was recognised, as is usual
  }
  attribute::Verdict& verdict = analysis.verdict;
  const std::vector<Culprit> culprits = culprits_of(verdict);
  KernelNews news;
  for (const incident::PlacedEvent& event : analysis.incident.events) {
    if (event.meaning == nullptr || !event.meaning->on_node || event.meaning->role == extract::Role::fact)
      continue;
    news.events.push_back(watch_event_of(event, culprits, lines, *analysis.ruleset));
  }
  if (std::any_of(culprits.begin(), culprits.end(), blames_the_node)) {
    verdict.workload.hosts = {lines.host};
    settle(verdict.root_cause, lines);
    for (attribute::Finding& other : verdict.other_causes) settle(other, lines);
    news.verdict = std::move(verdict);
  }
  return news;
}

}  // namespace gpuforensics::fleet
