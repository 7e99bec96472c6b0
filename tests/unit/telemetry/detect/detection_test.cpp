#include <functional>
#include <random>

#include "unit/telemetry/harness.hpp"

namespace gpuforensics::telemetry {
namespace {

using namespace std::chrono_literals;

struct Scenario {
  const char* name;
  std::function<void(Metrics&)> breaks;
  const char* events;
  test::MetricSpec spec = {};
};

void check_scenarios(const std::vector<Scenario>& scenarios) {
  for (const Scenario& scenario : scenarios) {
    INFO(std::string(scenario.name));
    Metrics metrics(scenario.spec);
    scenario.breaks(metrics);
    CHECK(outline(report_of(metrics)) == scenario.events);
  }
}

test::MetricSpec idle_node() {
  return {.load = [](int /*sample*/, int /*gpu*/) { return 0; }};
}

void add_xid(Metrics& metrics, int gpu, int first, int end) {
  for (int sample = 0; sample < metrics.spec.samples; ++sample) {
    metrics.rows.push_back(
        {sample, gpu, "DCGM_FI_DEV_XID_ERRORS", sample >= first && sample < end ? 79.0 : 0});
  }
}

TEST_CASE("a detachment is found at its first sample, once") {
  check_scenarios({
      {"one GPU", [](Metrics& m) { m.detach(2, 20, 30); }, "detachment GPU 2 20-30"},
      {"all GPUs", [](Metrics& m) { m.detach(-1, 20, 60); }, "detachment GPUs 0-3 20-"},
      {"idle GPUs", [](Metrics& m) { m.detach(-1, 20, 30); }, "detachment GPUs 0-3 20-30", idle_node()},
      {"twice", [](Metrics& m) { m.detach(3, 10, 14).detach(3, 40, 42); },
       "detachment GPU 3 10-14; detachment GPU 3 40-42"},
      {"across a scrape", [](Metrics& m) { m.detach(0, 20, 40).detach(1, 21, 40); },
       "detachment GPUs 0-1 20-40"},
      {"a second GPU later", [](Metrics& m) { m.detach(0, 20, 60).detach(1, 35, 60); },
       "detachment GPU 0 20-; detachment GPU 1 35-"},
      {"rebooted within one sample", [](Metrics& m) { m.detach(-1, 20, 21).reboot(21); },
       "detachment GPUs 0-3 20-21"},
      {"at the last sample", [](Metrics& m) { m.detach(1, 59, 60); }, "detachment GPU 1 59-"},
      {"before the data", [](Metrics& m) { m.detach(-1, 0, 15); }, "detachment GPUs 0-3 0-15"},
      {"through a gap", [](Metrics& m) { m.detach(1, 20, 50).drop(-1, 30, 35); },
       "detachment GPU 1 20-50; monitoring_gap gpu07 30-35"},
      {"during a gap", [](Metrics& m) { m.detach(1, 22, 50).drop(-1, 20, 25); },
       "monitoring_gap gpu07 20-25; detachment GPU 1 25-50"},
      {"the exporter restarts without it", [](Metrics& m) { m.detach(1, 20, 50).drop(1, 30, 50); },
       "detachment GPU 1 20-50"},
      {"all of one GPU's series go", [](Metrics& m) { m.drop(1, 20, 30); }, "detachment GPU 1 20-30"},
      {"nothing vanishes", [](Metrics& m) { m.freeze(1, 20, 40); }, "detachment GPU 1 20-40"},
      {"an idle GPU's energy stops", [](Metrics& m) { m.freeze(1, 20, 40); }, "detachment GPU 1 20-40",
       idle_node()},
      {"frozen under load, with no energy", [](Metrics& m) { m.drop(-1, 0, 60, "ENERGY").freeze(1, 30, 60); },
       "detachment GPU 1 30-"},
      {"back with fewer series", [](Metrics& m) { m.detach(-1, 20, 30).drop(-1, 30, 60, "PCIE"); },
       "detachment GPUs 0-3 20-30"},
      {"after the list of metrics shrank", [](Metrics& m) { m.drop(-1, 10, 60, "PCIE").detach(2, 30, 40); },
       "detachment GPU 2 30-40"},
      {"series vanish on one GPU, and the rest move",
       [](Metrics& m) { m.drop(1, 20, 30, "FB_USED").drop(1, 20, 30, "ENERGY"); }, "detachment GPU 1 20-30"},
      {"every GPU keeps only a counter",
       [](Metrics& m) {
         for (const char* part : {"TEMP", "CLOCK", "POWER", "ENERGY", "UTIL", "FB_USED"})
           m.drop(-1, 20, 30, part);
       },
       "detachment GPUs 0-3 20-30"},
      {"only the Xid tells", [](Metrics& m) { add_xid(m, 2, 20, 30); }, "detachment GPU 2 20-30"},
      {"the Xid outlasts it", [](Metrics& m) { add_xid(m.detach(2, 20, 30), 2, 20, 60); },
       "detachment GPU 2 20-30"},
  });
}

TEST_CASE("what only resembles a detachment is not one") {
  const auto lose_rows = [](Metrics& m) {
    std::mt19937 random(5);
    std::erase_if(m.rows, [&](const MetricRow&) { return random() % 8 == 0; });
  };
  const auto oversample = [](Metrics& m) {
    for (int sample = 0; sample < 60; sample += 6) m.freeze(-1, sample + 1, sample + 6);
  };
  check_scenarios({
      {"healthy", [](Metrics&) {}, ""},
      {"idle", [](Metrics&) {}, "", idle_node()},
      {"idle, with no energy", [](Metrics& m) { m.drop(-1, 0, 60, "ENERGY"); }, "", idle_node()},
      {"a job ends, with no energy",
       [](Metrics& m) { m.drop(-1, 0, 60, "ENERGY"); },
       "",
       {.load = [](int sample, int gpu) { return sample < 30 || gpu > 0 ? 90 : 0; }}},
      {"idle, with no energy, and now and then the same reading",
       [](Metrics& m) {
         m.drop(-1, 0, 200, "ENERGY").change(-1, 0, 150, "POWER", [](const MetricRow& row) {
           return 60 + row.sample % 21 % 20 * 0.1;
         });
       },
       "",
       {.samples = 200, .gpus = 2, .load = idle_node().load}},
      {"the list of metrics shrinks",
       [](Metrics& m) { m.drop(-1, 20, 60, "FB_USED").drop(-1, 20, 60, "ENERGY"); }, ""},
      {"the list of metrics grows",
       [](Metrics& m) { m.drop(-1, 0, 20, "FB_USED").drop(-1, 0, 20, "ENERGY"); }, ""},
      {"MIG is turned on", [](Metrics& m) { m.drop(1, 20, 60, "GPU_UTIL"); }, "", idle_node()},
      {"one scrape is short", [](Metrics& m) { m.detach(1, 20, 21); }, ""},
      {"the first scrape after a boot is short", [](Metrics& m) { m.reboot(20).detach(-1, 20, 21); }, ""},
      {"one scrape lacks a GPU", [](Metrics& m) { m.drop(1, 20, 21); }, ""},
      {"the file ends within a scrape", [](Metrics& m) { m.drop(3, 59, 60); }, ""},
      {"rows are lost at random", lose_rows, "", idle_node()},
      {"scrapes outpace the exporter", oversample, "", {.interval = 5s}},
      {"Prometheus repeats the last values of a dead node",
       [](Metrics& m) { m.freeze(-1, 20, 25).drop(-1, 25, 40); },
       "monitoring_gap gpu07 25-40",
       {.interval = 1min}},
  });
}

TEST_CASE("a detachment carries its proof") {
  Metrics metrics;
  const std::string text = metrics.detach(2, 20, 30).reboot(30).csv();
  const MetricEvent event = report_of(Files{{"a.csv", text}}).events.at(0);
  const Detachment& detachment = *event.as<Detachment>();
  CHECK(event.last_healthy == metrics.time(19));
  CHECK(event.gpus.at(0).uuid == "GPU-gpu07-2");
  CHECK(detachment.confidence == Detachment::Confidence::high);
  CHECK(detachment.vanished.size() == 3);
  CHECK(detachment.vanished.at(0) == "DCGM_FI_DEV_FB_USED");
  CHECK(detachment.frozen.size() == 5);
  CHECK_CONTAINS(event.summary, "GPU 2 on gpu07 detached");
  CHECK_CONTAINS(event.summary, "back 1 h 40 min later, after a restart");
  CHECK_CONTAINS(event.evidence.at(0).text, "2026-03-04 03:20:00,gpu07,DCGM_FI_DEV_POWER_USAGE");
  for (const auto& citation : event.evidence) CHECK(base::lines(text).at(citation.line - 1) == citation.text);
}

TEST_CASE("a GPU that comes back before the others is drawn so") {
  const Report report = report_of(Metrics().detach(0, 20, 30).detach(1, 20, 60));
  CHECK(outline(report) == "detachment GPUs 0-1 20-");
  const auto& gpus = report.nodes.at(0).gpus;
  CHECK(gpus[0].states.at(29) == State::detached);
  CHECK(gpus[0].states.at(30) == State::busy);
  CHECK(gpus[1].states.at(30) == State::detached);
}

TEST_CASE("what a hung exporter would also cause is marked as doubtful") {
  const MetricEvent event = report_of(Metrics().freeze(-1, 20, 40)).events.at(0);
  CHECK(event.as<Detachment>()->confidence == Detachment::Confidence::low);
  CHECK_CONTAINS(event.summary, "may have detached");
}

TEST_CASE("a GPU is followed when it is renumbered or replaced") {
  Metrics before({.samples = 30});
  Metrics after;
  after.drop(-1, 0, 30, "");
  CHECK(outline(report_of(Files{{"a.csv", before.csv()},
                                {"b.csv", base::replace_all(after.csv(), "GPU-gpu07-1", "GPU-new")}})) == "");
  std::string renumbered = after.drop(1, 0, 60).csv();
  renumbered = base::replace_all(renumbered, ",2,GPU-", ",1,GPU-");
  renumbered = base::replace_all(renumbered, ",3,GPU-", ",2,GPU-");
  const Report report = report_of(Files{{"a.csv", before.csv()}, {"b.csv", renumbered}});
  CHECK(outline(report) == "detachment GPU 1 30-");
  CHECK(report.events.at(0).gpus.at(0).uuid == "GPU-gpu07-1");
}

TEST_CASE("a gap on one node says what is known, and blames no GPU") {
  const MetricEvent exporter = report_of(Metrics().drop(-1, 20, 23)).events.at(0);
  CHECK(exporter.gpus.empty());
  CHECK(exporter.as<MonitoringGap>()->missed_samples == 3);
  CHECK_CONTAINS(exporter.summary, "its exporter was down");
  CHECK_CONTAINS(report_of(Metrics().drop(-1, 20, 23, "")).events.at(0).summary,
                 "the node or its monitoring");
  CHECK(outline(report_of(Metrics().drop(-1, 0, 5).drop(-1, 50, 60))) ==
        "monitoring_gap gpu07 0-5; monitoring_gap gpu07 50-");
}

TEST_CASE("nodes that lose their series together are a failure of the monitoring") {
  const Report report = report_of(Files{{"a.csv", Metrics({.host = "n1"}).drop(-1, 20, 30).csv()},
                                        {"b.csv", Metrics({.host = "n2"}).drop(-1, 21, 31).csv()},
                                        {"c.csv", Metrics({.host = "n3"}).drop(-1, 45, 50).csv()}});
  REQUIRE(outline(report) == "monitoring_gap n1 20-30; monitoring_gap n2 21-31; monitoring_gap n3 45-50");
  CHECK(report.events[1].as<MonitoringGap>()->shared_by == std::vector<std::string>{"n1", "n2"});
  CHECK_CONTAINS(report.events[0].summary, "Monitoring failed");
  CHECK_LACKS(report.events[2].summary, "Monitoring failed");
}

TEST_CASE("the time between two exports is no gap") {
  const Metrics early;
  const Report report =
      report_of(Files{{"a.csv", early.csv()}, {"b.csv", Metrics({.start = early.time(2000)}).csv()}});
  CHECK(report.nodes.size() == 2);
  CHECK(outline(report) == "");
}

TEST_CASE("a straggler is a GPU unlike its peers at the same load") {
  const auto scaled = [](double factor) {
    return [factor](const MetricRow& row) { return row.value * factor; };
  };
  check_scenarios({
      {"slow", [&](Metrics& m) { m.change(1, 20, 40, "SM_CLOCK", scaled(0.6)); }, "straggler GPU 1 20-40"},
      {"hot", [&](Metrics& m) { m.change(1, 20, 60, "GPU_TEMP", scaled(1.5)); }, "straggler GPU 1 20-"},
      {"briefly", [&](Metrics& m) { m.change(1, 20, 23, "SM_CLOCK", scaled(0.6)); }, ""},
      {"all are slow", [&](Metrics& m) { m.change(-1, 20, 40, "SM_CLOCK", scaled(0.6)); }, ""},
      {"at its power cap with heavier work",
       [&](Metrics& m) {
         m.change(1, 0, 60, "SM_CLOCK", scaled(0.7)).change(1, 0, 60, "POWER", scaled(1.3));
       },
       ""},
      {"the only one at work",
       [](Metrics&) {},
       "",
       {.load = [](int, int gpu) { return gpu == 0 ? 100 : 0; }}},
      {"the only one idle", [](Metrics&) {}, "", {.load = [](int, int gpu) { return gpu == 0 ? 0 : 100; }}},
  });
  CHECK_CONTAINS(report_of(Metrics().change(1, 20, 40, "SM_CLOCK", scaled(0.5))).events.at(0).summary,
                 "at 705 MHz against their 1410");
}

}  // namespace
}  // namespace gpuforensics::telemetry
