#include "support/support.hpp"
#include "unit/extract/job_files.hpp"

namespace gpuforensics::extract::job {
namespace {

TEST_CASE("a site's workload is a record for each attempt") {
  const auto workload = [](const std::string& attempt) {
    return read_job_file(
        R"({"schema": "gpuforensics.workload/1", "scheduler": "pbs", "id": "7", "attempts": [)" + attempt +
        "]}");
  };
  const Findings findings = workload(
      R"({"state": "node_fail", "start": "2026-03-04T03:00:00+01:00", "end": 1772590000, "nodes": "n[1-2]"},
                                        {"state": "running", "start": 1772590100, "nodes": ["n3"]})");
  REQUIRE(findings.job.records.size() == 2);
  CHECK(findings.job.records[0].state == TerminalState::node_fail);
  CHECK(time_text(findings.job.records[0].start) == "2026-03-04T02:00:00Z");
  CHECK(findings.job.records[0].hosts == std::vector<std::string>{"n1", "n2"});
  CHECK(findings.job.records[1].citation.line == 2);
  CHECK_CONTAINS(base::join(workload(R"({"state": "E"})").problems, "; "), "'E' is not an attempt's state");
  CHECK_CONTAINS(
      base::join(workload(R"({"state": "failed", "start": "2026-03-04 03:00:00"})").problems, "; "),
      "with a zone");
}

TEST_CASE("Slurm's node events tell a lost node from a drained one") {
  CHECK(events_in(read_job_file(
            "NodeName|TimeStart|TimeEnd|State|Reason\n|1772580000|Unknown||Cluster Registered TRES\n"
            "n2|1772590000|1772590100|DOWN*|Not responding\nn3|1772590000|Unknown|DRAIN|fan\n")) ==
        "sinfo.node_lost on n2 at line 3; sinfo.node_drained on n3 at line 4");
}

}  // namespace
}  // namespace gpuforensics::extract::job
