#include "batch_cluster.hpp"

namespace gpuforensics::test {
namespace {

/// Slurm's clients, for what the real ones in tests/services cannot easily be brought to say. sacct prints
/// the rows of the file `rows` that its filters pick, and the controller knows no job.
class AccountedCluster : public BatchCluster {
 public:
  AccountedCluster() : BatchCluster("", {}) {
    program("bin/squeue", "echo \"squeue $*\" >>\"$CLUSTER/calls\"");
    program("bin/scontrol",
            "echo \"scontrol $*\" >>\"$CLUSTER/calls\"; echo 'slurm_load_jobs error: Invalid job id "
            "specified' >&2; exit 1");
    program("bin/sacct", R"sh(cluster=home
for word; do case $word in
  --jobs=*) job=${word#*=} ;; --user=*) user=${word#*=} ;; --name=*) name=${word#*=} ;; --state=*) states=${word#*=} ;;
  --federation) cluster= ;; --clusters=*) cluster=${word#*=} ;; --duplicates) all=1 ;; --format=Cluster) only=1 ;;
  --helpformat | --batch-script | --format=UID | --format=SubmitLine) exit ;;
esac; done
[ -n "$only" ] || echo 'JobID|JobIDRaw|User|State|Start|End|NodeList|Cluster|WorkDir|JobName'
awk -F'|' -v job="$job" -v user="$user" -v name="$name" -v states="$states" -v cluster="$cluster" -v all="$all" -v only="$only" '
  (!job || $2 == job || index($1, job "+") == 1) && (!user || $3 == user) && (!name || $10 == name) &&
  (!states || index(states, $4)) && (!cluster || $8 == cluster) && (all || $4 != "REVOKED") { print only ? $8 : $0 }' "$CLUSTER/rows")sh");
  }

  struct Row {
    std::string id;
    std::string state = "FAILED";
    int ended_minutes_ago = 10;
    std::string name = "train";
    std::string user = "$ME";
    std::string nodes = "n[1-2]";
    std::string raw_id;
    std::string cluster = "home";
  };

