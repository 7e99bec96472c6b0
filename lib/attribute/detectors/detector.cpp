#include "attribute/detectors/detector.hpp"

#include <algorithm>

#include "base/collections.hpp"
#include "base/hash_map.hpp"
#include "base/text.hpp"
#include "extract/catalogue.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

bool holds_fact(const DetectorInput& input, Fact fact) {
  const incident::Attempt* attempt = input.attempt;
  switch (fact) {
    case Fact::ranks:
      return attempt != nullptr && !attempt->ranks.empty();
    case Fact::progress:
      return attempt != nullptr && (!attempt->steps.empty() || !attempt->ending.last_progress.file.empty());
    case Fact::traces:
      return attempt != nullptr && !attempt->traces.empty();
    case Fact::dumps:
      return !input.incident.job_facts.dumps.empty();
    case Fact::ras_reports:
      return !input.incident.job_facts.ras_reports.empty();
    case Fact::scheduler_record:
      return attempt != nullptr && attempt->record;
    case Fact::nodes:
      return !input.incident.nodes.empty();
    case Fact::probe_records:
      return !input.incident.input.records.empty();
  }
  return false;
}

DetectorInput declared_part(const Detector& detector, const DetectorInput& whole) {
  DetectorInput part{whole.incident, whole.attempt, {}, whole.nodes};
  if (detector.reads.empty()) return part;
  base::HashMap<const extract::Kind*, bool> is_read;
  for (const incident::PlacedEvent* event : whole.events) {
    if (event->meaning == nullptr || event->fields.has("outlived")) continue;
    if (!is_read.contains(event->meaning)) {
      is_read[event->meaning] =
          std::any_of(detector.reads.begin(), detector.reads.end(),
                      [&](const EventsRead& read) { return selects(read, *event->meaning); });
    }
    if (is_read[event->meaning]) part.events.push_back(event);
  }
  return part;
}

}  // namespace

bool selects(const EventsRead& read, const extract::Kind& kind) {
  const std::string_view value = read.key == "kind"   ? std::string_view(kind.id)
                                 : read.key == "role" ? extract::name_of(kind.role)
                                                      : kind.defaults.get(read.key);
  return base::has(base::words(read.values), value);
}

Events run_detectors(const std::vector<Detector>& detectors, const DetectorInput& input) {
  Events found;
  for (const Detector& detector : detectors) {
    if (detector.needs_job && input.attempt == nullptr) continue;
    const DetectorInput part = declared_part(detector, input);
    const bool has_facts = std::any_of(detector.facts.begin(), detector.facts.end(),
                                       [&](Fact fact) { return holds_fact(input, fact); });
    if (has_facts || !part.events.empty()) detector.run(part, found);
  }
  return found;
}

}  // namespace gpuforensics::attribute::detectors
