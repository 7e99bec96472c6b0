#include "base/json.hpp"
#include "base/yaml.hpp"
#include "e2e/fleet/stand_ins.hpp"

namespace gpuforensics::test {
namespace {

std::string suspects_in(const std::string& json) {
  return base::parse_json(json, "output").at("suspects").dump();
}

TEST_CASE_FIXTURE(StandInCluster, "every kind of failed run leads isolate to the node") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"--run 'case {nodes} in *n3*) echo broken >&2; exit 7; esac'", "exited with status 7: broken"},
      {"--run 'case {nodes} in *n3*) sleep 60; esac' --timeout 1s --from hint.json", "did not end within"},
      {"--run 'case {nodes} in *n3*) echo \"# Out of bounds values : 2 FAILED\"; esac'", "wrong values"},
      {"--run 'case {nodes} in *n3*) echo t=9;; *) echo t=1; esac' --measure 't=(.)' --at-most 2",
       "of 9, above 2"},
      {"--preset srun --min-busbw 150", "bus bandwidth of 41.5, below 150"},
      {"--preset mpirun --min-busbw 150", "bus bandwidth of 41.5, below 150"},
      {"--preset kubernetes --image nccl:1 --launcher-args '-n team'", "exited with status 1"}};
  for (const auto& row : rows) {
    const std::string json = output(
        "rm -f ledger; verdict n3 >hint.json\n"
        "gpuforensics isolate --nodes 'n[1-5]' --ledger ledger --json " +
        row.first);
    CHECK(suspects_in(json) == R"(["n3"])");
    CHECK_CONTAINS(json, row.second);
  }
  CHECK_CONTAINS(output("cat srun.calls"), "--nodes=5 --nodelist=n1,n2,n3,n4,n5 --ntasks-per-node=8");
  CHECK_CONTAINS(output("cat srun.calls"), "-np 16 --host n1:8,n2:8 all_reduce_perf");
  CHECK_CONTAINS(output("tail -1 kubectl.calls"), "-n team delete job,service,secret");
  CHECK(base::Yaml::parse(output("sed '1,/^---/d' job.yaml"), "job").at("spec").at("completions").integer() ==
        4);
}

TEST_CASE_FIXTURE(StandInCluster,
                  "the Kubernetes preset asks for the nodes' RDMA devices, or for those named") {
  const auto pod_under = [&](const std::string& flags) {
    output(
        "rm -f ledger; gpuforensics isolate --nodes 'n[1-2]' --ledger ledger --preset kubernetes --image a " +
        flags);
    return base::Yaml::parse(output("sed '1,/^---/d' job.yaml"), "job").at("spec").at("template");
  };
  const auto limits_of = [](const base::Yaml& pod) {
    std::string text;
    for (const base::Yaml& limit :
         pod.at("spec").at("containers").items().at(0).at("resources").at("limits").members())
      text += limit.key() + "=" + limit.text() + " ";
    return text;
  };
  CHECK(limits_of(pod_under("")) == "nvidia.com/gpu=8 ");
  folder.write("allocatable.json",
               R"({"cpu":"96","nvidia.com/gpu":"8","rdma/gone":"0","rdma/hca_shared":"1k",)"
               R"("vpc.amazonaws.com/efa":"32"})");
  CHECK(limits_of(pod_under("")) == "nvidia.com/gpu=8 rdma/hca_shared=1 vpc.amazonaws.com/efa=32 ");
  const base::Yaml pod =
      pod_under("--resource nvidia.com/hostdev=4 --resource hugepages-2Mi=1Gi --network rail-a,rail-b");
  CHECK(limits_of(pod) == "nvidia.com/gpu=8 nvidia.com/hostdev=4 hugepages-2Mi=1Gi ");
  CHECK(pod.at("metadata").at("annotations").at("k8s.v1.cni.cncf.io/networks").text() == "rail-a,rail-b");
  CHECK_CONTAINS(
      run("gpuforensics isolate --nodes n1 --ledger l --preset kubernetes --image a --resource rdma/a").err,
      "is not a resource and a count");
}

