#include <fmt/core.h>

#include "cluster.hpp"

// Jobs that no scheduler knows. The ranks are real processes that only print and wait; PyTorch and py-spy are
// stand-ins.
namespace gpuforensics::test {
namespace {

constexpr std::string_view job_functions = R"sh(
sessions=()
trap 'for session in "${sessions[@]}"; do kill -KILL -- -$session; done 2>/dev/null' EXIT
# start NODE RANKS COMMAND: runs COMMAND in a session of its own, waits for its ranks, and shows its processes to
# the node as if they had started ten minutes ago. Sets $launcher.
start() {
  local proc=$CLUSTER/nodes/$1/root/proc
  READY=$(mktemp -d "$CLUSTER/ready.XXXXXX")
  READY=$READY setsid bash -c "$3" </dev/null >/dev/null 2>&1 &
  sessions+=($!)
  disown
  until (($(ls "$READY" | wc -l) >= $2)); do sleep 0.05; done
  launcher=$(cat "$READY"/* | head -n 1)
  mkdir -p "$proc"
  awk '{ printf "%d 0\n", $1 + 600 }' /proc/uptime >"$proc/uptime"
  show_session ${sessions[-1]} "$proc"
}
show_session() {
  for pid in $(grep -alE "\) . [0-9]+ [0-9]+ $1 " /proc/[0-9]*/stat 2>/dev/null | cut -d/ -f3); do
    ln -sfn /proc/$pid "$2/$pid"
  done
}
)sh";

class ClusterWithJobs : public StandInCluster {
 public:
  ClusterWithJobs() {
    // torchrun FIRST_RANK LAST_RANK WORLD_SIZE PORT
    program("bin/torchrun", R"sh(echo "launcher of port $4" >&2
for rank in $(seq $1 $2); do
  RANK=$rank LOCAL_RANK=$((rank - $1)) WORLD_SIZE=$3 MASTER_ADDR=${MASTER:-localhost} MASTER_PORT=$4 train &
done
wait)sh");
    // Rank 0 logs twelve steps, the last of them $AGO seconds ago.
    program("bin/train", R"sh([ -z "$LOGS" ] || exec >"$LOGS/$MASTER_PORT-$RANK.txt" 2>&1
[ $RANK != 0 ] || for step in $(seq 12); do
  echo "$(date -u -d "$((${AGO:-100} + 12 - step)) seconds ago" +%FT%TZ) step $step/500 loss 2.$MASTER_PORT"
done
echo $PPID >"$READY/.$RANK"; mv "$READY/.$RANK" "$READY/$RANK"
exec sleep 120)sh");
    program("bin/py-spy", R"sh(printf 'Process %s: python train.py --key hunter2\nPython v3.12.1\n\n' $4
echo "Thread $4 (idle): \"MainThread\""
if grep -qz "^RANK=${STUCK:-1}$" /proc/$4/environ; then echo '    read_shard (data.py:31)'
else echo '    all_reduce (torch/distributed/distributed_c10d.py:2501)'; fi)sh");
  }

  /// Runs `script`, which starts jobs, and then `collect` with `arguments`.
  Collected collect_beside(const std::string& script, const std::string& arguments = "--local") {
    const base::ProcessResult result =
        run(fmt::format("{}\n{}\ncollect --force -o bundle --probes {} {}", job_functions, script,
                        "ranks,stacks,job_environment,nccl_ras,kernel_log,clock", arguments));
    REQUIRE_MESSAGE(result.status == 0, result.err);
    output = unwrapped(result.out);
    return Collected(path("bundle"));
  }

