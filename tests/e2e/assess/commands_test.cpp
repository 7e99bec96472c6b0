#include <array>
#include <string>
#include <utility>
#include <vector>

#include "../live/cluster.hpp"
#include "base/json.hpp"
#include "support/support.hpp"

namespace gpuforensics::test {
namespace {

std::string example(const std::string& name) { return source_path("examples/" + name); }

/// The status of the question `id` in a matrix or a triage document.
std::string status_of(const base::Json& document, const std::string& id) {
  for (const base::Json& question : base::json_items(document, "questions")) {
    if (base::json_text(question, "id") == id) return base::json_text(question, "status");
  }
  return "no such question";
}

base::Json need_in(const base::Json& matrix, const std::string& id) {
  for (const base::Json& question : base::json_items(matrix, "questions")) {
    for (const base::Json& need : base::json_items(question, "needs")) {
      if (base::json_text(need, "id") == id) return need;
    }
  }
  return {};
}

/// A node whose one adapter runs at `rate`.
void add_adapter(const StandInCluster& cluster, const std::string& node, const std::string& rate) {
  const std::string port = "nodes/" + node + "/root/sys/class/infiniband/mlx5_0/ports/1/";
  cluster.write(port + "state", "4: ACTIVE\n");
  cluster.write(port + "rate", rate + " Gb/sec (4X NDR)\n");
}

}  // namespace

TEST_CASE("each example fails the right question of the checklist, and gets its decision") {
  const std::vector<std::array<std::string, 3>> cases{
      {"ecc-pending-remap", "hardware", "stop_reproducing"},
      {"flapping-link", "fabric", "escalate_now"},
      {"half-finished-upgrade", "software", "collect_once_more"}};
  for (const auto& row : cases) {
    INFO(row[0]);
    CHECK(status_of(run_json({"triage", example(row[0])}), row[1]) == "fail");
    CHECK(base::json_text(run_json({"matrix", example(row[0])}), "decision") == row[2]);
  }
  CHECK_CONTAINS(unwrapped(run_cli({"triage", example("hot-gpu")}).out), "on node-04 is slowed by heat");
}

TEST_CASE("following the printed remedies closes their gaps") {
  const StandInCluster cluster;
  for (const char* node : {"node-01", "node-02", "node-03", "node-04"}) add_adapter(cluster, node, "400");
  cluster.program("bin/ibqueryerrors", "echo '## Summary: 9 nodes checked, 0 bad nodes found'");
  // The operator's editor, which lists a second attempt.
  const std::string edit = " && sed -i 's/^recurs:/  - {outcome: failed}\\n&/' recipe.yaml\n";
  std::string input = example("launch-failure");
  for (const auto& [id, output] : {std::pair("gpus", "more.tar.zst"),
                                   {"switches", "with-switches.tar.zst"},
                                   {"outcomes", "with-recipe.tar.zst"}}) {
    const base::Json before = need_in(run_json({"matrix", input}), id);
    CHECK(base::json_text(before, "status") != "pass");
    std::string command =
        base::replace_all(base::json_text(before, "command"), "> recipe.yaml\n", "> recipe.yaml" + edit);
    // Left to itself, collect would put the date into the bundle's name.
    if (!base::contains(command, " -o ")) command += std::string(" -o ") + output;
    const base::ProcessResult followed = cluster.run(command);
    REQUIRE_MESSAGE(followed.status == 0, followed.err);
    input = cluster.path(output);
  }
  const base::Json after = run_json({"matrix", input});
  for (const char* id : {"gpus", "nics", "clocks", "versions", "switches", "outcomes"}) {
    INFO(std::string(id));
    CHECK(base::json_text(need_in(after, id), "status") == "pass");
  }
  CHECK(run_cli({"matrix", input, "--strict"}).status == 1);
}

TEST_CASE("the example's check stops a job on a node that has drifted") {
  const StandInCluster cluster;
  add_adapter(cluster, "sound", "400");
  add_adapter(cluster, "slow", "200");
  cluster.program("bin/srun", "while [ \"${1#-}\" != \"$1\" ]; do shift; done; exec \"$@\"");
  cluster.program("bin/python", "echo training");
  const auto submit = [&](const std::string& node) {
    return cluster.run("cp " + base::shell_quote(example("drift-check")) +
                       "/* . && GPUFORENSICS_SYSROOT=$PWD/nodes/" + node + "/root bash job.sbatch");
  };
  CHECK_CONTAINS(submit("sound").out, "training");
  const base::ProcessResult stopped = submit("slow");
  CHECK(stopped.status == 1);
  CHECK_CONTAINS(stopped.out, "mlx5_0 rate is 200");
  CHECK_LACKS(stopped.out, "training");
}

TEST_CASE("triage without an input probes this node") {
  const StandInCluster cluster;
  const base::ProcessResult result = cluster.run("GPUFORENSICS_SYSROOT=$PWD/root gpuforensics triage");
  CHECK(result.status == 0);
  CHECK_CONTAINS(unwrapped(result.out), "pass GPU count 2 a node (NVIDIA H100 80GB HBM3)");
}

TEST_CASE("triage and diff without an input probe the nodes that are named") {
  const StandInCluster cluster;
  add_adapter(cluster, "slow", "200");
  cluster.program("nodes/gone/login", "echo 'ssh: connect to host gone: Connection refused' >&2; exit 255");
  const std::string diff =
      "printf 'schema: gpuforensics.lock/1\\ntopology: {mlx5_0 rate: 400}' >lock\n"
      "gpuforensics diff lock --fail-on-drift --nodes ";
  const base::ProcessResult drifted = cluster.run(diff + "slow");
  CHECK(drifted.status == 1);
  CHECK_CONTAINS(drifted.out, "mlx5_0 rate is 200 on slow");
  CHECK_CONTAINS(cluster.run("gpuforensics triage --json --nodes slow").out, "hosts/slow/");
  for (const std::string& command : {diff + "gone", std::string("gpuforensics triage --nodes gone")}) {
    const base::ProcessResult result = cluster.run(command);
    CHECK(result.status == 2);
    CHECK_CONTAINS(result.err, "gone could not be reached");
  }
}

TEST_CASE("diff writes a lock once, and shows what only the bad run printed") {
  const TempDir folder;
  const std::string lock = folder.path("stack.lock");
  CHECK(run_cli({"diff", example("hot-gpu"), "--write-lock", lock}).status == 0);
  CHECK_CONTAINS(run_cli({"diff", example("hot-gpu"), "--write-lock", lock}).err, "--force");
  CHECK(run_cli({"diff", lock, example("hot-gpu"), "--fail-on-drift"}).status == 0);

  const std::string start = "gpu01:41:42 [0] NCCL INFO NCCL version 2.22.3+cuda12.4\n";
  const std::string good = folder.write("good/job.log", start + "Mon 10:00 loaded 5 shards\n");
  const std::string bad = folder.write(
      "bad/job.log",
      start + "Tue 11:30 loaded 7 shards\nfalling back to slow kernel, token=Zx81kQ0pLm27VbnR55Ts\n");
  const base::ProcessResult result = run_cli({"diff", good, bad, "--fail-on-drift"});
  CHECK(result.status == 0);
  CHECK_CONTAINS(result.out, "falling back to slow kernel, token=${TOKEN}");
  CHECK_LACKS(result.out, "shards");
}

}  // namespace gpuforensics::test
