#include <algorithm>
#include <tuple>

#include "base/collections.hpp"
#include "telemetry/detect/detect.hpp"
#include "telemetry/detect/outage.hpp"
#include "telemetry/series/metrics.hpp"

namespace gpuforensics::telemetry {
namespace {

/// The series that still report, and whose values are known to stand still.
std::vector<std::string> frozen_series(const Recording& recording, const GpuReading& reading) {
  std::vector<std::string> names = recording.names_in(reading.present);
  std::erase_if(names, [](const std::string& name) { return measure_of(name) == Measure::gpu_other; });
  return names;
}

void add_outage(const Recording& recording, const Outage& outage, MetricEvent& event) {
  auto& detail = std::get<Detachment>(event.detail);
  const Gpu& gpu = recording.gpus[outage.gpu];
  const GpuReading& first = gpu.readings[outage.first];
  // A lost GPU may no longer know its own name.
  const GpuReading& named = gpu.readings[outage.last_healthy.value_or(outage.first)];
  event.gpus.push_back(gpu.ids[named.id]);
  event.evidence.push_back(first.exists() ? recording.cite(first) : recording.cite(named));
  if (event.gpus.size() == 1 && first.exists() && named.exists() && outage.last_healthy) {
    event.evidence.push_back(recording.cite(named));
  }
  if (event.gpus.size() == 1 && outage.frozen && outage.end - outage.first > 1) {
    const GpuReading& next = gpu.readings[outage.first + 1];
    if (next.exists()) event.evidence.push_back(recording.cite(next));
  }
  detail.confidence = std::max(detail.confidence, outage.confidence);
  detail.driver_reported = detail.driver_reported || outage.driver_reported;
  base::append(detail.vanished, recording.names_in(outage.vanished));
  if (outage.frozen) base::append(detail.frozen, frozen_series(recording, first));
}

MetricEvent detachment_of(const Recording& recording, const std::vector<Outage>& outages) {
  const Outage& lead = outages.front();
  MetricEvent event{.detail = Detachment{}, .host = recording.host, .time = recording.times[lead.first]};
  if (lead.last_healthy) event.last_healthy = recording.times[*lead.last_healthy];
  std::size_t end = 0;
  for (const Outage& outage : outages) {
    add_outage(recording, outage, event);
    end = std::max(end, outage.end);
  }
  auto& detail = std::get<Detachment>(event.detail);
  for (std::size_t i = 0; i < outages.size(); ++i) {
    if (outages[i].end < end) detail.ended_early[event.gpus[i]] = recording.times[outages[i].end - 1];
  }
  base::sort_unique(detail.vanished);
  base::sort_unique(detail.frozen);
  base::sort_unique(event.gpus);
  event.last_seen = recording.times[end - 1];
  if (end < recording.times.size()) {
    event.recovery = recording.times[end];
    const auto last =
        std::find_if(outages.begin(), outages.end(), [&](const Outage& one) { return one.end == end; });
    event.evidence.push_back(recording.cite(recording.gpus[last->gpu].readings[end]));
    detail.restarted = recording.restarted_between(lead.last_healthy.value_or(lead.first), end);
  }
  return event;
}

}  // namespace

std::vector<MetricEvent> find_detachments(const Recording& recording) {
  std::vector<Outage> outages;
  for (std::size_t gpu = 0; gpu < recording.gpus.size(); ++gpu)
    base::append(outages, find_outages(recording, gpu));
  std::sort(outages.begin(), outages.end(), [](const Outage& a, const Outage& b) {
    return std::tie(a.first, a.gpu) < std::tie(b.first, b.gpu);
  });

  std::vector<MetricEvent> events;
  for (auto first = outages.begin(); first != outages.end();) {
    // One failure can fall across a scrape.
    const auto end = std::find_if(first, outages.end(), [&](const Outage& outage) {
      return recording.times[outage.first] - recording.times[first->first] > recording.interval * 3 / 2;
    });
    events.push_back(detachment_of(recording, {first, end}));
    first = end;
  }
  return events;
}

std::optional<base::Time> affected_until(const MetricEvent& event, const Gpu& gpu) {
  const auto id = std::find_first_of(gpu.ids.begin(), gpu.ids.end(), event.gpus.begin(), event.gpus.end());
  if (id == gpu.ids.end()) return std::nullopt;
  const auto* detachment = event.as<Detachment>();
  const base::Time* early = detachment == nullptr ? nullptr : base::lookup(detachment->ended_early, *id);
  return early == nullptr ? event.last_seen : *early;
}

}  // namespace gpuforensics::telemetry
