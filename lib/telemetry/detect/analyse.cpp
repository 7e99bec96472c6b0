#include "telemetry/detect/analyse.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/collections.hpp"
#include "telemetry/detect/describe.hpp"
#include "telemetry/detect/detect.hpp"
#include "telemetry/detect/missing.hpp"
#include "telemetry/detect/plot.hpp"
#include "telemetry/detect/scores.hpp"

namespace gpuforensics::telemetry {
namespace {

/// Whether every GPU repeats one reading for longer than a working one would.
bool never_changes(const Recording& recording) {
  constexpr std::size_t enough = 100;
  const auto stands_still = [](const Gpu& gpu) {
    return has_measurements(gpu.readings.front()) &&
           std::adjacent_find(gpu.readings.begin(), gpu.readings.end(), differs) == gpu.readings.end();
  };
  return recording.times.size() >= enough &&
         std::all_of(recording.gpus.begin(), recording.gpus.end(), stands_still);
}

/// Two tools that sample one node see the same detachment. The finer one tells its time better.
bool is_timed_better_by(const MetricEvent& event, const MetricEvent& other,
                        const std::vector<Recording>& recordings) {
  if (other.as<Detachment>() == nullptr || other.node == event.node || other.host != event.host) return false;
  const bool same_gpu = std::any_of(event.gpus.begin(), event.gpus.end(), [&](const GpuId& a) {
    return std::any_of(other.gpus.begin(), other.gpus.end(),
                       [&](const GpuId& b) { return a.index == b.index; });
  });
  const auto rank = [&](const MetricEvent& one) {
    return std::pair(recordings[one.node].interval, one.node);
  };
  return same_gpu && other.last_healthy.value_or(other.time) <= event.time &&
         event.last_healthy.value_or(event.time) <= other.time && rank(other) < rank(event);
}

void drop_repeated_detachments(const std::vector<Recording>& recordings, std::vector<MetricEvent>& events) {
  std::vector<MetricEvent> detachments;
  std::copy_if(events.begin(), events.end(), std::back_inserter(detachments), [](const MetricEvent& event) {
    return event.as<Detachment>() != nullptr && !event.host.empty();
  });
  std::erase_if(events, [&](const MetricEvent& event) {
    return event.as<Detachment>() != nullptr &&
           std::any_of(detachments.begin(), detachments.end(), [&](const MetricEvent& other) {
             return is_timed_better_by(event, other, recordings);
           });
  });
}

/// Adds stragglers and early warnings to a recording's disruptions.
NodePlot analyse_recording(const Recording& recording, const Options& options,
                           std::vector<MetricEvent>& events) {
  const std::vector<MetricEvent> explained = explanations_among(events);
  const std::vector<FeatureWindow> windows = windows_of(recording, options);
  const std::vector<Score> scores = score_windows(windows, options);
  base::append(events, find_stragglers(recording, explained));
  base::append(events, find_warnings(recording, windows, scores, explained, stride_of(recording, options)));
  return plot_of(recording, windows, scores, events);
}

}  // namespace

std::vector<std::vector<MetricEvent>> find_disruptions(const Dataset& dataset, base::ThreadPool& pool) {
  std::vector<std::vector<MetricEvent>> found(dataset.recordings.size());
  base::parallel_for(pool, found.size(), [&](std::size_t i) {
    found[i] = find_detachments(dataset.recordings[i]);
    base::append(found[i], find_gaps(dataset.recordings[i]));
    for (MetricEvent& event : found[i]) event.node = i;
  });
  std::vector<MetricEvent> all;
  for (auto& events : found) base::append(all, std::exchange(events, {}));
  relate_gaps(dataset.recordings, all);
  for (MetricEvent& event : all) found[event.node].push_back(std::move(event));
  return found;
}

std::vector<MetricEvent> explanations_among(std::vector<MetricEvent> disruptions) {
  std::erase_if(disruptions, [](const MetricEvent& event) {
    return event.as<MonitoringGap>() != nullptr && event.as<MonitoringGap>()->shared_by.empty();
  });
  return disruptions;
}

Report analyse(const Dataset& dataset, const Options& options, base::ThreadPool& pool) {
  const auto& recordings = dataset.recordings;
  Report report{.options = options, .problems = dataset.problems, .rows = dataset.rows};
  auto found = find_disruptions(dataset, pool);
  add_missing_gpus(recordings, options.gpus_per_node, found);
  report.nodes.resize(recordings.size());
  base::parallel_for(pool, recordings.size(), [&](std::size_t i) {
    report.nodes[i] = analyse_recording(recordings[i], options, found[i]);
  });

  for (std::size_t i = 0; i < recordings.size(); ++i) {
    if (found[i].empty() && never_changes(recordings[i])) {
      report.problems.push_back(
          {recordings[i].files.front(), "no GPU measurement of " + name_of(report.nodes[i]) +
                                            " ever changes, so its GPUs may have been detached throughout"});
    }
  }
  join_continued_events(recordings, found);
  for (std::size_t i = 0; i < recordings.size(); ++i) {
    for (MetricEvent& event : found[i]) {
      event.node = i;
      event.summary = describe(event, report.nodes[i]);
    }
    base::append(report.events, std::move(found[i]));
  }
  drop_repeated_detachments(recordings, report.events);
  std::stable_sort(report.events.begin(), report.events.end(),
                   [](const MetricEvent& a, const MetricEvent& b) { return a.time < b.time; });
  return report;
}

}  // namespace gpuforensics::telemetry
