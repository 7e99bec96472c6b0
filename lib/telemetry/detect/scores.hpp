#pragma once

#include <cstddef>
#include <vector>

#include "telemetry/detect/windows.hpp"
#include "telemetry/series/recording.hpp"

namespace gpuforensics::telemetry {

struct Score {
  std::size_t window = 0;
  double value = 0;
  double threshold = 0;
  /// What raised it, the strongest first. Empty unless it alerts.
  std::vector<EarlyWarning::Feature> features;
  /// The signal of the first of them.
  std::size_t signal = 0;

  bool alerts() const { return !features.empty(); }
};

/// Scores each window with a model fitted to earlier ones, against a threshold set by earlier scores. The
/// first windows are only used for fitting, and have no score.
std::vector<Score> score_windows(const std::vector<FeatureWindow>& windows, const Options& options);

/// Each score is a mean over this many windows.
constexpr std::size_t smoothed_windows = 5;

/// Whether a window at `time` still holds samples of one of `events`. An alert then is detection, and no
/// warning.
bool in_aftermath(const std::vector<MetricEvent>& events, base::Time time, base::Duration stride);

/// One event for each run of alerts, other than in the aftermath of `explained`.
std::vector<MetricEvent> find_warnings(const Recording& recording, const std::vector<FeatureWindow>& windows,
                                       const std::vector<Score>& scores,
                                       const std::vector<MetricEvent>& explained, base::Duration stride);

}  // namespace gpuforensics::telemetry
