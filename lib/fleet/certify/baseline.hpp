#pragma once

#include <string>

#include "base/system/output.hpp"
#include "fleet/certify/certify.hpp"

namespace gpuforensics::fleet {

/// Writes to `output` the thresholds that known-good nodes meet with `margin` to spare, and beside it a lock
/// file of their stack. Commands and settings come from `suite`; if that has no checks, every check with
/// evidence is included. Returns how the same evidence fares under them. Writes nothing unless it passes.
Certification write_baseline(const base::Output& output, const Thresholds& suite,
                             const SuiteEvidence& evidence, double margin,
                             const assess::CheckCatalogue& catalogue);

/// Where the lock file goes: "gpu.yaml" gives "gpu.lock.yaml".
base::Output baseline_lock_output(base::Output baseline);

}  // namespace gpuforensics::fleet
