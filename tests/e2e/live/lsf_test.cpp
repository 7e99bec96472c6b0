#include "batch_cluster.hpp"

namespace gpuforensics::test {
namespace {

class LsfCluster : public BatchCluster {
 public:
  LsfCluster() : BatchCluster("lsf", {"bjobs", "bhist", "bacct", "bhosts"}) {}

  /// `tool` knows the job, whose lines after its submission are `history`.
  void add_job(const std::string& tool, const std::string& id, const std::string& history,
               const std::string& files = ", Output File <train.%J.out>") const {
    write_expanded(
        fmt::format("lsf/{}/{}", tool, id),
        fmt::format(
            "Job <{}>, Job Name <train>, User <$ME>, Project <default>, Command <#BSUB -n 16;export "
            "NCCL_DEBUG_FILE=nccl.\\$LSB_JOBID.log;blaunch python train.py>\n"
            "$(ago 90): Submitted from host <login1>, to Queue <gpu>, CWD <$CLUSTER/run>{}, 16 Task(s);\n{}",
            id, files, history));
  }
};

constexpr const char* lsf_started =
    R"($(ago 30): Dispatched 16 Task(s) on Host(s) <8*n1> <8*n2>, Allocated 16 Slot(s) on Host(s) <8*n1> <8*n2>;
$(ago 30): Running with execution home <$CLUSTER>, Execution CWD <$CLUSTER/run>, Execution Pid <7>;
)";
const std::string lsf_failed =
    lsf_started + std::string("$(ago 10): Exited with exit code 1. The CPU time used is 9.0 seconds;");

TEST_CASE("a failed LSF job is found, and goes from its records to a verdict") {
  const LsfCluster cluster;
  cluster.add_job(
      "bhist", "11",
      lsf_started + std::string("$(ago 10): Done successfully. The CPU time used is 9.0 seconds;"));
  cluster.add_job("bhist", "12", lsf_failed);
  cluster.write("run/train.12.out", raised_on_n2);
  cluster.write("run/nccl.12.log", "n1:7:7 [0] NCCL INFO NCCL version 2.21.5+cuda12.4\n");
  cluster.run("touch -d '20 minutes ago' run/nccl.12.log");

  const auto job = cluster.collect_job("");
  CHECK(job.at("live.scheduler") == "lsf");
  CHECK(job.at("live.job") == "12");
  CHECK(base::json_at(job.report, "live.reached") == base::Json{"n1", "n2"});
  CHECK(job.at("verdict.sub_domain") == "exception");
  CHECK(job.at("verdict.root_cause.host") == "n2");
  CHECK(job.bundle.has("files/nccl.12.log"));
  CHECK(job.bundle.status("workload/bjobs.txt") == "skipped");
  CHECK_CONTAINS(job.bundle.file("workload/nodes.txt"), "\nn2 ");
  CHECK(cluster.collect_job("--job train").at("live.job") == "12");
  CHECK_CONTAINS(cluster.run("collect --job 99").err, "Job <99> is not found");
}

TEST_CASE("an LSF job that bhist has to search for, or that only bacct remembers") {
  const LsfCluster cluster;
  cluster.add_job("bhist-old", "12", lsf_failed);
  cluster.add_job("bacct", "13",
                  "$(ago 30 '%a %b %e %T'): Dispatched to 16 Hosts/Processors <8*n1> <8*n2>;\n"
                  "$(ago 10 '%a %b %e %T'): Completed <exit>; TERM_MEMLIMIT: job killed after reaching LSF "
                  "memory usage limit.",
                  "");
  CHECK(cluster.collect_job("--job 12").at("verdict.terminal_state") == "failed");
  const auto accounted = cluster.collect_job("--job 13");
  CHECK(accounted.at("verdict.sub_domain") == "host_oom");
  CHECK(base::json_at(accounted.report, "live.hosts") == base::Json{"n1", "n2"});
  CHECK_CONTAINS(accounted.bundle.field("workload/output", "reason"), "LSF mailed its output");
}

TEST_CASE("a running LSF job's output is taken from its spool, whose silence makes it look hung") {
  const LsfCluster cluster;
  cluster.add_job("bjobs", "12", lsf_started);
  cluster.write(".lsbatch/1772590000.12.out", "step 1 loss 2.0\n");
  cluster.run("touch -d '15 minutes ago' .lsbatch/*");
  std::string output;
  const Collected bundle = cluster.collect("--probes utilisation", &output);
  CHECK_CONTAINS(output, "Collecting LSF job 12 (train, looks hung");
  CHECK_CONTAINS(output, "bkill 12\n");
  CHECK(bundle.names_with("1772590000.12.out").size() == 1);
  CHECK(bundle.names_with("train.12.out").empty());
}

TEST_CASE("an LSF job that was rerun after its first host was lost") {
  const LsfCluster cluster;
  cluster.add_job("bhist", "12", R"($(ago 80): Dispatched 16 Task(s) on Host(s) <8*n1> <8*n2>;
$(ago 45): Unknown; unable to reach the execution host;
$(ago 40): Exited; job will be requeued and rerun;
$(ago 40): Pending: Job has been requeued;
$(ago 30): Dispatched 16 Task(s) on Host(s) <8*n2> <8*n3>;
$(ago 10): Done successfully. The CPU time used is 9.0 seconds;)",
                  ", Output File (overwrite) <train.%J.out>");
  cluster.write("run/train.12.out", "step 1 loss 2.0\n");
  cluster.write("lsf/bhosts", "n1 unavail\n");
  const auto job = cluster.collect_job("--job 12");
  CHECK(base::json_at(job.report, "live.hosts") == base::Json{"n1", "n2", "n3"});
  CHECK(job.at("verdict.final_state") == "completed");
  CHECK(job.at("verdict.sub_domain") == "node_lost");
  CHECK(job.at("verdict.root_cause.host") == "n1");
  CHECK(job.bundle.status("workload/earlier-output") == "unreadable");
  CHECK(base::json_at(cluster.collect_job("--job 12 --attempt last").report, "live.hosts") ==
        base::Json{"n2", "n3"});
}