  void set_jobs(const std::vector<Row>& rows) const {
    std::string text;
    for (const Row& row : rows) {
      text +=
          fmt::format("{}|{}|{}|{}|$(ago {} %s)|$(ago {} %s)|{}|{}|$CLUSTER/run|{}\n", row.id,
                      row.raw_id.empty() ? row.id : row.raw_id, row.user, row.state,
                      row.ended_minutes_ago + 20, row.ended_minutes_ago, row.nodes, row.cluster, row.name);
    }
    write_expanded("rows", text);
  }
};

TEST_CASE("of several failures, a script gets each one's command and a terminal gets a question") {
  const AccountedCluster cluster;
  cluster.set_jobs({{"11", "NODE_FAIL", 60, "it's \\$(id)"},
                    {"12", "FAILED", 10},
                    {"13", "COMPLETED", 5},
                    {"14", "FAILED", 1, "other", "grace"}});
  const auto listed = cluster.run("gpuforensics collect");
  CHECK(listed.status == 2);
  CHECK_CONTAINS(listed.err, "2 jobs failed in the last 1 d or look hung");
  CHECK_CONTAINS(unwrapped(listed.err),
                 "n[1-2] FAILED ended 10 min ago gpuforensics collect --job 12 11 it's $(id)");
  CHECK_LACKS(listed.err, "--job 14");
  CHECK(cluster.run("ls *.tar.zst").out.empty());

  CHECK(cluster.collect_job("--last").at("live.job") == "12");
  CHECK(cluster.collect_job("--last --all-users").at("live.job") == "14");
  // The times pick the job, which is then collected whole.
  const auto recent = cluster.collect_job("--since 15m");
  CHECK(recent.at("live.job") == "12");
  CHECK(recent.at("live.since") == cluster.collect_job("--job 12").at("live.since"));

  const auto answering = [&](const std::string& keys) {
    return cluster.run("printf '" + keys +
                       "' | script -qec 'gpuforensics collect --via none --force -o bundle' /dev/null");
  };
  const auto asked = answering("7\\n2\\n");
  CHECK(asked.status == 0);
  CHECK_CONTAINS(asked.out, "Collect which one? [1-2, Enter for 1, q to quit]");
  CHECK_CONTAINS(asked.out, "Collecting Slurm job 11 ");
  CHECK(answering("q\\n").status == 2);
}

TEST_CASE("when only other users' jobs failed, or none did, it says so") {
  const AccountedCluster cluster;
  cluster.set_jobs({{"13", "COMPLETED"}, {"14", "FAILED", 1, "other", "grace"}});
  const auto others = cluster.run("collect");
  CHECK(others.status == 2);
  CHECK_CONTAINS(
      others.err,
      "none of your jobs in Slurm failed in the last 1 d or looks hung, but 1 job of other users did");
  CHECK_CONTAINS(others.err, "--job 14\n");
  cluster.set_jobs({{"13", "COMPLETED"}});
  CHECK_CONTAINS(cluster.run("collect").err, "no job in Slurm failed in the last 1 d or looks hung");
}

TEST_CASE("--job takes a name") {
  const AccountedCluster cluster;
  cluster.set_jobs({{"11", "COMPLETED", 5000, "old run"},
                    {"12", "FAILED", 30},
                    {"13", "COMPLETED"},
                    {"14", "FAILED", 1, "theirs", "grace"},
                    {"15", "FAILED", 9, "twice"},
                    {"16", "TIMEOUT", 8, "twice"}});
  CHECK(cluster.collect_job("--job train").at("verdict.workload.id") == "12");
  CHECK(cluster.collect_job("--job 'old run'").at("live.job") == "11");
  CHECK(cluster.collect_job("--job theirs").at("live.job") == "14");
  CHECK_CONTAINS(cluster.run("collect --job twice").err, "2 jobs are called 'twice'");
  CHECK(cluster.collect_job("--job twice --last").at("live.job") == "16");
  CHECK_CONTAINS(cluster.run("collect --job trian").err,
                 "Slurm lists no job called 'trian' that ran in the last 30 d");
}

TEST_CASE("a log leads to its job, unless that id is now another job's") {
  const AccountedCluster cluster;
  cluster.set_jobs({{.id = "5", .nodes = "n[1-3]"}});
  cluster.write("run/slurm-5.out", raised_on_n2);
  const auto job = cluster.collect_job("run/slurm-5.out --via auto");
  CHECK(base::json_at(job.report, "live.reached") == base::Json{"n1", "n2", "n3"});
  CHECK(job.bundle.names_with("slurm-5.out").size() == 1);
  CHECK(job.at("verdict.root_cause.host") == "n2");

  cluster.set_jobs({{.id = "5", .nodes = "n[8-9]"}});
  const auto reused = cluster.collect_job("run/slurm-5.out --via auto");
  CHECK(base::json_at(reused.report, "live.reached") == base::Json{"n1", "n2"});
  CHECK_CONTAINS(reused.bundle.field("workload/job", "reason"), "ran at another time or on other nodes");

  cluster.write("plain.log",
                "Traceback (most recent call last):\n  File \"a.py\", line 1, in <module>\nValueError: x\n");
  CHECK_CONTAINS(cluster.collect_job("plain.log --via auto").bundle.field("workload/nodes", "reason"),
                 "neither a scheduler nor the input names the job's nodes");
}

TEST_CASE("a scheduler that does not answer is a gap where the nodes are known, and otherwise the reason") {
  const StandInCluster cluster;
  for (const char* client : {"bin/sacct", "bin/scontrol", "bin/squeue"})
    cluster.program(client, "echo 'Unable to contact slurm controller (connect failure)' >&2; exit 1");
  const Collected bundle = cluster.collect("--job 5 --nodes n1 --probes clock");
  CHECK(bundle.has("hosts/n1/clock.txt"));
  CHECK_CONTAINS(bundle.field("workload/job", "reason"), "Unable to contact slurm controller");
  const auto bare = cluster.run("collect");
  CHECK(bare.status == 2);
  CHECK_CONTAINS(bare.err, "no scheduler answered: Slurm: Unable to contact slurm controller");
}

TEST_CASE("a heterogeneous job is described by its first component, whichever id names it") {
  const AccountedCluster cluster;
  cluster.set_jobs({{.id = "11741+0", .nodes = "n1", .raw_id = "11741"},
                    {.id = "11741+1", .nodes = "n2", .raw_id = "11742"}});
  cluster.write("run/slurm-11741.out", raised_on_n2);
  for (const std::string arguments : {"--job 11741", "--job 11742", ""}) {
    CAPTURE(arguments);
    const auto job = cluster.collect_job(arguments);
    CHECK(job.bundle.has("files/slurm-11741.out"));
    CHECK(base::json_at(job.report, "live.hosts") == base::Json{"n1", "n2"});

    CHECK(job.at("verdict.sub_domain") == "exception");
  }
}

TEST_CASE("a job of a federation is followed to the cluster that ran it") {
  const AccountedCluster cluster;
  cluster.set_jobs({{.id = "67108870", .state = "REVOKED", .ended_minutes_ago = 30, .nodes = "None assigned"},
                    {.id = "67108870", .cluster = "sibling"}});
  cluster.write("run/slurm-67108870.out", raised_on_n2);
  const auto job = cluster.collect_job("");
  CHECK(job.at("verdict.terminal_state") == "failed");
  CHECK(job.at("verdict.workload.attempts") == "1");
  CHECK(job.at("verdict.workload.cluster") == "sibling");
  CHECK_CONTAINS(base::read_file(cluster.path("calls")), "scontrol --clusters=sibling show node n[1-2]");
}

}  // namespace
}  // namespace gpuforensics::test
