#pragma once

#include "incident/evidence.hpp"
#include "incident/time/clocks.hpp"

namespace gpuforensics::incident {

/// Says what came after each of a job's abnormal lines, in fields of its event, and how each attempt's logs
/// end, in `Attempt::ending`. docs/finding-the-cause.md gives the reasoning.
///
///   outlived        its process went on working, so it is no cause
///   lines_after     how many ordinary lines its writer printed after it, up to `Activity::lines_kept`
///   work_elsewhere  another file shows the job at work, and nothing says that this came later
void note_endings(Evidences& evidences, const Clocks& clocks, Incident& incident);

}  // namespace gpuforensics::incident