TEST_CASE_FIXTURE(StandInCluster,
                  "a Kubernetes Job that passes over TCP clears no node, unless that is allowed") {
  folder.write("pod.log", "isolate-1-0:41:77 [0] NCCL INFO Using network Socket\n");
  const std::string search =
      "gpuforensics isolate --nodes 'n[1-2]' --ledger ledger --preset kubernetes --image a";
  const base::ProcessResult refused = run(search);
  CHECK(refused.status == 2);
  CHECK_CONTAINS(refused.err, "ran over TCP on n[1-2]");
  CHECK_CONTAINS(output(search + " --allow-tcp"), "did not reproduce");
}

TEST_CASE_FIXTURE(StandInCluster,
                  "a recipe's launch is replayed, and the ledger shows that the failure repeats") {
  folder.write("recipe.yaml",
               "schema: gpuforensics.recipe/1\nnodes: n[1-4]\nranks_per_node: 8\n"
               "launch_command: srun -N 4 train --key ${API_KEY} --debug $NCCL_DEBUG\nvariables: "
               "{NCCL_DEBUG: INFO}\n");
  const std::string search =
      "gpuforensics isolate --recipe recipe.yaml --min-busbw 100 --ledger ledger.jsonl --json";
  CHECK_CONTAINS(run(search).err, "needs API_KEY");
  CHECK(suspects_in(output("API_KEY=hunter2 " + search)) == R"(["n3"])");
  CHECK_CONTAINS(output("cat srun.calls"),
                 "--nodelist=n3,n4 --ntasks-per-node=8 train --key hunter2 --debug INFO");
  CHECK_LACKS(output("cat ledger.jsonl"), "hunter2");

  output("gpuforensics collect recipe.yaml ledger.jsonl -o both.tar.zst");
  const base::Json repeat =
      base::parse_json(output("gpuforensics matrix both.tar.zst --json"), "output").at("questions").at(1);
  CHECK(repeat.at("id") == "repeat");
  CHECK(repeat.at("status") == "pass");
}

TEST_CASE_FIXTURE(StandInCluster, "an interrupted search repeats no finished run") {
  folder.write("test.sh", R"sh(echo "$1" >>runs
    if [ "$(wc -l <runs)" = 4 ]; then kill -"$SIGNAL" "$2"; sleep 1; fi
    case "$1" in *n19*) exit 1; esac)sh");
  const std::string search =
      "gpuforensics isolate --nodes 'n[01-32]' --run 'exec sh test.sh {nodes} $PPID' --ledger ledger --json";
  for (const std::string signal : {"TERM", "KILL"}) {
    CHECK(run("rm -f runs ledger; SIGNAL=" + signal + " " + search).status != 0);
    CHECK(output("grep -c '\"attempt\",' ledger") == "3\n");
    CHECK(suspects_in(output(search)) == R"(["n19"])");
    CHECK(suspects_in(output(search)) == R"(["n19"])");
    CHECK(output("wc -l <runs") == "15\n");
  }
}

TEST_CASE_FIXTURE(StandInCluster, "without a test, isolate asks for each run in turn") {
  std::string json = output("gpuforensics isolate --nodes 'n[1-8]' --ledger ledger --json");
  CHECK_CONTAINS(output("gpuforensics isolate --ledger ledger"), "n1,n2,n3,n4,n5,n6,n7,n8");
  for (int runs = 0; runs < 12 && base::contains(json, "unfinished"); ++runs) {
    const bool fails = base::contains(base::parse_json(json, "output").at("next").dump(), "n6");
    json = output(std::string("gpuforensics isolate --ledger ledger --json --outcome ") +
                  (fails ? "fail" : "pass"));
  }
  CHECK(suspects_in(json) == R"(["n6"])");
  CHECK_CONTAINS(json, "not proof");
  CHECK_CONTAINS(run("gpuforensics isolate --ledger ledger --outcome pass").err, "the search has ended");
}

