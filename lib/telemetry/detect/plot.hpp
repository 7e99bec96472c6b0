#pragma once

#include <vector>

#include "telemetry/detect/scores.hpp"
#include "telemetry/series/recording.hpp"

namespace gpuforensics::telemetry {

/// Downsamples a recording, its scores and its own events.
NodePlot plot_of(const Recording& recording, const std::vector<FeatureWindow>& windows,
                 const std::vector<Score>& scores, const std::vector<MetricEvent>& events);

}  // namespace gpuforensics::telemetry
