#include "incident/evidence.hpp"

#include <algorithm>
#include <utility>

#include "base/collections.hpp"
#include "base/system/consume.hpp"

namespace gpuforensics::incident {

Evidence evidence_from(extract::Findings findings, const extract::Catalogue& catalogue) {
  using Speaker = extract::Pattern::Speaker;
  Evidence evidence;
  base::consume(std::exchange(findings.events, {}), [&](extract::Event&& extracted) {
    const extract::Pattern* pattern = catalogue.find(extracted.kind);
    PlacedEvent& event = evidence.events.emplace_back();
    static_cast<extract::Event&>(event) = std::move(extracted);
    if (pattern == nullptr) return;
    event.meaning = &pattern->kind;
    evidence.is_job |= !pattern->kind.on_node && pattern->expressions.empty();
    evidence.is_shared |= pattern->speaker != Speaker::process;
    evidence.has_scheduler_lines |= pattern->speaker == Speaker::scheduler;
  });
  // A shell prompt names a host, but is no evidence by itself.
  findings.types.erase("terminal");
  evidence.is_job |= findings.types.contains("job_log");
  if (!evidence.is_job)
    std::erase_if(evidence.events, [](const PlacedEvent& event) { return !is_on_node(event); });
  evidence.findings = std::move(findings);
  return evidence;
}

extract::TextType witness_of(const Incident& incident, const extract::Citation& citation) {
  const auto file = std::partition_point(incident.files.begin(), incident.files.end(),
                                         [&](const File& one) { return one.name < citation.file; });
  const bool is_known = file != incident.files.end() && file->name == citation.file;
  return is_known ? file->text.witness_at(citation.line) : extract::TextType::unknown;
}

}  // namespace gpuforensics::incident
