#include <fmt/core.h>

#include "cluster.hpp"

namespace gpuforensics::test {
namespace {

void use_site_scheduler(const StandInCluster& cluster, const std::string& attempts) {
  cluster.write("config.yaml", "sample_interval: 10ms\nworkload_command: [describe-job, --json]\n");
  cluster.program("bin/describe-job", fmt::format(R"(now=$(date +%s); cat <<END
{{"schema": "gpuforensics.workload/1", "scheduler": "pbs", "id": "$2", "work_dir": "$CLUSTER/run",
 "output": ["job.out", "job.err"], "files": ["nccl.%h.*.log"], "attempts": [{}]}}
END)",
                                                  attempts));
}

TEST_CASE("a site's command gives the nodes, the attempts and the files") {
  const StandInCluster cluster;
  use_site_scheduler(cluster, R"json(
    {"state": "node_fail", "start": $((now - 900)), "end": $((now - 600)), "nodes": "n[1-2]"},
    {"state": "failed", "start": $((now - 500)), "end": $now, "nodes": ["n2", "n3"]})json");
  for (const char* name : {"job.out", "nccl.n1.7.log", "nccl.n10.7.log", "nccl.n2.stale.log"}) {
    cluster.write(std::string("run/") + name, "n1:7:7 [0] NCCL INFO Init COMPLETE\n");
  }
  cluster.run("touch -d yesterday run/nccl.n2.stale.log");
  cluster.use_network_storage();

  const Collected all = cluster.collect("--job '7.head; x' --probes clock");
  CHECK(all.names_with("clock.txt").size() == 3);
  CHECK_CONTAINS(all.file("workload/workload.json"), "\"7.head; x\"");
  CHECK(all.has("files/job.out"));
  CHECK(all.names_with("job.out").size() == 1);
  CHECK(all.names_with("nccl.n1.").size() == 1);
  CHECK(all.names_with("stale").empty());
  CHECK(all.names_with("nccl.n10.").empty());
  CHECK(all.status(all.names_with("job.err").at(0)) == "unreadable");

  const Collected last = cluster.collect("--job 7 --attempt last --probes clock");
  CHECK(last.names_with("clock.txt") == std::vector<std::string>{"hosts/n2/clock.txt", "hosts/n3/clock.txt"});
  CHECK_CONTAINS(cluster.run("collect --job 7 --attempt 3").err, "job 7 has 2 attempts");
}

TEST_CASE("a running job is sampled twice on every node before anything else") {
  const StandInCluster cluster;
  use_site_scheduler(cluster, R"json({"state": "running", "start": $((now - 900)), "nodes": "n[1-3]"})json");
  cluster.program("bin/ncclras", "echo live >>\"$CLUSTER/order\"; echo 'Job summary'");
  cluster.program("bin/dmesg", "echo lasting >>\"$CLUSTER/order\"; echo '[ 0.0] Linux'");
  cluster.write("nodes/n3/login", "exit 255");
  std::string output;
  const Collected bundle =
      cluster.collect("--job 7 --fanout 1 --probes nccl_ras,utilisation,kernel_log", &output);
  CHECK(base::read_file(cluster.path("order")).starts_with("live\nlive\nlive\nlive\nlasting\n"));
  CHECK(bundle.names_with("nccl-ras-").size() == 4);
  CHECK(base::lines(bundle.file("hosts/n1/utilisation.txt")).size() == 6);
  CHECK_CONTAINS(unwrapped(output),
                 "sampled on every node but n3, so if it is hung it is now safe to cancel");

  cluster.collect("--job 7 --via none", &output);
  CHECK_CONTAINS(unwrapped(output), "Cancelling it now would destroy that evidence");
}

TEST_CASE("busy GPUs long after the last step make a running job a hung one") {
  const StandInCluster cluster;
  use_site_scheduler(cluster, R"json({"state": "running", "start": $((now - 1800)), "nodes": "n[1-2]"})json");
  const auto state_with_last_step = [&](int seconds_ago) {
    cluster.run(fmt::format(R"sh(mkdir -p run; for step in $(seq 20); do
      echo " [$(date -u -d "{} seconds ago $((step * 5 - 100)) seconds" '+%F %T')] iteration $((step + 100))/ 500 | elapsed time per iteration (ms): 5000.0 | lm loss: 2.4E+00 |"
      done >run/job.out)sh",
                            seconds_ago));
    std::string output;
    cluster.collect("--job 7 --tz UTC --probes utilisation,clock --json", &output);
    return base::json_text(base::parse_json(output, "output"), "verdict.terminal_state");
  };
  CHECK(state_with_last_step(600) == "hung");
  CHECK(state_with_last_step(1) == "running");
}

