#include <algorithm>
#include <cmath>

#include "telemetry/detect/evaluate.hpp"
#include "telemetry/detect/scores.hpp"
#include "unit/telemetry/harness.hpp"

namespace gpuforensics::telemetry {
namespace {

constexpr int long_run = 200;

Metrics varied_node() {
  return Metrics({.samples = long_run, .gpus = 2, .load = [](int sample, int gpu) {
                    return 20 + (sample * 7 + gpu) % 50;
                  }});
}

Metrics& heat(Metrics& metrics, int first, int end) {
  return metrics.change(1, first, end, "_TEMP", [&](const MetricRow& row) {
    return row.value + std::min(2 * (row.sample - first + 1), 12);
  });
}

/// The warning that is running at `sample`, or null.
const MetricEvent* warning_during(const Report& report, const Metrics& metrics, int sample) {
  const auto found = std::find_if(report.events.begin(), report.events.end(), [&](const MetricEvent& event) {
    return event.as<EarlyWarning>() != nullptr && event.time <= metrics.time(sample) &&
           metrics.time(sample) <= event.last_seen;
  });
  return found == report.events.end() ? nullptr : &*found;
}

std::vector<Score> scores_of(const Dataset& dataset, const Options& options) {
  return score_windows(windows_of(dataset.recordings.at(0), options), options);
}

TEST_CASE("each detector warns of thermal drift, and names the GPU and the features") {
  Metrics metrics = varied_node();
  const Dataset dataset = dataset_of({{"a.csv", heat(metrics, 170, long_run).csv()}});
  base::ThreadPool pool(1);
  for (const Detector detector : {Detector::zscore, Detector::forest, Detector::svm}) {
    INFO(name_of(detector));
    const Report report = analyse(dataset, {.plane = Plane::gpu, .detector = detector}, pool);
    const MetricEvent* warning = warning_during(report, metrics, 175);
    REQUIRE(warning != nullptr);
    CHECK(warning->time >= metrics.time(170));
    CHECK(name_of(warning->gpus) == "GPU 1");
    CHECK_CONTAINS(warning->as<EarlyWarning>()->features.at(0).name, "drift");
  }
}

TEST_CASE("heat that load or the room explains is not drift") {
  Metrics metrics({.samples = 100, .gpus = 2, .load = [](int sample, int) {
                     return sample < 60 ? 20 + sample * 7 % 30 : 100;
                   }});
  const auto warmer = [](const MetricRow& row) { return row.value + 10; };
  metrics.change(-1, 80, 100, "_TEMP", warmer);
  const auto last_drift = [](const Metrics& of) {
    return windows_of(dataset_of({{"a.csv", of.csv()}}).recordings.at(0), {}).at(85).thermal_signature;
  };
  CHECK(last_drift(metrics) > 5);
  CHECK(std::abs(last_drift(metrics.change(-1, 80, 100, "inlet", warmer))) < 1.5);
}

TEST_CASE("only the joint plane sees the monitoring slow down") {
  Metrics metrics = varied_node();
  metrics.change(-1, 170, 180, "scrape_duration", [](const MetricRow& row) { return row.value * 20; });
  const Report joint = report_of(metrics);
  const MetricEvent* warning = warning_during(joint, metrics, 172);
  REQUIRE(warning != nullptr);
  CHECK(warning->gpus.empty());
  CHECK_CONTAINS(warning->summary, "slow scrapes");
  CHECK(warning_during(report_of(metrics, {.plane = Plane::gpu}), metrics, 172) == nullptr);
}

TEST_CASE("a score and its threshold depend on nothing later, and only on the seed") {
  Metrics metrics = varied_node();
  heat(metrics, 120, 135).drop(-1, 100, 103).detach(0, 149, 170).drop(-1, 0, 160, "inlet");
  const Dataset whole = dataset_of({{"a.csv", metrics.csv()}});
  const Dataset cut = dataset_of({{"a.csv", metrics.drop(-1, 150, long_run, "").csv()}});
  for (const Detector detector : {Detector::zscore, Detector::forest, Detector::svm}) {
    const auto early = scores_of(cut, {.detector = detector});
    const auto all = scores_of(whole, {.detector = detector});
    REQUIRE(early.size() > 50);
    CHECK(std::equal(early.begin(), early.end(), all.begin(), [](const Score& a, const Score& b) {
      return a.value == b.value && a.threshold == b.threshold;
    }));
  }
  CHECK(scores_of(cut, {.detector = Detector::forest, .seed = 1}).back().value !=
        scores_of(cut, {.detector = Detector::forest, .seed = 2}).back().value);
}

TEST_CASE("the budget sets the share of windows that alert") {
  const Dataset dataset = dataset_of({{"a.csv", Metrics({.samples = 900, .gpus = 1}).csv()}});
  for (const double budget : {0.01, 0.2}) {
    const auto scores = scores_of(dataset, {.alert_budget = budget});
    const auto alerts =
        std::count_if(scores.begin(), scores.end(), [](const Score& score) { return score.alerts(); });
    CHECK(std::abs(static_cast<double>(alerts) / static_cast<double>(scores.size()) - budget) <
          0.02 + budget / 3);
  }
}

TEST_CASE("seeing a detachment is not a warning of it") {
  Metrics metrics = varied_node();
  const Report report = report_of(metrics.detach(1, 150, 170));
  CHECK(outline(report) == "detachment GPU 1 150-170");
  for (int sample = 150; sample < 180; ++sample) CHECK(warning_during(report, metrics, sample) == nullptr);
}

/// Four nodes that each lose a GPU, with or without heating first.
Evaluation evaluation_of(bool heats_first, const std::optional<std::vector<Incident>>& incidents = {}) {
  Files files;
  for (int node = 1; node <= 4; ++node) {
    Metrics metrics(
        {.host = fmt::format("n{}", node), .samples = 260, .gpus = 2, .seed = static_cast<unsigned>(node)});
    if (heats_first) heat(metrics, 215, 250);
    files[metrics.spec.host] = metrics.detach(1, 250, 260).csv();
  }
  base::ThreadPool pool(1);
  return evaluate(dataset_of(files), {}, incidents, pool);
}

TEST_CASE("the evaluation tells prediction from chance") {
  const Evaluation predictable = evaluation_of(true);
  const Trial& onsets = predictable.trials.at(1);
  REQUIRE(onsets.events == 4);
  REQUIRE(onsets.results.size() == 7);
  CHECK(onsets.results[0].warned == 4);
  CHECK(onsets.results[0].mean_lead_windows > 30);
  CHECK(onsets.results[0].mean_lead_minutes == doctest::Approx(onsets.results[0].mean_lead_windows * 10));
  CHECK(onsets.beats_chance());
  // Each of 48 windows has its 1% chance.
  CHECK(onsets.results.back().warned / 4 == doctest::Approx(1 - std::pow(0.99, 48)).epsilon(0.03));

  const auto listed = parse_incidents("node,incidentDate\nn1,5 Mar 2026\nn9,2026-03-05\n", "list.csv", {});
  const Evaluation sudden = evaluation_of(false, listed);
  CHECK_FALSE(sudden.trials.at(1).beats_chance());
  CHECK(sudden.incidents.at(0).onset == Metrics({.samples = 1}).time(250));
  CHECK(sudden.incidents_outside == 1);
  CHECK(sudden.trials.at(2).events == 1);
}

TEST_CASE("a list of incidents that cannot be read says where") {
  const auto error_for = [](const char* text) {
    return test::error_from([&] { parse_incidents(text, "list.csv", {}); });
  };
  CHECK_CONTAINS(error_for("node,what\n"), "no column for the time");
  CHECK_CONTAINS(error_for("node,date\nn1,03/04/26\n"), "list.csv:2");
  CHECK_CONTAINS(error_for(""), "empty");
  CHECK_FALSE(
      parse_incidents("\xef\xbb\xbfHost;Time\r\nn1;2026-03-04 02:10\r\n", "list.csv", {}).at(0).whole_day);
}

}  // namespace
}  // namespace gpuforensics::telemetry
