#include "batch_cluster.hpp"

namespace gpuforensics::test {
namespace {

class PbsCluster : public BatchCluster {
 public:
  PbsCluster() : BatchCluster("pbs", {"qstat", "qselect", "pbsnodes", "tracejob"}) {
    write_expanded("pbs.conf", "PBS_HOME=$CLUSTER/var");
    write("config.yaml", "sample_interval: 10ms\n");
  }

  /// A job on n1 and n2 that started 30 minutes ago. `changes` replace or add attributes.
  void add_job(const std::string& id, const std::string& changes) const {
    const std::string number = id.substr(0, id.find('['));
    const std::string usual = fmt::format(R"(Job_Name = train
Job_Owner = $ME@login1
job_state = F
queue = gpu
ctime = $(ago 90)
Error_Path = login1:$CLUSTER/run/train.e{0}
exec_host = n1/0*8+n2/0*8
Join_Path = oe
Keep_Files = n
mtime = $(ago 10)
Output_Path = login1:$CLUSTER/run/train.o{0}
Resource_List.walltime = 02:00:00
stime = $(ago 30)
obittime = $(ago 10)
substate = 93
Variable_List = PBS_O_HOME=/home/ada,HF_TOKEN=hunter2,NCCL_DEBUG=INFO,PBS_O_WORKDIR=$CLUSTER/run
Exit_status = 1
Submit_arguments = -V train.pbs
run_count = 1)",
                                          number);
    std::string text;
    for (const std::string_view line : base::lines(usual)) {
      if (!base::contains("\n" + changes, "\n" + std::string(line.substr(0, line.find('=')))))
        text.append(line).append("\n");
    }
    write_expanded("pbs/jobs/" + id + ".head", text + changes);
  }
};

constexpr const char* pbs_running = "job_state = R\nsubstate = 42\nExit_status = \nobittime = \n";

TEST_CASE("a failed PBS job is found, and goes from its records to a verdict") {
  const PbsCluster cluster;
  cluster.add_job("11", "Exit_status = 0\nsubstate = 92");
  cluster.add_job("12", "");
  cluster.write("run/train.o12", raised_on_n2);
  cluster.write("run/train.pbs",
                "#!/bin/sh\n#PBS -j oe\ncd $PBS_O_WORKDIR\nexport NCCL_DEBUG_FILE=nccl.$PBS_JOBID.log\n");
  cluster.write("run/nccl.12.head.log", "n1:7:7 [0] NCCL INFO NCCL version 2.21.5+cuda12.4\n");
  cluster.run("touch -d '20 minutes ago' run/nccl.12.head.log");

  const auto job = cluster.collect_job("");
  CHECK(job.at("live.scheduler") == "pbs");
  CHECK(job.at("live.job") == "12.head");
  CHECK(base::json_at(job.report, "live.reached") == base::Json{"n1", "n2"});
  CHECK(job.at("verdict.workload.id") == "12");
  CHECK(job.at("verdict.sub_domain") == "exception");
  CHECK(job.at("verdict.root_cause.host") == "n2");
  CHECK(job.bundle.has("files/nccl.12.head.log"));
  CHECK_CONTAINS(job.bundle.file("workload/batch-script.sh"), "#PBS -j oe");
  CHECK_CONTAINS(job.bundle.file("workload/qstat.txt"), "NCCL_DEBUG=INFO");
  CHECK_LACKS(job.bundle.everything(), "hunter2");
  // With -j oe there is no error file to miss.
  CHECK(job.bundle.names_with("train.e12").empty());

  CHECK(cluster.collect_job("--job 12").at("live.job") == "12.head");
  CHECK(cluster.collect_job("--job train").at("live.job") == "12.head");
  const auto from_log = cluster.collect_job("run/train.o12 --via auto");
  CHECK(from_log.at("live.job") == "12.head");
  CHECK(from_log.bundle.names_with("train.o12").size() == 1);
  CHECK_CONTAINS(cluster.run("collect --job 99").err, "Unknown Job Id 99.head");
}

TEST_CASE("PBS output that is still in a node's spool is taken from there") {
  const PbsCluster cluster;
  cluster.add_job("12", pbs_running);
  cluster.write("var/spool/12.head.OU", "step 1 loss 2.0\n");
  cluster.write("var/spool/120.head.OU", "another job\n");
  cluster.write("pbs/no-history", "");
  const auto result =
      cluster.run("PBS_CONF_FILE=$PWD/pbs.conf collect -o bundle --probes utilisation --job 12");
  REQUIRE_MESSAGE(result.ok(), result.err);
  const Collected bundle(cluster.path("bundle"));
  CHECK(bundle.names_with(".OU").size() == 1);
  CHECK(bundle.names_with("train.o12").empty());
  CHECK_CONTAINS(result.out, "qdel 12.head\n");
}

TEST_CASE("a PBS job that writes its output directly can look hung") {
  const PbsCluster cluster;
  cluster.add_job("12", std::string(pbs_running) + "Keep_Files = doe");
  cluster.write("run/train.o12", "step 1 loss 2.0\n");
  CHECK_CONTAINS(cluster.run("collect").err, "These are running:");
  cluster.run("touch -d '15 minutes ago' run/train.o12");
  CHECK_CONTAINS(cluster.run("collect --via none").err,
                 "Collecting PBS job 12.head (train, looks hung, silent for 15 min");
}

TEST_CASE("a PBS job that was rerun after its first node failed") {
  const PbsCluster cluster;
  cluster.add_job("12", "Exit_status = 0\nsubstate = 92\nrun_count = 2\nexec_host = n2/0*8+n3/0*8");
  cluster.write("run/train.o12", "step 1 loss 2.0\n");
  CHECK(cluster.collect_job("--job 12").bundle.field("workload/earlier-attempts", "reason") ==
        "the job ran 2 times, and the nodes of 1 of those runs are not known");

  cluster.write_expanded(
      "pbs/traces/12.head",
      R"($(ago 80 '%m/%d/%Y %T')  S    Job Run at request of Scheduler@head on exec_vnode (n1:ncpus=8)+(n2:ncpus=8)
$(ago 40 '%m/%d/%Y %T')  S    Exit_status=-20
$(ago 30 '%m/%d/%Y %T')  S    Job Run at request of Scheduler@head on exec_vnode (n2:ncpus=8)+(n3:ncpus=8)
$(ago 10 '%m/%d/%Y %T')  S    Exit_status=0 resources_used.walltime=00:20:00)");
  cluster.write_expanded("pbs/nodes/n1",
                         "state = state-unknown,down\ncomment = node down: communication "
                         "closed\nlast_state_change_time = $(ago 45)");
  const auto job = cluster.collect_job("--job 12");
  CHECK(base::json_at(job.report, "live.hosts") == base::Json{"n1", "n2", "n3"});
  CHECK(job.at("verdict.terminal_state") == "node_fail");
  CHECK(job.at("verdict.final_state") == "completed");
  CHECK(job.at("verdict.sub_domain") == "node_lost");
  CHECK(job.at("verdict.root_cause.host") == "n1");
  CHECK(base::json_at(cluster.collect_job("--job 12 --attempt 2").report, "live.hosts") ==
        base::Json{"n2", "n3"});
}

TEST_CASE("each failed task of a PBS array gets a bundle") {
  const PbsCluster cluster;
  const std::string output = "Output_Path = login1:$CLUSTER/run/train.o12.^array_index^\n";
  cluster.add_job("12[]", output);
  cluster.add_job("12[1]", output + "Exit_status = 0");
  cluster.add_job("12[2]", output + "Exit_status = -27");
  cluster.write("run/train.o12.2", "step 1 loss 2.0\n");
  CHECK_CONTAINS(cluster.run("collect --scheduler pbs --job 12").err, "such as --job '12[1]'");
  const auto task = cluster.collect_job("--job '12[2]'");
  CHECK(task.bundle.has("files/train.o12.2"));
  CHECK(task.at("verdict.workload.id") == "12_2");
  CHECK(task.at("verdict.sub_domain") == "host_oom");
  CHECK(cluster.collect_job("run/train.o12.2 --via auto").at("live.job") == "12[2].head");
  CHECK(cluster.run("collect --all-failed --via none -o all >/dev/null; ls all").out ==
        "gpuforensics-12_2_.head-RAW.tar.zst\n");
}

}  // namespace
}  // namespace gpuforensics::test