TEST_CASE("a node that has come back is added to the bundle without narrowing the job") {
  const StandInCluster cluster;
  use_site_scheduler(
      cluster, R"json({"state": "failed", "start": $((now - 900)), "end": $now, "nodes": "n[1-3]"})json");
  cluster.write("nodes/n3/login", "exit 255");
  REQUIRE(cluster.run("collect --job 7 --probes kernel_log -o first.tar.zst; rm nodes/n3/login").ok());
  std::string output;
  const Collected bundle =
      cluster.collect("first.tar.zst --nodes n3 --via ssh --probes kernel_log --json", &output);
  CHECK(bundle.names_with("kernel.log").size() == 3);
  CHECK(base::json_int(base::parse_json(output, "output"), "verdict.workload.hosts") == 3);
}

TEST_CASE("a Kubernetes job's pods are entered, and their secrets left out") {
  const StandInCluster cluster;
  cluster.write("pods.json", R"({"kind": "List", "items": [
    {"kind": "Pod", "metadata": {"name": "train-0", "namespace": "lab", "labels": {"job-name": "train"}},
     "spec": {"nodeName": "n1", "containers": [{"name": "proxy"}, {"name": "torch",
       "resources": {"limits": {"nvidia.com/gpu": "2"}},
       "env": [{"name": "HF_TOKEN", "value": "hunter2"}, {"name": "NCCL_DEBUG", "value": "INFO"}]}]},
     "status": {"containerStatuses": [{"name": "proxy", "state": {"running": {}}},
       {"name": "torch", "restartCount": 3, "state": {"running": {"startedAt": "2026-03-04T01:00:00Z"}},
        "lastState": {"terminated": {"exitCode": 1, "startedAt": "2026-03-04T02:00:00Z"}}}]}}]})");
  cluster.program("bin/kubectl", R"(echo "$*" >>"$CLUSTER/calls"
case $* in
  'get jobsets'*) echo "error: the server doesn't have a resource type \"jobsets\"" >&2; exit 1 ;;
  'get jobs.batch/train '*) echo '{"kind": "Job", "metadata": {"name": "train", "uid": "u1"}}' ;;
  'get pods '*) cat "$CLUSTER/pods.json" ;;
  'get --ignore-not-found node/'*) echo 'Error from server (Forbidden): nodes is forbidden' >&2; exit 1 ;;
  logs*) echo "2026-03-04T02:00:01.000000000Z $*" ;;
  exec*) exec ssh n1 sh -s ;;
esac)");
  const Collected bundle = cluster.collect("--k8s lab/train --probes clock");
  CHECK_CONTAINS(bundle.file("workload/pods/train-0/torch.previous.log"),
                 "--timestamps --tail=-1 --previous");
  CHECK(bundle.status("workload/pods/train-0/torch.previous.log") == "stored");
  CHECK_CONTAINS(bundle.field("workload/pods/train-0/torch.log", "reason"), "rotated away");
  CHECK_CONTAINS(bundle.field("workload/pods/train-0/torch.earlier", "reason"), "restarted 3 times");
  CHECK_CONTAINS(bundle.field("workload/nodes.json", "reason"), "Forbidden");
  CHECK_CONTAINS(bundle.file("workload/pods.json"), "INFO");
  CHECK_LACKS(bundle.everything(), "hunter2");
  CHECK(bundle.has("hosts/n1/clock.txt"));
  CHECK_CONTAINS(base::read_file(cluster.path("calls")),
                 "exec -i pod/train-0 --container=torch --namespace=lab -- sh -s");

  cluster.write("calls", "");
  CHECK_CONTAINS(cluster.run("collect --k8s lab/train --dry-run").out,
                 "kubectl logs pod/train-0 --container=torch");
  CHECK_LACKS(base::read_file(cluster.path("calls")), "logs");
  CHECK_CONTAINS(cluster.run("collect --k8s lab/other").err, "the namespace has no job called other");
}

TEST_CASE("the printed settings are a script that a batch job can evaluate") {
  const StandInCluster cluster;
  const auto result =
      cluster.run("export SLURM_JOB_ID=12; eval \"$(collect --print-env)\"; env; ls gpuforensics-logs");
  CHECK_CONTAINS(result.out, "/gpuforensics-logs/12/nccl.%h.%p.log\n");
  CHECK(result.out.ends_with("\n12\n"));
}

}  // namespace
}  // namespace gpuforensics::test
