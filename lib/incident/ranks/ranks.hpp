#pragma once

#include <vector>

#include "base/limits.hpp"
#include "incident/evidence.hpp"

namespace gpuforensics::incident {

/// One mention of a process in an attempt's evidence.
struct Mention {
  extract::Place* place = nullptr;
  const Evidence* evidence = nullptr;
  /// Null where the mention is a writer's prefix or a trace, which the process itself wrote.
  PlacedEvent* event = nullptr;
};

/// Joins what each line says of a process (rank, host, pid, local rank, task) into the attempt's rank map,
/// and completes every mention from it. Whatever two sources dispute is left unknown.
void map_ranks(Evidences& evidences, const base::Limits& limits, Incident& incident);

}  // namespace gpuforensics::incident
