#include <fmt/core.h>

#include <set>

#include "base/system/output.hpp"
#include "support/metrics.hpp"
#include "testbed.hpp"

namespace gpuforensics::test {
namespace {

/// Starts the testbed's kind of server afresh with these samples, which are in OpenMetrics text.
void serve_samples(const std::string& samples) {
  base::write_output({.path = testbed_path("shared/metrics.txt"), .force = true, .is_public = true},
                     samples + "# EOF\n");
  in_testbed("testbed serve-metrics metrics.txt");
}

/// A node that is sampled every five minutes from `hours` ago until now.
Metrics node_until_now(const std::string& host, unsigned number, int hours = 3, int gpus = 4) {
  const auto now = std::chrono::floor<std::chrono::minutes>(base::now());
  return Metrics({.host = host,
                  .samples = hours * 12 + 1,
                  .gpus = gpus,
                  .interval = std::chrono::minutes(5),
                  .start = now - std::chrono::hours(hours),
                  .seed = number});
}

std::string open_metrics_of(const std::vector<Metrics>& nodes) {
  std::string text;
  for (const Metrics& node : nodes) {
    const std::string exposed = node.exposition();
    for (const std::string_view line : base::lines(exposed)) {
      // Its times are in milliseconds, and OpenMetrics has seconds.
      if (!line.starts_with('#')) text += fmt::format("{}\n", line.substr(0, line.size() - 3));
    }
  }
  return text;
}

base::ProcessResult check_server(const std::string& flags) {
  return run_shell(
      "gpuforensics telemetry --prometheus http://127.0.0.1:9090 --textfile gpus.prom "
      "--fail-on detachment,straggler " +
          flags,
      testbed_path("shared"));
}

TEST_CASE("a standing check reports a GPU for as long as it is missing" * doctest::test_suite("prometheus")) {
  constexpr int end = 1000;
  const auto slow = [](const MetricRow& row) { return row.value / 2; };
  // Eight hours of which only the first two and the last one and a half were kept.
  const auto older = [](const std::string& host, unsigned number, int gpus = 4) {
    return node_until_now(host, number, 8, gpus).drop(-1, 24, 78, "");
  };
  serve_samples(
      open_metrics_of({node_until_now("well", 1), node_until_now("hole", 2).drop(2, 20, end),
                       older("last", 3, 2).drop(1, 12, end), older("frozen", 4).detach(-1, 12, end),
                       older("repaired", 5).detach(1, 12, 24), older("rebooted", 6).drop(3, 24, end),
                       node_until_now("slow", 7).change(1, 20, end, "SM_CLOCK", slow),
                       node_until_now("silent", 8).drop(-1, 12, end),
                       node_until_now("retired", 9, 40, 1).drop(-1, 6, end, "")}));

  for (const std::string since : {"10s", "15m", "2h"}) {
    INFO(since);
    const auto result = check_server(fmt::format("--json --since {}", since));
    REQUIRE_MESSAGE(result.status == 1, result.err);
    const base::Json report = base::parse_json(result.out, "the report");
    std::set<std::string> found;
    for (const base::Json& event : report["events"]) {
      if (event["kind"] != "monitoring_gap")
        found.insert(fmt::format("{} {} {}", base::json_text(event, "kind"), base::json_text(event, "host"),
                                 event["gpus"].dump()));
    }
    CHECK(base::join({found.begin(), found.end()}, "; ") ==
          "detachment frozen [0,1,2,3]; detachment hole [2]; detachment last [1]; detachment rebooted [3]; "
          "straggler slow [1]");
    CHECK(report["silent_nodes"].size() == 1);
    CHECK(report["silent_nodes"][0]["host"] == "silent");
    CHECK(report["problems"] == base::Json::array());
  }
  CHECK_CONTAINS(in_testbed("cat gpus.prom"),
                 R"(gpuforensics_telemetry_gpu_detached{node="last",gpu="1"} 1)");
  CHECK_CONTAINS(in_testbed("cat gpus.prom"), R"(gpuforensics_telemetry_node_healthy{node="repaired"} 1)");
  in_testbed("promtool check metrics <gpus.prom");

  CHECK(check_server("--nodes well,repaired").status == 0);
  CHECK(check_server("--nodes well,silent").status == 1);
  CHECK(check_server("--nodes well,retired").status == 1);
  CHECK(check_server("--nodes well,silent --allow-partial").status == 0);

  CHECK_CONTAINS(check_server("--nodes last --since 15m").out, "GPU 1 on last detached");
  // The example's own command, with its paths and its server made the testbed's.
  CHECK_CONTAINS(
      in_testbed(R"(sed -n '/^ExecStart=/,/[^\\]$/p' "$SOURCE/examples/fleet/gpuforensics-telemetry.service" |
      sed 's,ExecStart=/usr/bin/,,; s,http://[^ ]*,http://127.0.0.1:9090,; s,/var/lib/[^ ]*/,,' | sh || echo "exit $?")"),
      "exit 1");
}

TEST_CASE("a server that is down, or has no GPU samples, does not read as healthy" *
          doctest::test_suite("prometheus")) {
  serve_samples(open_metrics_of({node_until_now("well", 1, 1)}));
  REQUIRE(check_server("").status == 0);
  const auto empty = check_server("--until 2020-01-01 --allow-partial");
  CHECK(empty.status == 2);
  CHECK_CONTAINS(empty.err, "no GPU samples");

  REQUIRE(check_server("").status == 0);
  in_testbed("testbed stop-metrics");
  const auto down = check_server("--allow-partial");
  CHECK(down.status == 2);
  CHECK_CONTAINS(down.err, "the request failed");
  CHECK_CONTAINS(in_testbed("cat gpus.prom"), "gpuforensics_telemetry_success 0");
  CHECK_LACKS(in_testbed("cat gpus.prom"), "well");
}

TEST_CASE("the server gives the samples as they were scraped" * doctest::test_suite("prometheus")) {
  constexpr std::int64_t start = 1'772'582'400;
  constexpr std::int64_t end = start + 3 * 3600;
  std::set<std::int64_t> scraped;
  for (std::int64_t time = start; time <= end - 1200; time += 60) {
    if (time < start + 4000 || time > start + 4240)
      scraped.insert(time);  // a hole that query_range would hide
  }
  std::string metrics;
  for (const char* series : {R"(DCGM_FI_DEV_GPU_TEMP{gpu="0",Hostname="gpu-a01"})",
                             R"(DCGM_FI_DEV_GPU_TEMP{gpu="0",Hostname="gpu-a011"})",
                             R"(up{instance="gpu-a01.example.com:9400"})"}) {
    for (const std::int64_t time : scraped) metrics += fmt::format("{} 1 {}\n", series, time);
  }
  serve_samples(metrics);
  const std::string backend =
      fmt::format(" --since {} --until {} --prometheus http://127.0.0.1:9090", start, end);
  const LiveRun run = collect_live("--nodes gpu-a01 --via none" + backend);

  for (const char* query : {"prometheus/gpus", "prometheus/scrapes"}) {
    std::set<std::int64_t> collected;
    for (const std::string& name : run.bundle.names_with(query)) {
      const base::Json reply = base::parse_json(run.bundle.file(name), name);
      for (const base::Json& series : base::json_items(reply, "data.result")) {
        for (const base::Json& sample : base::json_items(series, "values"))
          collected.insert(sample.at(0).get<std::int64_t>());
      }
    }
    CHECK(collected == scraped);
  }
  CHECK_LACKS(run.bundle.everything(), "gpu-a011");
  CHECK_CONTAINS(in_testbed("gpuforensics telemetry --json " + run.bundle.path()), "gpu-a01");

  in_testbed("echo \"prometheus: {queries: {absent: 'no_such_metric', broken: 'rate('}}\" >config.yaml");
  const LiveRun gaps = collect_live("--local --probes clock --config config.yaml" + backend);
  CHECK(gaps.bundle.field("workload/prometheus/absent", "reason") == "the query found nothing in the window");
  CHECK_CONTAINS(gaps.bundle.field("workload/prometheus/broken", "reason"), "the server answered 4");
}

}  // namespace
}  // namespace gpuforensics::test