TEST_CASE_FIXTURE(StandInCluster, "isolate refuses what would give a false answer") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"--nodes 'n[1-4]' --run true", "has no {nodes}"},
      {"--nodes 'n[1-4]' --run 'no-such-test {nodes}'", "could not start"},
      {"--nodes 'n1,$(id)' --run 'true {nodes}'", "host"},
      {"--nodes 'n[1-4]' --run 'true {nodes}' --measure x --at-most 1", "exactly one group"},
      {"--nodes 'n[1-4]' --run 'true {nodes}' --preset srun", "exclude each other"},
      {"--nodes 'n[1-4]' --good n2", "also being searched"},
      {"--run 'true {nodes}'", "no nodes"}};
  for (const auto& row : rows) {
    const base::ProcessResult result = run("rm -f ledger; gpuforensics isolate --ledger ledger " + row.first);
    CHECK(result.status == 2);
    CHECK_CONTAINS(result.err, row.second);
    CHECK(run("grep -q outcome ledger").status != 0);
  }
}

TEST_CASE_FIXTURE(StandInCluster, "a test that was not launched stops the search, and blames no node") {
  const std::string search =
      "gpuforensics isolate --nodes 'n[1-4]' --ledger ledger --preset srun --timeout 2s";
  for (const std::string refusal :
       {"echo 'srun: error: Unable to allocate resources: Requested node configuration is not available' "
        ">&2; exit 1",
        "echo 'srun: job 81 queued and waiting for resources' >&2; sleep 60",
        "echo 'ssh: connect to host n3 port 22: No route to host' >&2; exit 255", "exit 127"}) {
    program("srun", "case $* in *n3*) " + refusal + "; esac");
    const base::ProcessResult result = run(search);
    CHECK(result.status == 2);
    CHECK_CONTAINS(result.err, "the test could not start on n[1-4]");
    CHECK_LACKS(output("cat ledger"), "outcome");
  }
  program("srun",
          "printf 'srun: job 81 %s\\n' 'queued and waiting for resources' 'has been allocated resources' "
          ">&2; sleep 60");
  CHECK_CONTAINS(output(search + " --max-runs 1"), "did not end within");
}

TEST_CASE_FIXTURE(StandInCluster, "a batch job that outlasts the timeout is cancelled") {
  program("sbatch", "echo Submitted batch job 81; sleep 60");
  program("scancel", "echo $1 >cancelled");
  folder.write("jobs", "PENDING\n");
  CHECK_CONTAINS(run("gpuforensics isolate --nodes n1,n2 --ledger ledger --run 'sbatch --wait -w {nodes} x' "
                     "--timeout 2s")
                     .err,
                 "still in the queue");
  CHECK(output("cat cancelled") == "81\n");
}

TEST_CASE_FIXTURE(StandInCluster, "a test that fails everywhere is given up early") {
  const base::Json result = base::parse_json(
      output("gpuforensics isolate --nodes 'n[1-128]' --ledger ledger --run 'false {nodes}' --json"),
      "output");
  CHECK(result.at("finding") == "inconclusive");
  CHECK(result.at("runs") == 14);
}

TEST_CASE_FIXTURE(StandInCluster, "a benchmark that did not span its nodes is neither a pass nor a failure") {
  folder.write(
      "benchmark.sh",
      R"sh(echo '# nThread 1 nGpus 1 minBytes 8 maxBytes 8 step: 2(factor) warmup iters: 5 iters: 20 validation: 1'
    rank=0; for host; do echo "#  Rank  $rank Group  0 Pid   4121 on $host device  0 [0000:5d:00] NVIDIA H100"; rank=$((rank + 1)); done
    echo '#       size         count      type   redop    root     time   algbw   busbw  #wrong     time   algbw   busbw  #wrong'
    echo '  1073741824     268435456     float     sum      -1  11020.5   97.43  180       0  11011.2   97.51  180       0'
    printf '# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 180\n')sh");
  const std::string search = "rm -f ledger; gpuforensics isolate --nodes n1,n2 --ledger ledger --preset srun";
  for (const std::string launch : {"sh benchmark.sh n1; sh benchmark.sh n2", "sh benchmark.sh n1",
                                   "sh benchmark.sh n1 n7", "echo '# Avg bus bandwidth    : 0'"}) {
    program("srun", launch);
    for (const std::string bound : {"", " --min-busbw 200"}) {
      const base::ProcessResult result = run(search + bound);
      CHECK(result.status == 2);
      CHECK_CONTAINS(result.err, "the test did not span its nodes");
      CHECK_CONTAINS(result.err, "--mpi=pmix");
    }
  }
  program("srun", "sh benchmark.sh n1 n2");
  CHECK_CONTAINS(output(search), "did not reproduce");
}

