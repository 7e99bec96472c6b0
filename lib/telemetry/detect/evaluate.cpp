#include "telemetry/detect/evaluate.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <set>
#include <utility>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "telemetry/detect/analyse.hpp"
#include "telemetry/detect/scores.hpp"

namespace gpuforensics::telemetry {
namespace {

constexpr std::array tried_planes{Plane::gpu, Plane::joint};
constexpr std::array tried_detectors{Detector::zscore, Detector::forest, Detector::svm};
constexpr std::size_t tried_count = tried_planes.size() * tried_detectors.size();
constexpr std::size_t random_draws = 1000;

/// Places in ScoreSeries::times, in order.
using Alerts = std::vector<std::size_t>;

struct Period {
  base::Time first;
  base::Time last;

  auto operator<=>(const Period&) const = default;
};

/// One recording's scored windows, with each detector's alerts and the events that they are tested against.
struct ScoreSeries {
  base::Duration stride{};
  /// The windows at which an alert would be a warning.
  std::vector<base::Time> times;
  std::array<Alerts, tried_count> alerts;
  std::array<std::vector<Period>, 3> events;  // by Protocol
  std::vector<MetricEvent> detachments;

  base::Duration lookback() const { return stride * static_cast<int>(lookback_windows) + stride / 2; }
};

struct AlertTally {
  double warned = 0;
  double lead_windows = 0;
  double lead_minutes = 0;
  double false_alerts = 0;
  double alerts = 0;
};

Options tried_options(Options options, std::size_t index) {
  options.plane = tried_planes.at(index / tried_detectors.size());
  options.detector = tried_detectors.at(index % tried_detectors.size());
  return options;
}

std::vector<Period> weak_events_in(const Recording& recording, const std::vector<FeatureWindow>& windows) {
  constexpr double quantile = 0.99;
  constexpr std::size_t fewest_running = 3;
  std::vector<double> sorted;
  sorted.reserve(windows.size());
  for (const FeatureWindow& window : windows) sorted.push_back(window.thermal_signature);
  std::sort(sorted.begin(), sorted.end());
  const double limit = sorted[static_cast<std::size_t>(quantile * static_cast<double>(sorted.size() - 1))];

  std::vector<Period> events;
  std::size_t running = 0;
  for (std::size_t i = 0; i < windows.size(); ++i) {
    running = windows[i].thermal_signature > limit ? running + 1 : 0;
    if (running == fewest_running) events.push_back({recording.times[windows[i + 1 - running].sample], {}});
    if (running >= fewest_running) events.back().last = recording.times[windows[i].sample];
  }
  return events;
}

ScoreSeries score_series_of(const Recording& recording, const Options& options,
                            const std::vector<MetricEvent>& disruptions) {
  ScoreSeries series{stride_of(recording, options)};
  const std::vector<MetricEvent> explained = explanations_among(disruptions);
  const std::vector<FeatureWindow> windows = windows_of(recording, options);
  for (std::size_t tried = 0; tried < tried_count; ++tried) {
    series.times.clear();
    for (const Score& score : score_windows(windows, tried_options(options, tried))) {
      const base::Time time = recording.times[windows[score.window].sample];
      if (in_aftermath(explained, time, series.stride)) continue;
      if (score.alerts()) series.alerts.at(tried).push_back(series.times.size());
      series.times.push_back(time);
    }
  }
  auto& weak = series.events[static_cast<std::size_t>(Protocol::weak_events)];
  weak = weak_events_in(recording, windows);
  std::erase_if(weak,
                [&](const Period& event) { return in_aftermath(explained, event.first, series.stride); });
  for (const MetricEvent& event : explained) {
    if (event.as<Detachment>() == nullptr) continue;
    series.detachments.push_back(event);
    series.events[static_cast<std::size_t>(Protocol::onsets)].push_back({event.time, event.time});
  }
  return series;
}

/// An operator lists a failure on noticing it, which may be days late. Held against that date, detection
/// would count as prediction, so the incident moves to the onset of the detachment that it reports.
std::optional<base::Time> onset_behind(const Incident& incident, const ScoreSeries& series) {
  constexpr auto day = std::chrono::hours(24);
  const base::Time latest = incident.time + (incident.whole_day ? day - base::Duration(1) : series.stride);
  std::optional<base::Time> onset;
  for (const MetricEvent& event : series.detachments) {
    if (event.time > latest) break;
    // The first that was going on, or else the last that had just ended.
    if (!event.recovery || *event.recovery > incident.time) return event.time;
    if (*event.recovery + day > incident.time) onset = event.time;
  }
  return onset;
}

void place_incidents(const std::vector<Incident>& incidents, const Dataset& dataset,
                     std::vector<ScoreSeries>& all_series, Evaluation& evaluation) {
  for (const Incident& incident : incidents) {
    const base::Time until = incident.time + std::chrono::hours(incident.whole_day ? 24 : 0);
    const auto recording =
        std::find_if(dataset.recordings.begin(), dataset.recordings.end(), [&](const Recording& one) {
          return one.host == incident.host && one.start < until && incident.time <= one.end;
        });
    if (recording == dataset.recordings.end()) {
      ++evaluation.incidents_outside;
      continue;
    }
    ScoreSeries& series = all_series[recording - dataset.recordings.begin()];
    const auto onset = onset_behind(incident, series);
    evaluation.incidents.push_back({incident, onset});
    auto& events = series.events[static_cast<std::size_t>(Protocol::incidents)];
    events.push_back(onset ? Period{*onset, *onset} : Period{incident.time, until});
    base::sort_unique(events);
  }
}

void add_to_tally(const ScoreSeries& series, const std::vector<Period>& events, const Alerts& alerts,
                  AlertTally& tally) {
  for (const Period& event : events) {
    const auto first = std::partition_point(alerts.begin(), alerts.end(), [&](std::size_t alert) {
      return series.times[alert] < event.first - series.lookback();
    });
    if (first == alerts.end() || series.times[*first] >= event.first) continue;
    const double lead = base::to_seconds(event.first - series.times[*first]);
    ++tally.warned;
    tally.lead_windows += lead / base::to_seconds(series.stride);
    tally.lead_minutes += lead / 60;
  }
  tally.alerts += static_cast<double>(alerts.size());
  for (std::size_t first = 0, last = 0; last < alerts.size(); ++last) {
    if (last + 1 < alerts.size() && alerts[last + 1] == alerts[last] + 1) continue;
    const bool followed = std::any_of(events.begin(), events.end(), [&](const Period& event) {
      return series.times[alerts[first]] <= event.last &&
             event.first - series.lookback() <= series.times[alerts[last]];
    });
    tally.false_alerts += followed ? 0 : 1;
    first = last + 1;
  }
}

/// The same runs of alerts, as far from their place as `offset`, wrapping at the end.
Alerts rotated(Alerts alerts, std::size_t offset, std::size_t windows) {
  for (std::size_t& alert : alerts) alert = (alert + offset) % windows;
  std::sort(alerts.begin(), alerts.end());
  return alerts;
}

Alerts random_alerts(std::size_t windows, double budget, std::mt19937_64& random) {
  Alerts alerts;
  for (std::size_t i = 0; i < windows; ++i) {
    if (std::ldexp(static_cast<double>(random() >> 11), -53) < budget) alerts.push_back(i);
  }
  return alerts;
}

class AlertJudge {
 public:
  AlertJudge(const std::vector<ScoreSeries>& all_series, Protocol protocol, const Evaluation& evaluation)
      : evaluation_(evaluation), random_(evaluation.options.seed), trial_{protocol} {
    for (const ScoreSeries& series : all_series) {
      if (series.times.empty()) continue;
      std::vector<Period> events = series.events.at(static_cast<std::size_t>(protocol));
      std::erase_if(events, [&](const Period& event) {
        const auto first =
            std::lower_bound(series.times.begin(), series.times.end(), event.first - series.lookback());
        return first == series.times.end() || *first >= event.first;
      });
      trial_.events += events.size();
      windows_ += static_cast<double>(series.times.size());
      entries_.emplace_back(&series, std::move(events));
    }
  }

