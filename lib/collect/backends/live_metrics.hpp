#pragma once

#include <functional>
#include <string>
#include <vector>

#include "collect/config.hpp"
#include "collect/window.hpp"
#include "telemetry/series/recording.hpp"

namespace gpuforensics::collect {

struct LiveMetricsRequest {
  Window window;
  /// Empty for every node that has GPU series.
  std::vector<std::string> nodes;
  /// How long before the window a GPU may have last reported, and still be missed.
  base::Duration lookback{};
  std::function<void(const std::string&)> on_progress;
};

struct LiveMetrics {
  telemetry::Dataset dataset;

  /// Its address, without credentials.
  std::string server;
};

/// Reads the window from the configured Prometheus, and the hours in which any GPU series ended before it.
/// Throws if the server cannot be asked or has no GPU sample in the window.
LiveMetrics read_live_metrics(const LiveMetricsRequest& request, const Config& config);

}  // namespace gpuforensics::collect
