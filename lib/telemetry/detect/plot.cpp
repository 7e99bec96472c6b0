#include "telemetry/detect/plot.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "telemetry/detect/detect.hpp"

namespace gpuforensics::telemetry {
namespace {

class Buckets {
 public:
  explicit Buckets(const NodePlot& plot) : plot_(plot) {}

  std::size_t size() const { return of(plot_.end) + 1; }
  /// A sample that comes a little early belongs with those that are on time.
  std::size_t of(base::Time time) const {
    return (std::clamp(time, plot_.start, plot_.end) - plot_.start + plot_.interval / 2) / plot_.bucket;
  }

 private:
  const NodePlot& plot_;
};

/// The samples of each bucket begin at its entry, and end at the next.
std::vector<std::size_t> bucket_starts(const Recording& recording, const Buckets& buckets) {
  std::vector<std::size_t> starts;
  for (std::size_t i = 0; i <= buckets.size(); ++i) {
    starts.push_back(std::partition_point(recording.times.begin(), recording.times.end(),
                                          [&](base::Time time) { return buckets.of(time) < i; }) -
                     recording.times.begin());
  }
  return starts;
}

float mean_over(std::span<const GpuReading> readings, float GpuReading::*field) {
  double sum = 0;
  double count = 0;
  for (const GpuReading& reading : readings) {
    if (std::isnan(reading.*field)) continue;
    sum += reading.*field;
    ++count;
  }
  return count > 0 ? static_cast<float>(sum / count) : no_value;
}

void add_bucket(std::span<const GpuReading> readings, GpuPlot& plot) {
  constexpr float busy_mean = 10;
  plot.temperature_c.push_back(mean_over(readings, &GpuReading::temperature));
  plot.memory_temperature_c.push_back(mean_over(readings, &GpuReading::memory_temperature));
  plot.power_w.push_back(mean_over(readings, &GpuReading::power));
  plot.utilisation_percent.push_back(mean_over(readings, &GpuReading::utilisation));
  plot.clock_mhz.push_back(mean_over(readings, &GpuReading::clock));
  plot.states.push_back(plot.utilisation_percent.back() >= busy_mean ? State::busy : State::idle);
  std::size_t fewest = most_series;
  for (const GpuReading& reading : readings) fewest = std::min(fewest, reading.present.count());
  plot.series.push_back(readings.empty() ? no_value : static_cast<float>(fewest));
}

State state_during(const MetricEvent& event) {
  if (event.as<Detachment>() != nullptr) return State::detached;
  if (event.as<Straggler>() != nullptr) return State::straggling;
  return event.as<MonitoringGap>() != nullptr ? State::missing : State::warning;
}

GpuPlot gpu_plot_of(const Recording& recording, const Gpu& gpu, const std::vector<MetricEvent>& events,
                    const Buckets& buckets) {
  GpuPlot plot{gpu.ids.front()};
  const std::vector<std::size_t> starts = bucket_starts(recording, buckets);
  for (std::size_t i = 0; i < buckets.size(); ++i) {
    add_bucket(std::span(gpu.readings).subspan(starts[i], starts[i + 1] - starts[i]), plot);
  }
  for (const MetricEvent& event : events) {
    const auto last = event.gpus.empty() ? event.last_seen : affected_until(event, gpu);
    if (!last) continue;
    for (std::size_t i = buckets.of(event.time); i <= buckets.of(*last); ++i) {
      // Nothing is known of a GPU while nothing reports.
      if (std::isnan(plot.series[i]) && event.as<MonitoringGap>() == nullptr) continue;
      plot.states[i] = std::max(plot.states[i], state_during(event));
    }
  }
  return plot;
}

/// For a GPU that has no sample.
GpuPlot absent_gpu_plot(const GpuId& id, const Buckets& buckets) {
  GpuPlot plot{id};
  for (std::size_t i = 0; i < buckets.size(); ++i) add_bucket({}, plot);
  plot.states.assign(buckets.size(), State::detached);
  return plot;
}

}  // namespace

NodePlot plot_of(const Recording& recording, const std::vector<FeatureWindow>& windows,
                 const std::vector<Score>& scores, const std::vector<MetricEvent>& events) {
  NodePlot plot{recording.host, recording.files,    recording.zoneless,    recording.start,
                recording.end,  recording.interval, recording.times.size()};
  const auto steps = (plot.end - plot.start + plot.interval / 2) / plot.interval;
  plot.bucket = plot.interval * (steps / static_cast<std::int64_t>(NodePlot::most_buckets) + 1);
  const Buckets buckets(plot);
  for (const Gpu& gpu : recording.gpus) plot.gpus.push_back(gpu_plot_of(recording, gpu, events, buckets));

  for (const MetricEvent& event : events) {
    if (event.as<Detachment>() == nullptr || !event.as<Detachment>()->expected_from) continue;
    for (const GpuId& id : event.gpus) plot.gpus.push_back(absent_gpu_plot(id, buckets));
  }
  std::ranges::stable_sort(plot.gpus, {}, &GpuPlot::id);

  plot.score.assign(buckets.size(), no_value);
  plot.threshold = plot.score;
  for (const Score& score : scores) {
    const std::size_t i = buckets.of(recording.times[windows[score.window].sample]);
    if (plot.score[i] >= score.value) continue;
    plot.score[i] = static_cast<float>(score.value);
    plot.threshold[i] = static_cast<float>(score.threshold);
  }
  plot.scored_windows = scores.size();
  for (const MetricEvent& event : events) {
    if (const auto* warning = event.as<EarlyWarning>()) plot.alert_windows += warning->windows;
  }
  return plot;
}

}  // namespace gpuforensics::telemetry
