#include "telemetry/detect/windows.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <optional>

#include "base/collections.hpp"
#include "telemetry/detect/thermal_model.hpp"

namespace gpuforensics::telemetry {
namespace {

enum SignalIndex : std::size_t { core_drift, memory_drift, peer_drift, latency, loss, missed, vanishing };

/// The samples of one stride, as signals.
struct SignalStep {
  base::Time time;
  std::array<double, signals.size()> values{};
  std::array<std::size_t, gpu_signals> gpu{};
  bool has_memory_drift = false;
  bool stale = false;
};

/// Of the values that are there.
class Mean {
 public:
  void add(double value) {
    if (std::isnan(value)) return;
    sum_ += value;
    ++count_;
  }
  bool empty() const { return count_ == 0; }
  double value_or(double fallback) const { return empty() ? fallback : sum_ / static_cast<double>(count_); }

 private:
  double sum_ = 0;
  std::size_t count_ = 0;
};

/// A value against the median of those just before it.
class RecentRatio {
 public:
  double of(double value) {
    constexpr std::size_t remembered = 6 * steps_in_window;
    const double usual = recent_.empty() ? value : base::median(recent_);
    if (recent_.size() == remembered) recent_.erase(recent_.begin());
    recent_.push_back(value);
    return usual > 0 && value > 0 ? value / usual : 1;
  }

 private:
  std::vector<double> recent_;
};

/// The points after `from`, up to `to`.
std::vector<double> values_within(const std::vector<Point>& points, base::Time from, base::Time to) {
  std::vector<double> values;
  auto point =
      std::partition_point(points.begin(), points.end(), [&](const Point& p) { return p.time <= from; });
  for (; point != points.end() && point->time <= to; ++point) values.push_back(point->value);
  return values;
}

class SignalStepMaker {
 public:
  explicit SignalStepMaker(const Recording& recording)
      : recording_(recording), gpus_(recording.gpus.size()) {}

  /// Of the samples from `first` to `last`, which follow those of the call before.
  SignalStep make(std::size_t first, std::size_t last) {
    SignalStep step{recording_.times[last]};
    add_structure(first, last, step);
    add_scrapes(first == 0 ? step.time - recording_.interval : recording_.times[first - 1], step);
    add_drifts(first, last, step);
    return step;
  }

 private:
  struct GpuState {
    ThermalModel core;
    ThermalModel memory;
    std::optional<GpuLoad> load;
    bool stale = false;
  };

  void add_structure(std::size_t first, std::size_t last, SignalStep& step) {
    std::uint64_t missed_samples = 0;
    for (std::size_t sample = std::max<std::size_t>(first, 1); sample <= last; ++sample) {
      std::size_t had = 0;
      std::size_t lost = 0;
      for (std::size_t i = 0; i < gpus_.size(); ++i) {
        const GpuReading& before = recording_.gpus[i].readings[sample - 1];
        const GpuReading& now = recording_.gpus[i].readings[sample];
        const std::size_t gone = (before.present & ~now.present).count();
        had += before.present.count();
        lost += gone;
        const bool revived = differs(before, now) || (now.present & ~before.present).any();
        gpus_[i].stale = gone > 0 || (gpus_[i].stale && !revived);
      }
      const double share = static_cast<double>(lost) / static_cast<double>(std::max<std::size_t>(had, 1));
      step.values[vanishing] = std::max(step.values[vanishing], share);
      missed_samples += recording_.missed_before(sample);
    }
    step.values[missed] = std::log1p(static_cast<double>(missed_samples));
    step.stale = std::any_of(gpus_.begin(), gpus_.end(), [](const GpuState& gpu) { return gpu.stale; });
  }

  void add_scrapes(base::Time since, SignalStep& step) {
    const NodeSeries& node = *recording_.node;
    if (const auto seconds = values_within(node.scrape_seconds, since, step.time); !seconds.empty()) {
      // A scrape that takes two milliseconds in place of one means nothing.
      constexpr double negligible_seconds = 0.01;
      const double slowest = *std::max_element(seconds.begin(), seconds.end());
      step.values[latency] = std::max(0.0, std::log(latency_.of(slowest + negligible_seconds)));
    }
    if (const auto counts = values_within(node.scrape_samples, since, step.time); !counts.empty()) {
      // A failed scrape yields none, and is already counted as missed.
      step.values[loss] = std::max(0.0, 1 - samples_.of(*std::min_element(counts.begin(), counts.end())));
    }
  }

  /// Degrees above the first reading. It keeps to the kind of sensor that came first.
  double ambient_at(base::Time time) {
    const NodeSeries& node = *recording_.node;
    for (const auto* sensor : {&node.inlet_temperature, &node.board_temperature}) {
      const auto point = ambient_ == nullptr || ambient_ == sensor ? latest_at(*sensor, time) : std::nullopt;
      if (!point) continue;
      if (ambient_ == nullptr) first_ambient_ = point->value;
      ambient_ = sensor;
      return point->value - first_ambient_;
    }
    return 0;
  }

