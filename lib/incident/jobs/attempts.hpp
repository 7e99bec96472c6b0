#pragma once

#include "incident/evidence.hpp"
#include "incident/time/clocks.hpp"

namespace gpuforensics::incident {

/// Fills `incident.attempts` with their numbers, records and files, and gives each of the job's events,
/// writers and traces its attempt. It takes its cues from the scheduler's records, from restarts within a
/// log, from torchrun's folders, and from a log that starts after another has ended.
void find_attempts(Evidences& evidences, const extract::Catalogue& catalogue, const Clocks& clocks,
                   Incident& incident);

}  // namespace gpuforensics::incident
