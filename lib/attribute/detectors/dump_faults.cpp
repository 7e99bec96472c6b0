#include "attribute/detectors/detector.hpp"
#include "attribute/detectors/dump_join.hpp"

namespace gpuforensics::attribute::detectors {

void detect_dump_faults(const Scene& scene, Events& found) {
  // Dumps of a job that finished are snapshots of work in flight.
  if (scene.attempt == nullptr || scene.attempt->state == incident::TerminalState::completed) return;
  const JoinedDumps joined = join_dumps(scene);
  if (!detect_odd_collectives(scene, joined, found)) detect_awaited_ranks(scene, joined, found);
  detect_ras_faults(scene, found);
}

}  // namespace gpuforensics::attribute::detectors
