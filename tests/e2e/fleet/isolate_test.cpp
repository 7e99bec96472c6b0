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

}  // namespace
}  // namespace gpuforensics::test
