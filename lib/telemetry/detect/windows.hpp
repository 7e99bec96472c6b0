#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include "telemetry/series/recording.hpp"

namespace gpuforensics::telemetry {

/// Something measured at every step, for which higher is worse.
struct Signal {
  std::string_view name;
  std::string_view words;
  /// The smallest change that means anything. It stands in for the spread of a signal that never moved.
  double resolution;
};

/// The GPU plane is the first `gpu_signals`, and the rest are the structural plane.
constexpr std::array signals{
    Signal{"temperature_drift", "GPU temperature drift", 0.5},
    Signal{"memory_temperature_drift", "memory temperature drift", 0.5},
    Signal{"drift_above_peers", "temperature drift beyond its peers'", 0.5},
    Signal{"scrape_latency", "slow scrapes", 0.1},          // log of the ratio to the recent median
    Signal{"sample_loss", "fewer samples a scrape", 0.01},  // share of the recent median
    Signal{"gaps", "missed scrapes", 0.1},                  // log(1 + count)
    Signal{"vanished_series", "vanishing series", 0.01},    // share of those in the sample before
};
constexpr std::size_t gpu_signals = 3;

constexpr std::array<std::string_view, 5> statistics{"mean", "deviation", "minimum", "maximum", "slope"};
constexpr std::size_t steps_in_window = 6;

constexpr std::size_t feature_count(Plane plane) {
  return (plane == Plane::gpu ? gpu_signals : signals.size()) * statistics.size();
}

/// The statistics of each signal over a few samples in a row. They use no later sample.
struct FeatureWindow {
  std::size_t sample = 0;  // its last
  /// Each statistic of the first signal, then of the second, and so on.
  std::array<double, feature_count(Plane::joint)> features{};
  /// For each signal of the GPU plane, the GPU that set its maximum.
  std::array<std::size_t, gpu_signals> gpu{};
  /// The mean drift of the memory temperature, or of the GPU's where there is none.
  double thermal_signature = 0;
  /// A GPU has lost series and stood still since. Such a window is no example of normal running.
  bool stale = false;
};

/// The time from one window to the next.
base::Duration stride_of(const Recording& recording, const Options& options);

std::vector<FeatureWindow> windows_of(const Recording& recording, const Options& options);

}  // namespace gpuforensics::telemetry