  std::string output;
};

/// The one file whose name contains `part`.
std::string only_file(const Collected& bundle, std::string_view part) {
  const std::vector<std::string> names = bundle.names_with(part);
  REQUIRE_MESSAGE(names.size() == 1, part, " matches ", base::join(names, " "));
  return bundle.file(names.front());
}

std::string output_gap(const Collected& bundle) {
  return bundle.field(bundle.names_with("/output").at(0), "reason");
}

TEST_CASE("a hung job with no scheduler gets its rank, its log and the command that ends it") {
  ClusterWithJobs cluster;
  const Collected bundle =
      cluster.collect_beside("start local 3 'torchrun 0 2 3 29500 >job.log 2>&1'; echo $launcher >launcher");
  const std::string launcher(base::trim(base::read_file(cluster.path("launcher"))));
  CHECK_CONTAINS(cluster.output, "Job pid" + launcher + " is hung (3 ranks on ");
  CHECK_CONTAINS(cluster.output, "Cause Rank 1 on ");
  CHECK_CONTAINS(cluster.output, "it stayed at read_shard (data.py:31)");
  CHECK(cluster.output.ends_with("it is now safe to cancel. kill " + launcher));
  CHECK(only_file(bundle, "job.log") == base::read_file(cluster.path("job.log")));
  CHECK_LACKS(bundle.everything(), "hunter2");
  CHECK_CONTAINS(unwrapped(cluster.run("gpuforensics attribute bundle").out), "Cause Rank 1 on ");
  CHECK_CONTAINS(unwrapped(cluster.run("gpuforensics redact bundle -o sanitized").out),
                 "Its verdict is the original's.");
}

TEST_CASE("where no scheduler answers, a bare collect takes the job that runs here") {
  ClusterWithJobs cluster;
  cluster.collect_beside("start local 3 'torchrun 0 2 3 29500 >job.log 2>&1'", "");
  CHECK_CONTAINS(cluster.output, "Cause Rank 1 on ");
}

TEST_CASE("the output is followed through tee, a filter and a named pipe") {
  for (const char* command :
       {"torchrun 0 1 2 29500 2>&1 | tee -a job.log", "torchrun 0 1 2 29500 > >(tee job.log) 2>&1",
        "torchrun 0 1 2 29500 2>&1 | cat | grep --line-buffered . >job.log",
        "mkfifo pipe; cat <pipe >job.log & torchrun 0 1 2 29500 >pipe 2>&1"}) {
    CAPTURE(command);
    ClusterWithJobs cluster;
    const Collected bundle = cluster.collect_beside(
        fmt::format("start local 2 '{}'; until grep -q 'step 12' job.log; do sleep 0.05; done", command));
    CHECK_CONTAINS(only_file(bundle, "job.log"), "step 12/500");
    CHECK(bundle.names_with("/output").empty());
  }
}

TEST_CASE("a deleted log is read, and not the file that has taken its name") {
  ClusterWithJobs cluster;
  const Collected bundle = cluster.collect_beside(
      "start local 2 'torchrun 0 1 2 29500 >job.log 2>&1'; rm job.log; echo hunter2 >key; ln -s key job.log");
  CHECK_CONTAINS(only_file(bundle, "job.log"), "step 12/500");
  CHECK_LACKS(bundle.everything(), "hunter2");
}

TEST_CASE("files that the job merely has open are not taken") {
  ClusterWithJobs cluster;
  cluster.write("key", "hunter2\n");
  cluster.write("notes", "hunter2\n");
  const Collected piped = cluster.collect_beside(
      "start local 2 'exec 3>>notes 4<key; torchrun 0 1 2 29500 2>&1 | tee job.log >>notes.copy'");
  CHECK(piped.names_with("/files/").size() == 1);
  CHECK_LACKS(piped.everything(), "hunter2");
  CHECK_LACKS(cluster.collect_beside("start local 2 'torchrun 0 1 2 29500 1<key 2>job.log'").everything(),
              "hunter2");
}

TEST_CASE("each rank's own file and the launcher's are one job's") {
  ClusterWithJobs cluster;
  const Collected bundle = cluster.collect_beside(
      "start local 2 'LOGS=$PWD torchrun 0 1 2 29500 >agent.log 2>&1'; echo 'rank 1 is up' >>29500-1.txt");
  CHECK(only_file(bundle, "agent.log") == "launcher of port 29500\n");
  CHECK(only_file(bundle, "29500-1.txt") == "rank 1 is up\n");
  CHECK_CONTAINS(cluster.output, "Cause Rank 1 on ");
}

TEST_CASE("a pipe or a terminal is a gap, and is left unread") {
  ClusterWithJobs cluster;
  const Collected piped = cluster.collect_beside(
      "mkfifo pipe; exec 9<>pipe; start local 2 'torchrun 0 1 2 29500 >pipe 2>&1 9>&-'",
      "--local && read -r -t 5 line <&9 && echo \"$line\"");
  CHECK(output_gap(piped) == "the job prints to a pipe that leads to no file");
  CHECK(cluster.output.ends_with("launcher of port 29500"));

  const Collected on_terminal = cluster.collect_beside(R"sh(
    mkfifo keys; start local 2 'script -qc "torchrun 0 1 2 29500" /dev/null <>keys'
    sessions+=($(cut -d' ' -f6 /proc/$launcher/stat)); show_session ${sessions[-1]} nodes/local/root/proc)sh");
  CHECK_CONTAINS(output_gap(on_terminal), "the job prints to the terminal /dev/pts/");
  CHECK(on_terminal.names_with("stacks.txt").size() == 1);
}

TEST_CASE("of two jobs on a node the silent one is taken, and the other has its command") {
  ClusterWithJobs cluster;
  const std::string both = R"sh(
    start local 2 'AGO=0 torchrun 0 1 2 29501 >busy.log 2>&1'; busy=$launcher; echo $busy >busy
    start local 2 'torchrun 0 1 2 29502 >quiet.log 2>&1'; touch -d '100 seconds ago' quiet.log)sh";
  const Collected quiet = cluster.collect_beside(both);
  CHECK_CONTAINS(only_file(quiet, "/files/"), "port 29502");
  CHECK_LACKS(quiet.everything(), "29501\n");
  CHECK_CONTAINS(cluster.output, "Cause Rank 1 on ");
  CHECK_CONTAINS(cluster.output, "gpuforensics collect --local --pid " +
                                     std::string(base::trim(base::read_file(cluster.path("busy")))));

