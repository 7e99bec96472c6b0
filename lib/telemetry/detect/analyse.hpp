#pragma once

#include <vector>

#include "base/system/threads.hpp"
#include "telemetry/series/recording.hpp"
#include "telemetry/series/report.hpp"

namespace gpuforensics::telemetry {

Report analyse(const Dataset& dataset, const Options& options, base::ThreadPool& pool);

/// For each recording, its detachments and monitoring gaps. Finding these needs no fitted model.
std::vector<std::vector<MetricEvent>> find_disruptions(const Dataset& dataset, base::ThreadPool& pool);

/// Those of `disruptions` that account for the alerts that follow them: detachments, and failures of the
/// monitoring.
std::vector<MetricEvent> explanations_among(std::vector<MetricEvent> disruptions);

}  // namespace gpuforensics::telemetry
