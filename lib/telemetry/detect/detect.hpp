#pragma once

#include <optional>
#include <vector>

#include "telemetry/series/recording.hpp"
#include "telemetry/series/report.hpp"

// Each finds one kind of event in one recording, in order of time. Events have no summary yet.
namespace gpuforensics::telemetry {

/// GPUs that detach at the same time share one event.
std::vector<MetricEvent> find_detachments(const Recording& recording);
std::vector<MetricEvent> find_gaps(const Recording& recording);
/// Ignores a GPU while it is in one of `detachments`.
std::vector<MetricEvent> find_stragglers(const Recording& recording,
                                         const std::vector<MetricEvent>& detachments);

/// Fills in `shared_by` for gaps that began together on several nodes.
void relate_gaps(const std::vector<Recording>& recordings, std::vector<MetricEvent>& events);

/// The last sample at which `event` shows on `gpu`. Empty if it is not about that GPU.
std::optional<base::Time> affected_until(const MetricEvent& event, const Gpu& gpu);

}  // namespace gpuforensics::telemetry