  const Collected busy = cluster.collect_beside(both, "--pid $busy");
  CHECK_CONTAINS(only_file(busy, "/files/"), "port 29501");
  CHECK_LACKS(busy.everything(), "29502\n");
  CHECK_LACKS(cluster.output, "is hung (");

  const Collected given = cluster.collect_beside(both, "busy.log --local");
  CHECK_CONTAINS(only_file(given, "job-environment.txt"), "MASTER_PORT=29501");
  CHECK(given.names_with("busy.log").size() == 1);
  CHECK(given.names_with("quiet.log").empty());

  CHECK_CONTAINS(cluster.run("collect --local --pid 1").err, "no rank or launcher of a running job");
}

TEST_CASE("a file that two jobs append to is neither's") {
  ClusterWithJobs cluster;
  const Collected bundle = cluster.collect_beside(
      "for port in 29500 29501; do start local 2 \"torchrun 0 1 2 $port >>nohup.out 2>&1\"; done");
  CHECK(bundle.names_with("nohup.out").empty());
  CHECK_CONTAINS(output_gap(bundle), "another running job also prints to");
}

TEST_CASE("one job is followed across nodes, and is not safe to cancel until all were asked") {
  ClusterWithJobs cluster;
  const std::string job = R"sh(export STUCK=3
    start n1 2 'torchrun 0 1 4 29500 >n1.log 2>&1'; start n2 2 'MASTER=n1 torchrun 2 3 4 29500 >n2.log 2>&1')sh";
  const Collected bundle = cluster.collect_beside(job, "--nodes 'n[1-3]'");
  CHECK_CONTAINS(cluster.output, "Cause Rank 3 on n2 kept ranks 0-2 waiting");
  CHECK_CONTAINS(cluster.output, " ssh n2 kill ");
  CHECK(only_file(bundle, "n2.log") == "launcher of port 29500\n");

  cluster.collect_beside(job, "--nodes n1");
  CHECK_CONTAINS(cluster.output, "2 of its ranks were not found");
  CHECK_LACKS(cluster.output, "safe to cancel");
}

