#include <fmt/core.h>

#include "base/json.hpp"
#include "support/metrics.hpp"
#include "support/support.hpp"

namespace gpuforensics::test {
namespace {

/// Sampled each minute from 01:00, so that a sample's number is its minute.
Metrics job_metrics(const std::string& host = "gpu08") {
  return Metrics({.host = host,
                  .samples = 85,
                  .gpus = 2,
                  .interval = std::chrono::minutes(1),
                  .start = *base::parse_time("2026-03-04T01:00:00Z")});
}

/// A job on gpu[07-08] that starts at 01:30, stalls at 02:00 and times out at 02:10. There is no kernel log.
std::string timed_out_job(const TempDir& dir, const std::string& metrics, bool stepped = true) {
  std::string log;
  for (int rank = 0; rank < 4; ++rank) {
    log += fmt::format(
        "gpu0{}:{}:{} [{}] NCCL INFO comm 0x55 rank {} nranks 4 cudaDev {} nvmlDev {} busId {}b000 "
        "commId 0x1 - Init COMPLETE\n",
        7 + rank / 2, 100 + rank, 100 + rank, rank % 2, rank, rank % 2, rank % 2, 1 + rank % 2);
  }
  for (int step = 1; stepped && step < 30; ++step) {
    log += fmt::format("2026-03-04T01:{}:50Z step {}/1000 loss 2.5\n", 30 + step, step);
  }
  for (int rank = 0; rank < 4; ++rank) {
    log += fmt::format(
        "[rank{0}]:[E304 02:10:00.000000000 ProcessGroupNCCL.cpp:616] [Rank {0}] Watchdog caught collective "
        "operation timeout: WorkNCCL(SeqNum=49, OpType=ALLREDUCE, NumelIn=1, NumelOut=1, Timeout(ms)=600000) "
        "ran "
        "for 600001 milliseconds before timing out.\n",
        rank);
  }
  dir.write("train.log", log);
  dir.write("sacct.txt",
            "JobID|JobName|State|ExitCode|Start|End|NNodes|NodeList\n"
            "8812|pretrain|FAILED|1:0|2026-03-04T01:30:00|2026-03-04T02:10:20|2|gpu[07-08]\n");
  dir.write("metrics.txt", metrics);
  return dir.path();
}

TEST_CASE("a detachment inside the job's window explains its timeouts") {
  Metrics metrics = job_metrics();
  metrics.detach(1, 61, 85);
  for (const std::string& text : {metrics.csv(), metrics.api_json()}) {
    const TempDir dir;
    const base::Json verdict = run_json({"attribute", timed_out_job(dir, text)});
    CHECK(verdict["sub_domain"] == "gpu_off_bus");
    CHECK(verdict["exclude_hosts"] == base::Json::array({"gpu08"}));
    CHECK(verdict["root_cause"]["gpu"] == 1);
    // A job can number its GPUs differently from its node, so only the PCI address leads to a rank.
    const bool names_address = base::contains(text, "pci_bus_id");
    CHECK(verdict["root_cause"]["rank"] == (names_address ? base::Json(3) : base::Json()));
    CHECK(verdict["root_cause"]["time_uncertainty_s"] >= 60);
    CHECK(verdict["root_cause"]["evidence"][0]["file"] == "metrics.txt");
    CHECK_CONTAINS(verdict["symptoms"].dump(), "Watchdog caught");
    CHECK_CONTAINS(run_cli({"timeline", dir.path()}).out, "GPU 1 on gpu08 dropped off the bus");
  }
}

TEST_CASE("only telemetry that can have reached the job is blamed") {
  struct Case {
    const char* name;
    Metrics metrics;
    bool stepped;
    base::Json sub_domain;
  };
  Metrics xid = job_metrics();
  for (int sample = 0; sample < 85; ++sample) {
    xid.rows.push_back({sample, 1, "DCGM_FI_DEV_XID_ERRORS", sample > 60 ? 48.0 : 0});
  }
  const std::vector<Case> cases{
      {"healthy", job_metrics(), true, nullptr},
      {"recovered before the job", job_metrics().detach(1, 5, 15), true, nullptr},
      {"recovered before a job that never stepped", job_metrics().detach(1, 5, 15), false, nullptr},
      {"after the job", job_metrics().detach(1, 78, 85), true, nullptr},
      {"on another node", job_metrics("gpu09").detach(1, 61, 85), true, nullptr},
      {"a gap", job_metrics().drop(-1, 61, 75), true, nullptr},
      {"still detached when the job began", job_metrics().detach(1, 5, 85), false, "gpu_off_bus"},
      {"all GPUs, repaired afterwards", job_metrics().detach(-1, 61, 80), true, "gpu_off_bus"},
      {"another Xid", xid, true, "gpu_memory"}};
  for (const Case& one : cases) {
    INFO(std::string(one.name));
    const TempDir dir;
    const base::Json verdict = run_json({"attribute", timed_out_job(dir, one.metrics.csv(), one.stepped)});
    CHECK(verdict["sub_domain"] == one.sub_domain);
    CHECK(verdict["exclude_hosts"].empty() == one.sub_domain.is_null());
  }
}

}  // namespace
}  // namespace gpuforensics::test
