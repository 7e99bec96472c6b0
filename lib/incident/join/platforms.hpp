#pragma once

#include "extract/platforms.hpp"
#include "incident/evidence.hpp"

namespace gpuforensics::incident {

/// Sets the incident's `scheduler`, `batch_script` and `gpu_vendor`. A scheduler's record decides first, then
/// the job's own lines and the files' formats and names, and last the nodes' logs. Where the signs of two
/// platforms remain and neither outranks the other, the platform stays unknown.
void identify_platforms(const Evidences& evidences, const extract::Platforms& platforms, Incident& incident);

}  // namespace gpuforensics::incident
