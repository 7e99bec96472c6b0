#include "fleet/isolate/ledger.hpp"

#include "base/system/file.hpp"
#include "base/system/resources.hpp"
#include "fleet/isolate/isolate.hpp"
#include "fleet/isolate/launch.hpp"
#include "fleet/launch_failure.hpp"
#include "support/support.hpp"

namespace gpuforensics::fleet {
namespace {

std::string first_ledger() {
  return base::read_file(test::source_path("tests/fixtures/fleet/ledger-v1.jsonl"));
}

TEST_CASE("a version 1 ledger resumes, however it was saved or cut short") {
  const std::string text = first_ledger();
  for (const std::string& saved :
       {text, "\xef\xbb\xbf" + base::replace_all(text, "\n", "\r\n"), text.substr(0, text.size() - 1),
        text + R"({"schema":"gpuforensics.led)"}) {
    const test::TempDir folder;
    const std::string path = folder.write("ledger", saved);
    const Isolation paused = isolate({.ledger = path});
    REQUIRE(paused.result.next);
    CHECK(paused.result.next->nodes == HostGroup{"gpu03", "gpu04"});
    CHECK(paused.runs.at(1).measured == 182.76);
    isolate({.ledger = path, .failed_by_hand = true});
    CHECK(Ledger(path).runs().size() == 3);
  }
}

TEST_CASE("a ledger that cannot be used is refused and left as it was") {
  const std::string text = first_ledger();
  const std::vector<std::pair<std::string, std::string>> rows{
      {base::replace_all(text, "ledger/1", "ledger/2"), "Upgrade gpuforensics"},
      {"my notes", "is not an isolation ledger"},
      {text + "oops\n", ":4: this line is damaged"},
      {base::replace_all(text, "gpu0", "node"), "records a search of node[1-4]"},
      {text, "another test: ./probe {nodes}"}};
  for (const auto& row : rows) {
    const test::TempDir folder;
    const IsolateRequest request{.spec = {{"gpu01", "gpu02", "gpu03", "gpu04"}},
                                 .ledger = folder.write("ledger", row.first),
                                 .test = {"true {nodes}"}};
    CHECK_CONTAINS(test::error_from([&] { isolate(request); }), row.second);
    CHECK(base::read_file(request.ledger) == row.first);
  }
}

TEST_CASE("one search at a time has a ledger") {
  const test::TempDir folder;
  const Ledger held(folder.path("ledger"));
  CHECK_CONTAINS(test::error_from([&] { Ledger(folder.path("ledger")); }), "another search");
}

TEST_CASE("placeholders become single words, and other braces stay") {
  CHECK(fill_command("x {a} ${a} {b} '{print}' {a", {{"a", "1; 2"}}) == "x '1; 2' ${a} {b} '{print}' {a");
}

TEST_CASE("a job's launch command is aimed at the nodes under test") {
  const std::string endpoint = R"x(--rdzv_backend=c10d --rdzv_endpoint="$(echo {nodes} | cut -d, -f1)")x";
  const std::vector<std::pair<std::string, std::string>> rows{
      {"srun -N4 -n 32 -l -w 'gpu[1-4]' -p train python a.py -n 3 --name 'a  b'",
       "srun --nodes={count} --nodelist={nodes} --ntasks-per-node=8 -l -p train python a.py -n 3 --name 'a  "
       "b'"},
      {"sbatch --nodes=4 job.sh", "sbatch --wait --no-requeue --nodes={count} --nodelist={nodes} job.sh"},
      {"A=1 torchrun --nnodes 4 --nproc_per_node=8 --node_rank=$R --master_addr h a.py --nnodes 2",
       "srun --nodes={count} --nodelist={nodes} --ntasks-per-node=1 env A=1 torchrun --nnodes={count} " +
           endpoint + " --nproc_per_node=8 a.py --nnodes 2"},
      {"mpirun --mca btl self -np 32 --hostfile h ./a",
       R"x(mpirun -np $(({count} * 8)) --host "$(echo {nodes} | sed 's/,/:8,/g'):8" --mca btl self ./a)x"},
      {"launch --on {nodes}", "launch --on {nodes}"}};
  for (const auto& row : rows) CHECK(aim_launch(row.first, 8, "recipe") == row.second);
  CHECK_CONTAINS(test::error_from([] { aim_launch("python a.py", 8, "recipe"); }), "Write {nodes}");
}

TEST_CASE("a version 1 ledger goes on under a timeout that would not have changed its runs") {
  const test::TempDir folder;
  IsolateRequest request{.ledger = folder.write("ledger", first_ledger()),
                         .test = {.command = "./probe {nodes}", .timeout = std::chrono::minutes(1)},
                         .max_runs = 2};
  CHECK_CONTAINS(test::error_from([&] { isolate(request); }), "another --timeout");
  request.test.timeout = std::chrono::minutes(2);
  CHECK(isolate(request).runs.size() == 2);
}

TEST_CASE("each launcher's refusal is recognised, but not where it is quoted or the command succeeded") {
  const base::Yaml known = base::resource_yaml("matrices/presets/launch-failures.yaml");
  for (const char* list : {"refused", "waiting"}) {
    for (const base::Yaml& entry : known.at(list).items()) {
      const std::string line = entry.at("example").text();
      CHECK_CONTAINS(launch_failure({.status = 1, .timed_out = true, .err = line + "\n"}), line);
      CHECK(launch_failure({.status = 1, .timed_out = true, .err = "sample " + line + "\n"}).empty());
      CHECK(launch_failure({.err = line + "\n"}).empty());
    }
  }
  CHECK(launch_failure({.status = 1, .err = "srun: error: n3: task 2: Exited with exit code 1\n"}).empty());
}

}  // namespace
}  // namespace gpuforensics::fleet
