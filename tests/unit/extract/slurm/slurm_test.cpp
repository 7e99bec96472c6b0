#include "support/support.hpp"
#include "unit/extract/job_files.hpp"

namespace gpuforensics::extract::job {
namespace {

TEST_CASE("sacct gives a record for each attempt, and an event for a cause") {
  const Findings findings = read_job_file(
      "$ sacct -p --duplicates\r\n"
      "JobID|JobName|State|Start|End|NodeList|FailedNode|AllocTRES|\r\n"
      "8812|a|b|NODE_FAIL|2026-03-04T08:00:01|2026-03-04T09:00:00|gpu[011-012]|gpu012|cpu=4,gres/gpu=16|\r\n"
      "8812|a|b|OUT_OF_MEMORY|2026-03-04T09:05:00|2026-03-04T10:15:02|gpu[011,013]|||\r\n"
      "8812.batch|batch|CANCELLED|2026-03-04T09:05:00|2026-03-04T10:15:02|gpu011|||\r\n"
      "8812.0|train|OUT_OF_MEMORY|2026-03-04T09:05:00|2026-03-04T10:14:40|gpu013|||\r\n"
      "8812|a|b|PENDING|Unknown|Unknown|None assigned|||\r\n");
  CHECK(events_in(findings) ==
        "sacct.failed_node on gpu012 at line 3; sacct.out_of_memory on gpu013 at line 6");
  REQUIRE(findings.job.records.size() == 2);
  const SchedulerRecord& first = findings.job.records[0];
  CHECK(first.name == "a|b");
  CHECK(first.state == TerminalState::node_fail);
  CHECK(first.gpus == 16);
  CHECK(time_text(first.end) == "2026-03-04T09:00:00Z");
  CHECK(first.end.kind == base::Stamp::Kind::zoneless);
  CHECK(findings.job.records[1].hosts == std::vector<std::string>{"gpu011", "gpu013"});
}

TEST_CASE("sacct's columns stay in place when commas part them") {
  for (const char* row :
       {R"(7,"a,b","gpu[1,3]",TIMEOUT,"cpu=4,node=2")", "7,a,gpu[1,3],TIMEOUT,cpu=4,node=2"}) {
    const Findings findings =
        read_job_file(std::string("\"JobID\",JobName,NodeList,State,AllocTRES\n") + row);
    REQUIRE(findings.job.records.size() == 1);
    CHECK(findings.job.records[0].state == TerminalState::timeout);
    CHECK(findings.job.records[0].hosts == std::vector<std::string>{"gpu1", "gpu3"});
  }
}

TEST_CASE("sacct's fixed columns cut values short, and a cut node list names no host") {
  const Findings findings = read_job_file(R"(JobID           JobName      State ExitCode        NodeList
------------ ---------- ---------- -------- ---------------
8812_3         pretrain CANCELLED+      0:0 gpu[011-014,02+
8812_3.batch      batch OUT_OF_ME+    0:125          gpu011
)");
  CHECK(events_in(findings) == "sacct.out_of_memory at line 4");
  REQUIRE(findings.job.records.size() == 1);
  CHECK(findings.job.records[0].job == "8812_3");
  CHECK(findings.job.records[0].state == TerminalState::cancelled);
  CHECK(findings.job.records[0].hosts.empty());
  CHECK(findings.problems.size() == 1);
}

TEST_CASE("sacct --json is read in its old and new spellings") {
  const Findings findings = read_job_file(R"({"jobs": [
{"job_id": 7, "nodes": "gpu[1-2]", "state": {"current": "TIMEOUT"}, "time": {"start": 1772590474, "end": 0}},
{"job_id": 7, "nodes": "gpu[1-2]", "restart_cnt": 1, "state": {"current": ["FAILED"]},
 "exit_code": {"return_code": {"set": true, "number": 1}, "signal": {"id": {"set": false, "number": 0}}},
 "steps": [{"step": {"id": "7.0"}, "state": ["OUT_OF_MEMORY"], "nodes": {"range": "gpu2"},
            "time": {"end": {"set": true, "number": 1772590474}}}]}]})");
  CHECK(events_in(findings) == "sacct.out_of_memory on gpu2 at line 5");
  REQUIRE(findings.job.records.size() == 2);
  CHECK(findings.job.records[0].state == TerminalState::timeout);
  CHECK(time_text(findings.job.records[0].start) == "2026-03-04T02:14:34Z");
  CHECK_FALSE(findings.job.records[0].end);
  CHECK(findings.job.records[1].details.get("exit_code") == "1:0");
  CHECK(findings.job.records[1].restarts == 1);
}

TEST_CASE("scontrol's values may hold spaces, and a running job has no end") {
  const Findings findings = read_job_file(R"(JobId=8812 JobName=big run
   JobState=RUNNING Reason=None Dependency=(null)
   Requeue=1 Restarts=2 ExitCode=0:0
   StartTime=2026-03-04T08:00:01 EndTime=2026-03-05T08:00:01 Deadline=N/A
   ReqNodeList=gpu099 ExcNodeList=gpu098
   NodeList=gpu[011-012]
   NumNodes=2 NumTasks=16 CPUs/Task=1
   TRES=cpu=4,node=2,gres/gpu=16
   Command=/work/run.sh --lr=3 now
)");
  REQUIRE(findings.job.records.size() == 1);
  const SchedulerRecord& record = findings.job.records[0];
  CHECK(record.name == "big run");
  CHECK(record.hosts == std::vector<std::string>{"gpu011", "gpu012"});
  CHECK(record.restarts == 2);
  CHECK(record.tasks == 16);
  CHECK(record.gpus == 16);
  CHECK_FALSE(record.end);
  CHECK(record.details.get("command") == "/work/run.sh --lr=3 now");
}

TEST_CASE("only a node that stopped responding is lost") {
  const Findings findings = read_job_file(R"(NodeName=gpu012 Arch=x86_64 CoresPerSocket=48
   CPUAlloc=0 CPUTot=96
   NodeAddr=10.0.0.12 NodeHostName=gpu012
   State=DOWN+NOT_RESPONDING ThreadsPerCore=1
   Reason=Not responding [slurm@2026-03-04T10:15:02]

REASON               USER      TIMESTAMP           NODELIST
Node unexpectedly re slurm     2026-03-04T10:20:00 gpu013
firmware update      root      2026-03-01T09:00:00 gpu[020-021]
)");
  CHECK(events_in(findings) ==
        "sinfo.node_lost on gpu012 at line 5; sinfo.node_lost on gpu013 at line 8; sinfo.node_drained on "
        "gpu020 at line 9; "
        "sinfo.node_drained on gpu021 at line 9");
  CHECK(time_text(findings.events[0].stamp) == "2026-03-04T10:15:02Z");
  REQUIRE(findings.job.aliases.size() == 1);
  CHECK(findings.job.aliases[0].alias == "10.0.0.12");
}

TEST_CASE("a log that only mentions the tools' words is none of them") {
  CHECK(read_job_file(
            "JobID: 8812, State: ok\nNodeName=gpu012\nJob summary\nNamespace:  ml\nthe busbw is fine\n")
            .types.empty());
}

TEST_CASE("torchrun's error file gives its message and time") {
  const Findings findings = read_job_file(
      R"({"message": {"message": "ValueError: bad\nrecord", "extraInfo": {"timestamp": "1772590474"}}})");
  REQUIRE(events_in(findings) == "torchrun.error_file at line 1");
  CHECK(findings.events[0].fields.get("message") == "ValueError: bad\nrecord");
  CHECK(time_text(findings.events[0].stamp) == "2026-03-04T02:14:34Z");
}

}  // namespace
}  // namespace gpuforensics::extract::job