  /// The drifts of the GPU and of its memory.
  std::array<std::optional<double>, 2> drifts_of(std::size_t gpu, std::size_t first, std::size_t last,
                                                 double ambient) {
    GpuState& state = gpus_[gpu];
    if (state.stale) return {};
    Mean core;
    Mean memory;
    Mean power;
    Mean utilisation;
    for (std::size_t sample = first; sample <= last; ++sample) {
      const GpuReading& reading = recording_.gpus[gpu].readings[sample];
      core.add(reading.temperature);
      memory.add(reading.memory_temperature);
      power.add(reading.power);
      utilisation.add(reading.utilisation);
    }
    if (core.empty() && memory.empty()) return {};
    const GpuLoad earlier = state.load.value_or(GpuLoad{.power_w = power.value_or(0)});
    state.load = {utilisation.value_or(earlier.utilisation_percent), power.value_or(earlier.power_w),
                  earlier.power_w, ambient};
    return {core.empty() ? std::nullopt : state.core.drift(*state.load, core.value_or(0)),
            memory.empty() ? std::nullopt : state.memory.drift(*state.load, memory.value_or(0))};
  }

  void add_drifts(std::size_t first, std::size_t last, SignalStep& step) {
    const double ambient = ambient_at(step.time);
    std::array<std::vector<double>, 2> seen;
    for (std::size_t gpu = 0; gpu < gpus_.size(); ++gpu) {
      const auto drifts = drifts_of(gpu, first, last, ambient);
      for (const std::size_t signal : {core_drift, memory_drift}) {
        if (!drifts.at(signal)) continue;
        if (seen.at(signal).empty() || drifts.at(signal).value() > step.values.at(signal)) {
          step.values.at(signal) = drifts.at(signal).value();
          step.gpu.at(signal) = gpu;
        }
        seen.at(signal).push_back(drifts.at(signal).value());
      }
    }
    step.has_memory_drift = !seen[memory_drift].empty();
    step.gpu[peer_drift] = step.gpu[core_drift];
    if (!seen[core_drift].empty())
      step.values[peer_drift] = step.values[core_drift] - base::median(seen[core_drift]);
  }

  const Recording& recording_;
  std::vector<GpuState> gpus_;
  RecentRatio latency_;
  RecentRatio samples_;
  const std::vector<Point>* ambient_ = nullptr;
  double first_ambient_ = 0;
};

/// In the order of `statistics`. The slope is the change over the whole window.
std::array<double, statistics.size()> statistics_of(const std::deque<SignalStep>& steps, std::size_t signal) {
  const auto count = static_cast<double>(steps.size());
  double mean = 0;
  double lowest = steps.front().values.at(signal);
  double highest = lowest;
  for (const SignalStep& step : steps) {
    mean += step.values.at(signal) / count;
    lowest = std::min(lowest, step.values.at(signal));
    highest = std::max(highest, step.values.at(signal));
  }
  double squares = 0;
  double covariance = 0;
  double spread = 0;
  double offset = (1 - count) / 2;
  for (const SignalStep& step : steps) {
    const double excess = step.values.at(signal) - mean;
    squares += excess * excess;
    covariance += offset * excess;
    spread += offset * offset;
    offset += 1;
  }
  return {mean, std::sqrt(squares / count), lowest, highest,
          spread > 0 ? covariance / spread * (count - 1) : 0};
}

FeatureWindow window_over(const std::deque<SignalStep>& steps, std::size_t sample) {
  FeatureWindow window{.sample = sample};
  for (std::size_t signal = 0; signal < signals.size(); ++signal) {
    const auto values = statistics_of(steps, signal);
    std::copy(values.begin(), values.end(), &window.features.at(signal * statistics.size()));
    if (signal >= gpu_signals) continue;
    const auto worst = std::max_element(
        steps.begin(), steps.end(),
        [&](const SignalStep& a, const SignalStep& b) { return a.values.at(signal) < b.values.at(signal); });
    window.gpu.at(signal) = worst->gpu.at(signal);
  }
  const std::size_t signature = steps.back().has_memory_drift ? memory_drift : core_drift;
  window.thermal_signature = window.features.at(signature * statistics.size());
  window.stale = std::any_of(steps.begin(), steps.end(), [](const SignalStep& step) { return step.stale; });
  return window;
}

}  // namespace

base::Duration stride_of(const Recording& recording, const Options& options) {
  const base::Duration wanted = options.window > base::Duration(0)
                                    ? options.window / static_cast<int>(steps_in_window)
                                    : base::Duration(std::chrono::minutes(1));
  return std::max(wanted, recording.interval);
}

std::vector<FeatureWindow> windows_of(const Recording& recording, const Options& options) {
  const base::Duration stride = stride_of(recording, options);
  const base::Duration jitter = recording.interval / 2;
  const auto& times = recording.times;
  SignalStepMaker maker(recording);
  std::deque<SignalStep> steps;
  std::vector<FeatureWindow> windows;
  for (std::size_t first = 0, last = 0; last < times.size(); ++last) {
    if (!steps.empty() && times[last] - steps.back().time < stride - jitter) continue;
    steps.push_back(maker.make(first, last));
    const base::Time since = times[last] - stride * static_cast<int>(steps_in_window) + jitter;
    while (steps.size() > steps_in_window || steps.front().time < since) steps.pop_front();
    windows.push_back(window_over(steps, last));
    first = last + 1;
  }
  return windows;
}

}  // namespace gpuforensics::telemetry
