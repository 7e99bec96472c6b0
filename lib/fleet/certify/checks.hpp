#pragma once

#include <vector>

#include "assess/lock.hpp"
#include "fleet/certify/certify.hpp"

// One function a check. Each takes evidence that has an analysis, and returns at least one result.
namespace gpuforensics::fleet {

using CheckResults = std::vector<CheckResult>;

CheckResults check_triage(const Thresholds::Triage& wanted, const CheckEvidence& sample,
                          const assess::CheckCatalogue& catalogue);
CheckResults check_drift(const assess::Lock& lock, const CheckEvidence& sample,
                         const assess::CheckCatalogue& catalogue);
CheckResults check_diagnostic(const Thresholds::Diagnostic& wanted, const CheckEvidence& sample);
CheckResults check_bandwidth(const Thresholds::Bandwidth& wanted, const CheckEvidence& sample);
CheckResults check_training(const Thresholds::Training& wanted, const CheckEvidence& sample);

/// The figure that the limit applies to, and the number of nodes that picks the limit.
std::optional<double> bandwidth_of(const extract::BandwidthRun& run, bool peak);
std::size_t node_count_of(const extract::BandwidthRun& run, const CheckEvidence& sample);

}  // namespace gpuforensics::fleet
