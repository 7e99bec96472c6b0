#include "telemetry/detect/scores.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>
#include <optional>

#include "base/collections.hpp"
#include "telemetry/detect/models.hpp"

namespace gpuforensics::telemetry {
namespace {

/// Windows before the thermal models have settled are skipped. Then this many are needed to fit a model,
/// and as many scores to set a threshold.
constexpr std::size_t settling_windows = 18;
constexpr std::size_t fewest_examples = 36;
/// A week of ten-minute windows.
constexpr std::size_t most_examples = 1008;

/// Scales features by the median and MAD of its examples, and scores them.
class FittedModel {
 public:
  FittedModel(const std::deque<const FeatureWindow*>& examples, const Options& options) {
    constexpr double mad_to_deviation = 1.4826;
    std::vector<double> values(examples.size());
    for (std::size_t feature = 0; feature < feature_count(options.plane); ++feature) {
      std::transform(examples.begin(), examples.end(), values.begin(),
                     [&](const FeatureWindow* window) { return window->features.at(feature); });
      const double centre = centres_.emplace_back(base::median(values));
      for (double& value : values) value = std::abs(value - centre);
      spreads_.push_back(std::max(base::median(values) * mad_to_deviation,
                                  signals.at(feature / statistics.size()).resolution));
    }
    if (options.detector == Detector::zscore) return;
    std::vector<Scaled> scaled;
    scaled.reserve(examples.size());
    for (const FeatureWindow* window : examples) scaled.push_back(scale(*window));
    scorer_ = options.detector == Detector::forest ? fit_forest(scaled, options.seed) : fit_svm(scaled);
  }

  Scaled scale(const FeatureWindow& window) const {
    Scaled scaled(centres_.size());
    for (std::size_t i = 0; i < scaled.size(); ++i) {
      scaled[i] = std::max(0.0, (window.features.at(i) - centres_[i]) / spreads_[i]);
    }
    return scaled;
  }

  double score(const Scaled& scaled) const { return scorer_(scaled); }

 private:
  static double root_mean_square(const Scaled& scaled) {
    return std::sqrt(std::inner_product(scaled.begin(), scaled.end(), scaled.begin(), 0.0) /
                     static_cast<double>(scaled.size()));
  }

  std::vector<double> centres_;
  std::vector<double> spreads_;
  Scorer scorer_ = root_mean_square;
};

struct RawScore {
  const FeatureWindow* window;
  Scaled scaled;
  double value;
};

/// Names the strongest feature of each of the signals that stand out most in the smoothed windows.
void explain_score(const std::deque<RawScore>& recent, Score& score) {
  constexpr std::size_t most_named = 3;
  constexpr double share_of_strongest = 0.25;
  std::vector<std::pair<std::size_t, EarlyWarning::Feature>> best;
  for (std::size_t feature = 0; feature < recent.back().scaled.size(); ++feature) {
    const RawScore& peak = *std::max_element(recent.begin(), recent.end(), [&](const auto& a, const auto& b) {
      return a.scaled[feature] < b.scaled[feature];
    });
    const std::size_t signal = feature / statistics.size();
    if (signal == best.size()) best.emplace_back(signal, EarlyWarning::Feature{});
    if (peak.scaled[feature] <= best.back().second.deviation) continue;
    best.back().second = {
        fmt::format("{}.{}", signals.at(signal).name, statistics.at(feature % statistics.size())),
        std::string(signals.at(signal).words), peak.window->features.at(feature), peak.scaled[feature]};
  }
  std::stable_sort(best.begin(), best.end(),
                   [](const auto& a, const auto& b) { return a.second.deviation > b.second.deviation; });
  score.signal = best.front().first;
  const double least = best.front().second.deviation * share_of_strongest;
  for (std::size_t i = 0; i < most_named && best[i].second.deviation > least; ++i) {
    score.features.push_back(best[i].second);
  }
}

/// The score that `budget` of `sorted` exceed.
double threshold_in(const std::vector<double>& sorted, double budget) {
  const auto above = static_cast<std::size_t>(budget * static_cast<double>(sorted.size()));
  return sorted[sorted.size() - 1 - std::min(above, sorted.size() - 1)];
}

MetricEvent warning_at(const Recording& recording, const FeatureWindow& window, const Score& score) {
  MetricEvent event{EarlyWarning{score.value, score.threshold, 0, score.features},
                    recording.host,
                    {},
                    recording.times[window.sample]};
  event.last_healthy = recording.times[window.sample - 1];
  event.evidence = {recording.cite_sample(window.sample)};
  if (score.signal < gpu_signals) {
    const Gpu& gpu = recording.gpus[window.gpu.at(score.signal)];
    const GpuReading& reading = gpu.readings[window.sample];
    event.gpus = {gpu.ids[reading.id]};
    if (reading.exists()) event.evidence = {recording.cite(reading)};
  }
  return event;
}

}  // namespace

std::vector<Score> score_windows(const std::vector<FeatureWindow>& windows, const Options& options) {
  std::deque<const FeatureWindow*> examples;
  std::optional<FittedModel> model;
  std::size_t next_fit = 0;
  std::deque<RawScore> recent;
  std::vector<double> past;  // sorted
  std::vector<Score> scores;
  for (std::size_t i = settling_windows; i < windows.size(); ++i) {
    const FeatureWindow& window = windows[i];
    if (examples.size() >= fewest_examples && i >= next_fit) {
      model.emplace(examples, options);
      // The longer the past, the less a few more windows change it.
      next_fit = i + std::max(fewest_examples, i / 16);
    }
    if (!window.stale) examples.push_back(&window);
    if (examples.size() > most_examples) examples.pop_front();
    if (!model) continue;

    Scaled scaled = model->scale(window);
    const double raw = model->score(scaled);
    recent.push_back({&window, std::move(scaled), raw});
    if (recent.size() > smoothed_windows) recent.pop_front();
    double value = 0;
    for (const RawScore& one : recent) value += one.value / static_cast<double>(recent.size());

    if (past.size() >= fewest_examples) {
      Score& score = scores.emplace_back(Score{i, value, threshold_in(past, options.alert_budget)});
      if (score.value > score.threshold) explain_score(recent, score);
    }
    const bool clean =
        std::none_of(recent.begin(), recent.end(), [](const auto& one) { return one.window->stale; });
    if (clean) past.insert(std::upper_bound(past.begin(), past.end(), value), value);
  }
  return scores;
}

bool in_aftermath(const std::vector<MetricEvent>& events, base::Time time, base::Duration stride) {
  const base::Duration reach = stride * static_cast<int>(steps_in_window + smoothed_windows - 1);
  return std::any_of(events.begin(), events.end(), [&](const MetricEvent& event) {
    return event.time <= time && (!event.recovery || time < *event.recovery + reach);
  });
}

std::vector<MetricEvent> find_warnings(const Recording& recording, const std::vector<FeatureWindow>& windows,
                                       const std::vector<Score>& scores,
                                       const std::vector<MetricEvent>& explained, base::Duration stride) {
  std::vector<MetricEvent> events;
  bool running = false;
  for (const Score& score : scores) {
    const base::Time time = recording.times[windows[score.window].sample];
    const bool ignored = in_aftermath(explained, time, stride);
    if (ignored || !score.alerts()) {
      if (running && !ignored) events.back().recovery = time;
      running = false;
      continue;
    }
    if (!running) events.push_back(warning_at(recording, windows[score.window], score));
    running = true;
    events.back().last_seen = time;
    ++std::get<EarlyWarning>(events.back().detail).windows;
  }
  return events;
}

}  // namespace gpuforensics::telemetry