TEST_CASE("the tasks of an LSF array") {
  const LsfCluster cluster;
  for (const char* id : {"12[1]", "12[2]"})
    cluster.add_job("bhist", id, lsf_failed, ", Output File <train.%J.%I.out>");
  cluster.write("run/train.12.2.out", raised_on_n2);
  CHECK_CONTAINS(cluster.run("collect --scheduler lsf --job 12").err, "is an array of 2 tasks");
  const auto task = cluster.collect_job("--job '12[2]'");
  CHECK(task.bundle.has("files/train.12.2.out"));
  CHECK(task.at("verdict.sub_domain") == "exception");
  CHECK_CONTAINS(cluster.run("collect").err, "gpuforensics collect --config config.yaml --job '12[2]'\n");
  CHECK(cluster.run("collect --all-failed --via none -o all >/dev/null; ls all | wc -l").out == "2\n");
}

TEST_CASE("the report in an LSF log leads to its nodes, though LSF has forgotten the job") {
  const LsfCluster cluster;
  cluster.write_expanded("train.out", R"(Sender: LSF System <lsfadmin@n1>
Subject: Job 8812: <train> in cluster <main> Exited

Job <train> was submitted from host <login1> by user <ada> in cluster <main> at $(ago 90)
Job was executed on host(s) <8*n3>, in queue <gpu>, as user <ada> in cluster <main> at $(ago 30)
                            <8*n4>
Started at $(ago 30)
Terminated at $(ago 10)

TERM_RUNLIMIT: job killed after reaching LSF run time limit.
Exited with exit code 140.)");
  const auto job = cluster.collect_job("train.out --via auto");
  CHECK(base::json_at(job.report, "live.reached") == base::Json{"n3", "n4"});
  CHECK(job.at("verdict.sub_domain") == "time_limit");
  CHECK_CONTAINS(job.bundle.field("workload/job", "reason"), "Job <8812> is not found");
}

}  // namespace
}  // namespace gpuforensics::test
