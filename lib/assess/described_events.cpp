#include "assess/described_events.hpp"

#include <algorithm>
#include <utility>

#include "assess/secrets.hpp"
#include "attribute/detectors/detector.hpp"
#include "attribute/rules/ruleset.hpp"
#include "incident/wording.hpp"

namespace gpuforensics::assess {
namespace {

std::string device_at(const extract::Place& place) {
  if (!place.nic.empty() && !place.rank) return place.nic;
  if (place.gpu) return "GPU " + std::to_string(*place.gpu);
  return place.pci ? "GPU " + place.pci->text() : "";
}

DescribedEvent describe_event(const attribute::Finding& cause) {
  return {cause.place.host,
          device_at(cause.place),
          cause.summary,
          cause.evidence.empty() ? extract::Citation{}
                                 : source_without_secrets({cause.evidence.front()}).citation,
          {{"kind", cause.kind}, {"domain", cause.domain}, {"cause", cause.sub_domain}}};
}

DescribedEvent describe_event(incident::PlacedEvent event) {
  const std::string host = std::exchange(event.place.host, shown_host(event.place.host));
  const std::string says = incident::describe(
      event.meaning->says, [&](std::string_view name) { return incident::event_field(event, name); });
  return {host, device_at(event.place), says, event.citation, {{"kind", event.kind}}};
}

}  // namespace

std::vector<DescribedEvent> describe_events(const NodeEvidence& evidence) {
  const attribute::Verdict& verdict = evidence.analysis.verdict;
  std::vector<DescribedEvent> described;
  if (!verdict.root_cause.domain.empty()) described.push_back(describe_event(verdict.root_cause));
  for (const attribute::Finding& cause : verdict.other_causes) described.push_back(describe_event(cause));

  attribute::detectors::DetectorInput input{evidence.incident, evidence.attempt};
  for (const incident::PlacedEvent& event : evidence.incident.events) {
    if (event.meaning != nullptr && event.meaning->on_node) input.events.push_back(&event);
  }
  attribute::detectors::Events events = run_detectors(attribute::detectors::node_detectors(), input);
  for (incident::PlacedEvent& event : events)
    event.meaning = &evidence.analysis.ruleset->catalogue.find(event.kind)->kind;
  for (const incident::PlacedEvent* event : input.events) events.push_back(*event);
  for (incident::PlacedEvent& event : events) {
    if (event.meaning->role != extract::Role::fact && evidence.wants(event.place.host))
      described.push_back(describe_event(std::move(event)));
  }
  return described;
}

}  // namespace gpuforensics::assess
