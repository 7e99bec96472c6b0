#include "testbed.hpp"

namespace gpuforensics::test {
namespace {

std::string submit(const std::string& arguments) {
  install_gpu_stand_ins();
  in_testbed(R"sh(install "$SOURCE/tests/services/rank.sh" "$SOURCE/examples/hooks/train.sbatch" .
                  install -d -o trainer $TESTBED/trainer/.config/gpuforensics
                  echo 'sample_interval: 200ms' >$TESTBED/trainer/.config/gpuforensics/config.yaml)sh");
  return in_testbed("as-trainer sbatch --parsable " + arguments);
}

void await_state(const std::string& job, const std::string& state) {
  in_testbed("testbed await 180 sh -c 'sacct -nX -j " + job + " | grep " + state + " && ! squeue -h -j " +
             job + " | grep .'");
}

/// The first bundle that a hook wrote, as the JSON of its verdict.
base::Json verdict_of_hook(const std::string& glob) {
  return base::parse_json(
      in_testbed("set -- " + glob + "; gpuforensics verify $1 >&2; gpuforensics attribute --json $1"), glob);
}

TEST_CASE("a failed task" * doctest::test_suite("slurm")) {
  const std::string job = submit(
      "--nodelist='gpu-a[01-02]' --nodes=2 --job-name='it'\\''s $(id)' --output=%x-%j.out train.sbatch "
      "./rank.sh fail");
  await_state(job, "FAILED");
  const LiveRun run = collect_live("--job " + job);

  CHECK(base::json_at(run.report, "live.reached") == base::Json{"gpu-a01", "gpu-a02"});
  CHECK_CONTAINS(run.bundle.file("files/it's $(id)-" + job + ".out"), "ValueError");
  CHECK_CONTAINS(run.bundle.file("workload/sacct.txt"), "|FAILED|");
  CHECK(run.bundle.file("workload/batch-script.sh").starts_with("#!/bin/bash\n#SBATCH"));
  CHECK(run.bundle.names_with("/nccl.gpu-a0").size() == 2);
  CHECK(run.bundle.names_with("hosts/gpu-a01/files").empty());
  CHECK(run.at("verdict.sub_domain") == "exception");
  CHECK(run.at("verdict.root_cause.host") == "gpu-a02");
  CHECK(run.at("verdict.root_cause.rank") == "1");
  CHECK(base::json_text(verdict_of_hook("gpuforensics-logs/" + job + "/attempt0-failed-RAW.tar.zst"),
                        "sub_domain") == "exception");
  // Collecting asked for no allocation.
  CHECK(in_testbed("sacct -anX -o JobID | tail -n 1") == job);

  // It is the only failure so far, so it needs no name. Nor does it need accounting while the controller has
  // it.
  const std::string bare = in_testbed("as-trainer gpuforensics collect 2>&1");
  CHECK_CONTAINS(bare, "Collecting Slurm job " + job + " (it's $(id), FAILED");
  CHECK_CONTAINS(bare, "ValueError");
  in_testbed("sed '/^Accounting/d' /etc/slurm/slurm.conf >unaccounted.conf");
  const std::string unaccounted = "as-trainer env SLURM_CONF=$PWD/unaccounted.conf";
  const LiveRun recent = collect_live("--via none", unaccounted);
  CHECK(recent.at("verdict.root_cause.host") == "gpu-a02");
  CHECK_CONTAINS(recent.bundle.field("workload/sacct.txt", "reason"), "accounting storage is disabled");
  CHECK(collect_live("--via none --job 'it'\\''s $(id)'").at("live.job") == job);
  CHECK(base::json_at(collect_live("--via auto --probes clock ./it*-" + job + ".out").report,
                      "live.reached") == base::Json{"gpu-a01", "gpu-a02"});
  CHECK_CONTAINS(in_testbed("gpuforensics collect 2>&1 || true"), "but 1 job of other users did");

  // The controller forgets a job after five minutes, and then only accounting is left.
  in_testbed("mkdir forgetful; printf '#!/bin/sh\\nexit 1\\n' | install /dev/stdin forgetful/scontrol");
  const LiveRun later = collect_live("--via none --job " + job, "PATH=$PWD/forgetful:$PATH as-trainer");
  CHECK(later.bundle.has("files/it's $(id)-" + job + ".out"));
  CHECK(later.bundle.names_with("/nccl.gpu-a0").size() == 2);

  // srun cannot reach a drained node.
  in_testbed("scontrol update nodename=gpu-a02 state=drain reason=suspect");
  const LiveRun drained =
      collect_live("--via srun --allocate --connect-timeout 8s --probes clock --job " + job);
  CHECK(base::json_at(drained.report, "live.reached") == base::Json{"gpu-a01", "gpu-a02"});
  in_testbed("scontrol update nodename=gpu-a02 state=resume");
  // Accounting hears of a job a moment after the controller does.
  const std::string allocated = "sacct -anXP --name=gpuforensics -o NodeList | grep gpu";
  CHECK(in_testbed("testbed await 60 sh -c '" + allocated + "'; " + allocated) == "gpu-a01");
}

TEST_CASE("a hung job is sampled through srun, and collects itself when cancelled" *
          doctest::test_suite("slurm")) {
  in_testbed(
      R"sh(printf '#!/bin/sh\necho "Thread 1 (idle): \\"MainThread\\""; echo "    wait (work.py:3)"\n' | install /dev/stdin $TESTBED/bin/py-spy)sh");
  // Only the running processes say where the dumps go, and which NCCL they use.
  in_testbed(
      R"sh({ cat "$(ldconfig -p | awk '/libz.so.1 / { print $NF; exit }')"; echo 'NCCL version 2.21.5+cuda12.4'; } >libnccl.so.2
    echo 'export HF_TOKEN=hunter2 LD_PRELOAD=$PWD/libnccl.so.2 TORCH_FR_DUMP_TEMP_FILE=$TESTBED/local/dump_' >paths
    echo 'export TORCH_NCCL_DEBUG_INFO_PIPE_FILE=$TESTBED/local/pipe_' >>paths)sh");
  const std::string job = submit(
      "--nodelist='gpu-a[01-02]' --nodes=2 train.sbatch sh -c "
      "'. ./paths; exec ./rank.sh hang'");
  in_testbed("testbed await 60 ls ready-0 ready-1; testbed freeze gpu-a01; testbed freeze gpu-a02");
  const LiveRun run = collect_live("--trigger-dump --job " + job);
  in_testbed("testbed thaw gpu-a01; testbed thaw gpu-a02");

  CHECK(run.at("live.safe_to_cancel") == "true");
  CHECK_CONTAINS(run.bundle.file("hosts/gpu-a02/job-environment.txt"), "\nRANK=1\n");
  CHECK(base::lines(run.bundle.file("hosts/gpu-a02/stacks.txt")).size() == 8);
  CHECK(run.bundle.file("hosts/gpu-a02/files/run/testbed/local/dump_1") == "a dump of rank 1\n");
  CHECK(run.bundle.status("hosts/gpu-a01/nvidia-smi.xml") == "stored");
  CHECK_CONTAINS(run.bundle.file("hosts/gpu-a02/job-libraries.txt"), "\nnccl: 2.21.5\n");
  CHECK_LACKS(run.bundle.everything(), "hunter2");
  CHECK(in_testbed("squeue -h -o %T -j " + job) == "RUNNING");

  // gpu-a03 has no rank, which is how the job's own nodes look to a user who may not see its processes.
  in_testbed(
      R"sh(echo '{"schema": "gpuforensics.workload/1", "attempts": [{"state": "running", "start": 1772590000, "nodes": "gpu-a03"}]}' >unseen
                  echo 'workload_command: [cat]' >site.yaml)sh");
  const LiveRun unseen = collect_live("--config site.yaml --job unseen --probes job_environment");
  CHECK(unseen.bundle.status("hosts/gpu-a03/job-environment.txt") == "unreadable");
  CHECK(unseen.at("live.safe_to_cancel") == "false");

  const std::string hook_bundles = "gpuforensics-logs/" + job + "/attempt0-";
  in_testbed("scancel --batch --signal=USR1 " + job + "; testbed await 90 ls " + hook_bundles +
             "near-limit-RAW.tar.zst");
  CHECK_CONTAINS(in_testbed("tar -tf " + hook_bundles + "near-limit-RAW.tar.zst"), "gpu-a02/stacks.txt");
  in_testbed("scancel " + job);
  await_state(job, "CANCELLED");
  // Slurm signals the script and its step together, so either path of the script may be the one that
  // collects.
  in_testbed("gpuforensics verify " + hook_bundles + "[ft]*-RAW.tar.zst");
}

TEST_CASE("a task of an array" * doctest::test_suite("slurm")) {
  const std::string job = submit("--array=1-2 --wrap 'echo task $SLURM_ARRAY_TASK_ID'");
  for (const char* task : {"_1", "_2"}) await_state(job + task, "COMPLETED");
  const LiveRun run = collect_live("--via none --job " + job + "_1");
  CHECK(run.bundle.names_with(".out") == std::vector<std::string>{"slurm-" + job + "_1.out"});
  CHECK_CONTAINS(in_testbed("as-trainer gpuforensics collect --job " + job + " 2>&1 || true"),
                 "is an array of 2 tasks");
}

TEST_CASE("a heterogeneous job" * doctest::test_suite("slurm")) {
  const std::string job = submit("--nodelist=gpu-a01 : --nodelist=gpu-a02 --wrap 'echo from the script'");
  await_state(job, "COMPLETED");
  const LiveRun run = collect_live("--via none --job " + job + "+1");
  CHECK(base::json_at(run.report, "live.hosts") == base::Json{"gpu-a01", "gpu-a02"});
  CHECK(run.bundle.file("files/slurm-" + job + ".out") == "from the script\n");
}

TEST_CASE("a node failure with a requeue" * doctest::test_suite("slurm")) {
  in_testbed(R"sh(mkdir spool
    printf '#!/bin/sh\nPATH=%s GPUFORENSICS_BUNDLES=%s exec %s\n' "$PATH" "$PWD/spool" "$SOURCE/examples/hooks/epilog-slurmctld" |
      install /dev/stdin $TESTBED/bin/epilog
    scontrol update nodename=gpu-a04 state=drain reason=spare)sh");
  const std::string job =
      submit("--nodes=2 --exclude=gpu-a01 --requeue --wrap 'srun ./rank.sh outlive-a-node'");
  in_testbed(
      "testbed await 60 ls running-on-gpu-a02 running-on-gpu-a03; scontrol update nodename=gpu-a04 "
      "state=resume; testbed crash gpu-a03");
  await_state(job, "COMPLETED");

  const LiveRun run = collect_live("--job " + job);
  CHECK(base::json_at(run.report, "live.hosts") == base::Json{"gpu-a02", "gpu-a03", "gpu-a04"});
  CHECK(run.bundle.status("hosts/gpu-a03") == "unreachable");
  CHECK_CONTAINS(run.bundle.file("workload/node-events.txt"), "gpu-a03|");
  CHECK_LACKS(run.bundle.file("files/slurm-" + job + ".out"), "attempt 0");
  CHECK(run.bundle.field("workload/earlier-output", "reason") ==
        "a requeue overwrote the output of attempt 1");
  CHECK(run.at("verdict.terminal_state") == "node_fail");
  CHECK(run.at("verdict.final_state") == "completed");
  CHECK(run.at("verdict.sub_domain") == "node_lost");
  CHECK(run.at("verdict.root_cause.host") == "gpu-a03");
  CHECK(base::json_at(collect_live("--attempt 2 --via none --job " + job).report, "live.hosts") ==
        base::Json{"gpu-a02", "gpu-a04"});

  // The epilog ran before the requeue, so it has what was overwritten.
  CHECK(in_testbed("ls spool/*.tar.zst | wc -l") == "1");
  CHECK_CONTAINS(in_testbed("zstd -dc spool/*.tar.zst | grep -a 'started on'"),
                 "attempt 0 started on gpu-a03");

  const std::string all = "as-trainer gpuforensics collect --all-failed --since 1d --via none -o failed";
  CHECK_CONTAINS(in_testbed(all), "failed/gpuforensics-" + job + "-RAW.tar.zst");
  CHECK(in_testbed("ls failed | wc -l") == in_testbed("sacct -aDnX -o State | grep -c FAIL"));
  CHECK_CONTAINS(in_testbed(all), "It was collected before");
}

}  // namespace
}  // namespace gpuforensics::test