TEST_CASE("a sound job does not hide a fault that its node had before it") {
  ClusterWithJobs cluster;
  const std::string job = "start local 2 'AGO=0 torchrun 0 1 2 29500 >job.log 2>&1'";
  cluster.collect_beside(job);
  CHECK_CONTAINS(cluster.output, "was still running (2 ranks on ");
  cluster.program("bin/dmesg", R"sh(echo "$(date -u -d '1 hour ago' +%FT%TZ) $(uname -n) kernel:" \
    'NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.')sh");
  // That probe would tell of this machine's boot, which may be less than an hour ago.
  cluster.collect_beside(job, "--local --skip-probes clock");
  CHECK_CONTAINS(cluster.output, "hardware / gpu_off_bus");
}

TEST_CASE("a stopped rank is named without py-spy") {
  ClusterWithJobs cluster;
  cluster.collect_beside(R"sh(start local 3 'torchrun 0 2 3 29500 >job.log 2>&1'
    kill -STOP $(grep -lz '^RANK=2$' nodes/local/root/proc/*/environ | cut -d/ -f5))sh",
                         "--local --skip-probes stacks");
  CHECK_CONTAINS(cluster.output, "Cause Rank 2 on ");
  CHECK_CONTAINS(cluster.output, "it was stopped by a signal or a debugger");
}

TEST_CASE("a job that has only just fallen silent is watched until that is a hang") {
  ClusterWithJobs cluster;
  cluster.write("config.yaml", "version: 1\n");
  cluster.collect_beside(
      "start local 2 'AGO=33 torchrun 0 1 2 29500 >job.log 2>&1'; touch -d '33 seconds ago' job.log");
  CHECK_CONTAINS(cluster.output, "Cause Rank 1 on ");
}

TEST_CASE("dumps are found under PyTorch's older and newer names, and only the job's own error files") {
  ClusterWithJobs cluster;
  for (const char* name : {".cache/torch/nccl_trace_rank_0", ".cache/torch/comm_lib_trace_rank_1",
                           "xdg/torch/comm_lib_trace_rank_2", "run/attempt_0/1/error.json"})
    cluster.write(name, "{}\n");
  cluster.write("config.yaml", "sample_interval: 10ms\nprobe_files: [more.yaml]\n");
  cluster.write("more.yaml", "files: [{path: ~/other/error.json, unless: TORCHELASTIC_ERROR_FILE}]\n");
  cluster.write("other/error.json", "{}\n");
  const Collected bundle = cluster.collect_beside(
      "start local 2 'XDG_CACHE_HOME=$PWD/xdg TORCHELASTIC_ERROR_FILE=$PWD/run/attempt_1/0/error.json "
      "torchrun 0 1 2 29500 >job.log 2>&1'");
  CHECK(bundle.names_with("_trace_rank_").size() == 3);
  REQUIRE(bundle.names_with("error.json").size() == 1);
  CHECK_CONTAINS(bundle.names_with("error.json").front(), "run/attempt_0/1/");
}

TEST_CASE("NCCL's RAS port is not asked while another job listens on it") {
  ClusterWithJobs cluster;
  cluster.program("bin/ncclras", "echo 'Job summary'");
  const std::string job = "start local 2 'torchrun 0 1 2 29500 >job.log 2>&1'";
  CHECK(cluster.collect_beside(job).names_with("nccl-ras-").size() == 2);
  // 6D7C is 28028, and 0A is LISTEN.
  cluster.write(
      "nodes/local/root/proc/self/net/tcp",
      "   0: 0100007F:6D7C 00000000:0000 0A 00000000:00000000 00:00000000 00000000  4001  0 777 1\n");
  const Collected shared = cluster.collect_beside(job);
  CHECK_LACKS(shared.everything(), "Job summary");
  CHECK_CONTAINS(shared.field(shared.names_with("nccl-ras").at(0), "reason"),
                 "another job listens on port 28028");
}

}  // namespace
}  // namespace gpuforensics::test