  Trial run() {
    for (std::size_t tried = 0; tried < tried_count; ++tried) trial_.results.push_back(judge_detector(tried));
    AlertTally total;
    for (std::size_t draw = 0; draw < random_draws; ++draw) {
      add(total, [&](const ScoreSeries& series) {
        return random_alerts(series.times.size(), evaluation_.options.alert_budget, random_);
      });
    }
    trial_.results.push_back(performance(total, random_draws));
    return trial_;
  }

 private:
  template <typename AlertsOf>
  void add(AlertTally& tally, AlertsOf alerts_of) {
    for (const auto& [series, events] : entries_) add_to_tally(*series, events, alerts_of(*series), tally);
  }

  Performance performance(const AlertTally& tally, double draws) const {
    const double events = draws * static_cast<double>(std::max<std::size_t>(trial_.events, 1));
    return {.warned = tally.warned / draws,
            .mean_lead_windows = tally.lead_windows / events,
            .mean_lead_minutes = tally.lead_minutes / events,
            .false_alerts_per_node_day = tally.false_alerts / draws / evaluation_.node_days,
            .alert_share = tally.alerts / draws / windows_};
  }

  Performance judge_detector(std::size_t tried) {
    AlertTally real;
    add(real, [&](const ScoreSeries& series) { return series.alerts.at(tried); });
    double matched = 1;
    for (std::size_t draw = 0; draw < random_draws; ++draw) {
      AlertTally moved;
      add(moved, [&](const ScoreSeries& series) {
        return rotated(series.alerts.at(tried), random_() % series.times.size(), series.times.size());
      });
      if (std::pair(moved.warned, moved.lead_windows) >= std::pair(real.warned, real.lead_windows)) ++matched;
    }
    Performance result = performance(real, 1);
    const Options options = tried_options({}, tried);
    result.plane = options.plane;
    result.detector = options.detector;
    if (trial_.events > 0) result.p_value = matched / (random_draws + 1);
    return result;
  }

