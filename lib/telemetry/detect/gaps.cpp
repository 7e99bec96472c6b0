#include <algorithm>
#include <set>
#include <string>

#include "base/text.hpp"
#include "telemetry/detect/detect.hpp"

namespace gpuforensics::telemetry {
namespace {

/// A shorter hole is a sampling loop that ran late.
constexpr auto shortest_gap = std::chrono::seconds(5);

/// `before` and `after` are the samples on either side, where there are any.
MetricEvent gap_between(const Recording& recording, std::optional<std::size_t> before,
                        std::optional<std::size_t> after) {
  const auto& times = recording.times;
  const base::Duration interval = recording.interval;
  MetricEvent event{.host = recording.host};
  event.time = before ? times[*before] + interval : recording.start;
  event.last_seen = std::max(event.time, after ? times[*after] - interval : recording.end);
  if (before) {
    event.last_healthy = times[*before];
    event.evidence.push_back(recording.cite_sample(*before));
  }
  if (after) {
    event.recovery = times[*after];
    event.evidence.push_back(recording.cite_sample(*after));
  }
  MonitoringGap gap;
  gap.missed_samples = (event.last_seen - event.time + interval / 2) / interval + 1;
  gap.restarted = before && after && recording.restarted_between(*before, *after);
  const auto& other_sample_times = recording.node->other_sample_times;
  const auto answers =
      std::upper_bound(other_sample_times.begin(), other_sample_times.end(), event.last_seen + interval / 2) -
      std::lower_bound(other_sample_times.begin(), other_sample_times.end(), event.time - interval / 2);
  gap.node_reported = static_cast<std::uint64_t>(answers) * 2 > gap.missed_samples;
  event.detail = std::move(gap);
  return event;
}

/// Exporters and scrapes fail in turn, so "together" allows for a couple of samples.
base::Duration slack_at(base::Duration interval) {
  return std::max<base::Duration>(interval * 2, std::chrono::minutes(1));
}

bool began_together(const MetricEvent& a, const MetricEvent& b, const std::vector<Recording>& recordings) {
  const base::Duration interval = std::max(recordings[a.node].interval, recordings[b.node].interval);
  const bool overlap = a.time < b.last_seen + interval && b.time < a.last_seen + interval;
  return overlap && std::chrono::abs(a.time - b.time) <= slack_at(interval);
}

std::size_t hosts_watched_at(const std::vector<Recording>& recordings, base::Time time) {
  std::set<std::string> hosts;
  for (const Recording& recording : recordings) {
    if (recording.start <= time && time <= recording.end) hosts.insert(recording.host);
  }
  return hosts.size();
}

}  // namespace

std::vector<MetricEvent> find_gaps(const Recording& recording) {
  const auto& times = recording.times;
  // Series that are scraped out of step begin and end up to an interval apart.
  const base::Duration edge = std::max<base::Duration>(recording.interval * 3 / 2, shortest_gap);
  std::vector<MetricEvent> gaps;
  if (times.front() - recording.start > edge) gaps.push_back(gap_between(recording, {}, 0));
  for (std::size_t i = 1; i < times.size(); ++i) {
    if (recording.missed_before(i) > 0 && times[i] - times[i - 1] - recording.interval >= shortest_gap) {
      gaps.push_back(gap_between(recording, i - 1, i));
    }
  }
  if (recording.end - times.back() > edge) gaps.push_back(gap_between(recording, times.size() - 1, {}));
  return gaps;
}

void relate_gaps(const std::vector<Recording>& recordings, std::vector<MetricEvent>& events) {
  std::vector<MetricEvent*> gaps;
  for (MetricEvent& event : events) {
    if (event.as<MonitoringGap>() != nullptr && !event.host.empty()) gaps.push_back(&event);
  }
  std::stable_sort(gaps.begin(), gaps.end(),
                   [](const MetricEvent* a, const MetricEvent* b) { return a->time < b->time; });

  base::Duration reach{};
  for (const Recording& recording : recordings) reach = std::max(reach, slack_at(recording.interval));
  for (auto group = gaps.begin(); group != gaps.end();) {
    const MetricEvent& first = **group;
    const auto near = std::find_if(group, gaps.end(),
                                   [&](const MetricEvent* gap) { return gap->time > first.time + reach; });
    const auto end = std::stable_partition(
        group, near, [&](const MetricEvent* gap) { return began_together(first, *gap, recordings); });
    std::set<std::string, decltype(&base::natural_less)> hosts(&base::natural_less);
    for (auto gap = group; gap != end; ++gap) hosts.insert((*gap)->host);
    // In a large fleet, two nodes can be down at once by chance.
    if (hosts.size() >= 3 || (hosts.size() == 2 && hosts_watched_at(recordings, first.time) <= 8)) {
      for (auto gap = group; gap != end; ++gap) {
        std::get<MonitoringGap>((*gap)->detail).shared_by.assign(hosts.begin(), hosts.end());
      }
    }
    group = end;
  }
}

}  // namespace gpuforensics::telemetry
