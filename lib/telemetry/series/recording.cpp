#include "telemetry/series/recording.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/collections.hpp"

namespace gpuforensics::telemetry {

bool differs(const GpuReading& a, const GpuReading& b) {
  return std::islessgreater(a.energy, b.energy) || std::islessgreater(a.power, b.power) ||
         std::islessgreater(a.temperature, b.temperature) ||
         std::islessgreater(a.memory_temperature, b.memory_temperature) ||
         std::islessgreater(a.utilisation, b.utilisation) || std::islessgreater(a.clock, b.clock);
}

bool has_measurements(const GpuReading& reading) {
  return !std::isnan(reading.energy) || !std::isnan(reading.power) || !std::isnan(reading.temperature) ||
         !std::isnan(reading.memory_temperature) || !std::isnan(reading.utilisation) ||
         !std::isnan(reading.clock);
}

std::optional<Point> latest_at(const std::vector<Point>& points, base::Time time) {
  const auto after = std::partition_point(points.begin(), points.end(),
                                          [&](const Point& point) { return point.time <= time; });
  if (after == points.begin()) return std::nullopt;
  return *std::prev(after);
}

extract::Citation Recording::cite(const GpuReading& reading) const {
  const SourceFile& source = sources->at(reading.source);
  return {source.artifact.name, reading.line, source.lines.text(reading.line_id)};
}

extract::Citation Recording::cite_sample(std::size_t sample) const {
  const auto reporter =
      std::find_if(gpus.begin(), gpus.end(), [&](const Gpu& gpu) { return gpu.readings[sample].exists(); });
  return cite(reporter->readings[sample]);
}

std::vector<std::string> Recording::names_in(const SeriesSet& set) const {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < series_names.size(); ++i) {
    if (set[i]) names.push_back(series_names[i]);
  }
  std::sort(names.begin(), names.end());
  return names;
}

bool Recording::restarted_between(std::size_t earlier, std::size_t later) const {
  // The reported boot time wanders by a second or two as the clock is steered.
  constexpr double boot_jitter_seconds = 30;
  const auto before = latest_at(node->boot_time, times[earlier]);
  const auto after = latest_at(node->boot_time, times[later] + interval / 2);
  if (before && after && after->value - before->value > boot_jitter_seconds) return true;
  return std::any_of(gpus.begin(), gpus.end(), [&](const Gpu& gpu) {
    return gpu.readings[later].energy < gpu.readings[earlier].energy;
  });
}

std::uint64_t Recording::missed_before(std::size_t sample) const {
  if (sample == 0) return 0;
  const base::Duration step = times[sample] - times[sample - 1];
  if (step <= interval * 3 / 2) return 0;
  // Where sampling was slowed down for a while, the pace just before counts.
  constexpr std::size_t neighbours = 5;
  std::vector<base::Duration> steps;
  for (std::size_t i = sample - 1; i > 0 && steps.size() < neighbours; --i) {
    steps.push_back(times[i] - times[i - 1]);
  }
  const base::Duration pace = steps.size() < neighbours ? interval : std::max(interval, base::median(steps));
  return step <= pace * 3 / 2 ? 0 : static_cast<std::uint64_t>((step + pace / 2) / pace - 1);
}

}  // namespace gpuforensics::telemetry