  const Evaluation& evaluation_;
  std::mt19937_64 random_;
  Trial trial_;
  std::vector<std::pair<const ScoreSeries*, std::vector<Period>>> entries_;
  double windows_ = 0;
};

}  // namespace

bool Trial::beats_chance() const {
  return std::any_of(results.begin(), results.end(), [](const Performance& result) {
    return result.p_value.value_or(1) < 0.05 / tried_count;
  });
}

Evaluation evaluate(const Dataset& dataset, const Options& options,
                    const std::optional<std::vector<Incident>>& incidents, base::ThreadPool& pool) {
  const auto disruptions = find_disruptions(dataset, pool);
  std::vector<ScoreSeries> all_series(dataset.recordings.size());
  base::parallel_for(pool, all_series.size(), [&](std::size_t i) {
    all_series[i] = score_series_of(dataset.recordings[i], options, disruptions[i]);
  });

  Evaluation evaluation{.options = options, .problems = dataset.problems};
  std::set<std::string> hosts;
  for (std::size_t i = 0; i < all_series.size(); ++i) {
    const Recording& recording = dataset.recordings[i];
    if (!all_series[i].times.empty())
      hosts.insert(recording.host.empty() ? recording.files.front() : recording.host);
    evaluation.node_days += base::to_seconds(all_series[i].stride * all_series[i].times.size()) / 86400;
  }
  evaluation.nodes = hosts.size();
  if (hosts.empty()) {
    throw base::Error("", "no node has enough samples to be scored",
                      "Export a longer time: the first 90 windows only teach the detectors.");
  }
  if (incidents) place_incidents(*incidents, dataset, all_series, evaluation);
  for (const Protocol protocol : {Protocol::weak_events, Protocol::onsets, Protocol::incidents}) {
    if (protocol == Protocol::incidents && !incidents) continue;
    evaluation.trials.push_back(AlertJudge(all_series, protocol, evaluation).run());
  }
  return evaluation;
}

}  // namespace gpuforensics::telemetry
