#include "attribute/detectors/log_detectors.hpp"

namespace gpuforensics::attribute::detectors {

void detect_log_faults(const Scene& scene, Events& found) {
  if (scene.attempt == nullptr) return;
  detect_endings(scene, found);
  detect_absent_ranks(scene, detect_lost_progress(scene, found), found);
  detect_unfinished_init(scene, found);
  detect_odd_collective(scene, found);
  detect_common_peer(scene, found);
}

incident::Event derived_from(const incident::Event& basis, std::string kind) {
  incident::Event event;
  event.kind = std::move(kind);
  event.citation = basis.citation;
  event.last_line = basis.citation.line;
  event.stamp_text = basis.stamp_text;
  event.time = event.last_time = incident::onset_of(basis);
  event.attempt = basis.attempt;
  return event;
}

}  // namespace gpuforensics::attribute::detectors
