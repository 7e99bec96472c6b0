#include "base/json.hpp"
#include "base/system/file.hpp"
#include "support/metrics.hpp"
#include "support/support.hpp"

namespace gpuforensics::test {
namespace {

/// gpu07 loses GPU 2 for good, and both nodes lose their monitoring for a while.
void write_two_nodes(const TempDir& dir) {
  dir.write("in/gpu07.csv", Metrics({.host = "gpu07"}).detach(2, 40, 60).drop(-1, 10, 14).csv());
  dir.write("in/gpu08.json", Metrics({.host = "gpu08", .seed = 2}).drop(-1, 10, 14).api_json());
  dir.write("in/train.log", "step 1 loss 2.5\n");
}

TEST_CASE("telemetry gives the answer, a strip a GPU, the proof and the next command") {
  const TempDir dir;
  write_two_nodes(dir);
  const auto result = run_cli({"telemetry", dir.path("in")});
  REQUIRE(result.status == 0);
  CHECK(result.out.starts_with("1 GPU detachment on gpu07."));
  CHECK_CONTAINS(result.out, "  GPU 2  ██████████····██████████████████████████XXXXXXXXXXXXXXXXXXXX\n");
  CHECK_CONTAINS(result.out, "2026-03-04 06:40  GPU 2 on gpu07 detached");
  CHECK_CONTAINS(result.out, "Monitoring failed: gpu[07-08] lost");
  CHECK_CONTAINS(result.out, "gpuforensics collect --nodes gpu07");
  CHECK(run_cli({"telemetry", dir.path("in"), "--nodes", "gpu08"}).out.starts_with("No GPU detached."));
}

TEST_CASE("telemetry --json is the same for a folder, its archive and any thread count") {
  const TempDir dir;
  write_two_nodes(dir);
  const base::Json report = run_json({"telemetry", dir.path("in"), "--threads", "1"});
  CHECK(report["schema"] == "gpuforensics.telemetry/1");
  REQUIRE(report["events"].size() == 3);
  const base::Json& event = report["events"][2];
  CHECK(event["kind"] == "detachment");
  CHECK(event["time"] == "2026-03-04T06:40:00Z");
  CHECK(event["host"] == "gpu07");
  CHECK(event["gpus"] == base::Json::array({2}));
  CHECK(event["recovery"].is_null());
  CHECK(event["evidence"][0]["file"] == "gpu07.csv");
  CHECK(report["events"][0]["monitoring_failure"] == true);
  CHECK(report["events"][0]["gpus"].empty());
  CHECK(run_json({"telemetry", dir.path("in"), "--threads", "4"}) == report);

  REQUIRE(run_shell("gpuforensics collect in -o b.tar.zst", dir.path()).status == 0);
  CHECK(run_json({"telemetry", dir.path("b.tar.zst")}) == report);
  CHECK_CONTAINS(run_shell("gzip < in/gpu07.csv | gpuforensics telemetry -", dir.path()).out,
                 "GPU 2 on gpu07 detached");
}

TEST_CASE("telemetry --fail-on and --textfile make a check of files") {
  const TempDir dir;
  write_two_nodes(dir);
  const auto status = [&](const std::string& flags) {
    return run_shell("gpuforensics telemetry in --textfile gpus.prom " + flags, dir.path()).status;
  };
  const auto textfile = [&] { return base::read_file(dir.path("gpus.prom")); };
  CHECK(status("--fail-on straggler") == 0);
  CHECK(status("--fail-on straggler,detachment --since 2026-03-04T09:45Z") == 1);
  CHECK_CONTAINS(textfile(), "gpuforensics_telemetry_success 1\n");
  CHECK_CONTAINS(textfile(), R"(gpuforensics_telemetry_gpu_detached{node="gpu07",gpu="2"} 1)");
  CHECK_CONTAINS(textfile(), R"(gpuforensics_telemetry_node_healthy{node="gpu07"} 0)");
  CHECK_CONTAINS(textfile(), R"(gpuforensics_telemetry_node_healthy{node="gpu08"} 1)");

  CHECK(status("--fail-on detachment --nodes gpu08") == 0);
  CHECK(status("--fail-on detachment --nodes gpu08 --gpus 8") == 1);
  CHECK(status("--fail-on detachment --nodes gpu08,gpu09 --allow-partial") == 0);
  CHECK(status("--fail-on detachment --nodes gpu08,gpu09") == 1);
  CHECK_CONTAINS(textfile(), R"(gpuforensics_telemetry_node_reporting{node="gpu09"} 0)");
  // An export that has stopped shows nothing of the window.
  CHECK(status("--fail-on detachment --nodes gpu08 --since 2026-03-05 --allow-partial") == 1);

  CHECK(status("--nodes gpu09") == 2);
  CHECK_CONTAINS(textfile(), "gpuforensics_telemetry_success 0\n");
  CHECK_LACKS(textfile(), "node=");
}

TEST_CASE("a GPU that the metrics lack is shown, and is no verdict's cause") {
  const TempDir dir;
  const std::string metrics = dir.write("m.csv", Metrics().drop(2, 0, 60).csv());
  const std::string text = run_cli({"telemetry", metrics}).out;
  CHECK_CONTAINS(text, "GPU 2 on gpu07 is missing");
  CHECK_CONTAINS(text, "  GPU 2  XXXX");
  CHECK(run_json({"attribute", metrics})["exclude_hosts"].empty());
}

TEST_CASE("an nvidia-smi loop takes its node and zone from flags") {
  const TempDir dir;
  const std::string loop = dir.write("smi.csv", Metrics().drop(1, 30, 60).smi_loop());
  CHECK_CONTAINS(run_cli({"telemetry", loop}).err, "--tz");
  const base::Json event =
      run_json({"telemetry", loop, "--nodes", "gpu07", "--tz", "+01:00"})["events"].at(0);
  CHECK(event["host"] == "gpu07");
  CHECK(event["time"] == "2026-03-04T04:00:00Z");
}

TEST_CASE("telemetry --evaluate sets each detector beside a random alerter") {
  const TempDir dir;
  const std::string metrics =
      dir.write("m.csv", Metrics({.samples = 160, .gpus = 2}).detach(1, 150, 160).csv());
  const std::string list = dir.write("list.csv", "node,incidentDate\ngpu07,05 Mar 2026\n");
  const std::string text = run_cli({"telemetry", metrics, "--evaluate", "--incidents", list}).out;
  CHECK(text.starts_with("No detector predicted the 1 detachment better than chance."));
  for (const char* part :
       {"weak events", "true onsets", "one-class SVM", "random", "onset 2026-03-05 01:00"}) {
    CHECK_CONTAINS(text, part);
  }
  const base::Json json = run_json({"telemetry", metrics, "--evaluate", "--alert-budget", "5%"});
  CHECK(json["alert_budget"] == 0.05);
  CHECK(json["protocols"][1]["results"][6]["detector"] == "random");
}

TEST_CASE("telemetry refuses what it cannot judge, and says what to do") {
  const TempDir dir;
  const std::string good = dir.write("m.csv", Metrics({.samples = 5}).csv());
  const std::vector<std::pair<std::vector<std::string>, const char*>> cases{
      {{dir.write("train.log", "step 1\n")}, "holds no metrics"},
      {{dir.write("once.csv", Metrics({.samples = 1}).smi_loop())}, "only one sample in time"},
      {{dir.write("node.csv", Metrics().drop(-1, 0, 60).csv())}, "no series of a GPU"},
      {{good, "--nodes", "gpu[01-02]"}, "Choose from gpu07"},
      {{good, "--alert-budget", "5"}, "1% or 0.01"},
      {{good, "--incidents", good}, "needs --evaluate"},
      {{}, "no metrics to read"},
      {{good, "--prometheus", "http://localhost"}, "do not go together"},
      {{good, "--fail-on", "detachment,hot"}, "'hot' is not a kind of event"},
      {{good, "--until", "2020-01-01"}, "the metrics begin after it"},
      {{good, "--evaluate", "--since", "2h"}, "reads whole files"},
      {{good, "--textfile", good}, "m.csv"},
      {{good, "--evaluate"}, "Export a longer time"}};
  for (auto [arguments, message] : cases) {
    arguments.insert(arguments.begin(), "telemetry");
    const auto result = run_cli(arguments);
    CHECK(result.status == 2);
    CHECK_CONTAINS(result.err, message);
  }
}

}  // namespace
}  // namespace gpuforensics::test