TEST_CASE_FIXTURE(StandInCluster, "a test that bypasses the scheduler starts only where no other work runs") {
  const std::string search = "gpuforensics isolate --nodes n1,n2 --ledger ledger --preset mpirun";
  folder.write("t.yaml", "nccl_tests: {min_bus_gbps: 1, run: 'mpirun --host {nodes} all_reduce_perf'}");
  folder.write("jobs", "81\n");
  CHECK_CONTAINS(run("SQUEUE_USERS=ops " + search).err, "other work is running on n[1-2]: job 81");
  CHECK_CONTAINS(run("gpuforensics certify --nodes n1,n2 --thresholds t.yaml").out, "other work is running");
  program("ssh", "case $* in *n2*) echo 4121; esac");
  CHECK_CONTAINS(run("SLURM_JOB_ID=81 " + search).err, "other work is running on the GPUs of n2");
  CHECK(run("test -e srun.calls").status == 1);
  CHECK_CONTAINS(output(search + " --allow-busy"), "did not reproduce");
  CHECK_CONTAINS(output("rm ledger bin/ssh; SLURM_JOB_ID=81 " + search), "did not reproduce");
}

TEST_CASE_FIXTURE(StandInCluster, "children under timeout or setsid end with a timeout or an interruption") {
  folder.write("child.sh", "echo $$ >>pids; exec sleep 60");
  folder.write("test.sh",
               R"sh(timeout 60 sh child.sh & setsid sh child.sh & (setsid sh child.sh >/dev/null 2>&1 &)
    until [ "$(wc -l <pids)" = 3 ]; do sleep 0.05; done
    [ -z "$SIGNAL" ] || kill -"$SIGNAL" "$1"
    wait)sh");
  folder.write("t.yaml", "timeout: 3s\ndcgm_diag: {run: sh test.sh $PPID}");
  for (const std::string command :
       {"isolate --ledger ledger --run 'sh test.sh $PPID {nodes}' --timeout 3s --max-runs 1",
        "certify --thresholds t.yaml"}) {
    for (const std::string signal : {"", "INT"}) {
      INFO(command, " ", signal);
      run("rm -f ledger; : >pids; SIGNAL=" + signal + " gpuforensics " + command + " --nodes n1,n2");
      CHECK(output(R"sh(wc -l <pids
        for pid in $(cat pids); do if grep -qs '(sleep) [^Z]' /proc/$pid/stat; then echo alive; kill $pid; fi; done)sh") ==
            "3\n");
    }
  }
}

TEST_CASE_FIXTURE(StandInCluster, "a ledger's runs are reused only for the same test under the same limits") {
  const std::string search = "gpuforensics isolate --nodes n1,n2 --ledger ledger ";
  const std::vector<std::pair<std::string, std::string>> rows{
      {"--run 'true {nodes}' --timeout 1m", "--run 'true {nodes}' --timeout 2m"},
      {"--preset kubernetes --image a --gpus-per-node 1", "--preset kubernetes --image a"},
      {"--preset kubernetes --image a --launcher-args '-n a'", "--preset kubernetes --image a"},
      {"--outcome pass", "--run 'false {nodes}'"}};
  for (const auto& row : rows) {
    output("rm -f ledger; " + search + row.first);
    CHECK_CONTAINS(run(search + row.second).err, "its runs were");
  }
}

}  // namespace
}  // namespace gpuforensics::test
