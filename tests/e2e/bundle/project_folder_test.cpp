#include "base/json.hpp"
#include "e2e/bundle/logs.hpp"
#include "support/verdicts.hpp"

namespace gpuforensics::test {
namespace {

void write_project(const TempDir& dir) {
  dir.write("project/train.py", "import torch\n\ndef run():\n    raise RuntimeError('CUDA out of memory')\n");
  dir.write("project/README.md", "# Trainer\n\nIf `dmesg` shows\n```\n" + lost_gpu_log + "```\ntell us.\n");
  dir.write("project/submit.sh", "#!/bin/bash\nexport NCCL_IB_TIMEOUT=22\nsrun python train.py\n");
  dir.write("project/scratch", "it was slow on Tuesday\n");
  std::string samples;
  std::string log;
  while (samples.size() < 2'000'000)
    samples += "{\"prompt\": \"What is an Xid?\", \"answer\": \"An error\"}\n";
  while (log.size() < 2'000'000) log += "reading the next shard\n";
  dir.write("project/datasets/train.jsonl", samples);
  dir.write(
      "project/datasets/tokenize.txt",
      log +
          "Traceback (most recent call last):\n  File \"a.py\", line 1, in f\n    g()\nKeyError: 'label'\n");
  run_in(dir, "gzip -k project/datasets/train.jsonl");
}

}  // namespace

TEST_CASE("collect seals a project's evidence, and counts what it left out") {
  const TempDir dir;
  write_project(dir);
  const std::string out = run_in(dir, "gpuforensics collect project -o out");
  CHECK_CONTAINS(out, "4 files with no evidence: source code (1), document (1), data (2).");
  CHECK(run_in(dir, "cd out/data/files; find . -type f | sort | xargs") ==
        "./datasets/tokenize.txt ./scratch ./submit.sh\n");

  const base::Json of_folder =
      with_input_unnamed(run_json({"attribute", dir.path("project")}), dir.path("project"));
  const base::Json of_bundle = with_input_unnamed(run_json({"attribute", dir.path("out")}), dir.path("out"));
  CHECK(of_bundle["sub_domain"] == "exception");
  CHECK(of_bundle["coverage"] == of_folder["coverage"]);
  CHECK(of_bundle["gaps"] == of_folder["gaps"]);
  CHECK_LACKS(of_bundle["gaps"].dump(), "train.");
}

TEST_CASE("collect seals any file that is named, which still testifies to nothing") {
  const TempDir dir;
  write_project(dir);
  run_in(dir, "cd project; gpuforensics collect README.md train.py datasets/* -o ../out");
  CHECK(run_in(dir, "find out/data -type f | wc -l") == "5\n");
  CHECK(run_json({"attribute", dir.path("out")})["sub_domain"] == "exception");
}

TEST_CASE("--explain and the coverage say what each file was taken for") {
  const TempDir dir;
  write_project(dir);
  const std::string out = run_in(dir, "gpuforensics attribute project --explain");
  CHECK_CONTAINS(out,
                 "source code: its name and its lines are those of source code. It testifies to nothing.\n"
                 "        train.py\n");
  CHECK_CONTAINS(
      run_json({"attribute", dir.path("project")})["coverage"].dump(),
      R"("taken_for":[{"text_type":"launch_script","reason":"it starts with #! and a shell's name",)"
      R"("files":1,"names":["submit.sh"]}])");
}

TEST_CASE("none of our own outputs is evidence") {
  const TempDir dir;
  run_in(dir, "mkdir own; cd own; in=" + base::shell_quote(source_path("examples/gpu-off-bus")) + R"(
    gpuforensics attribute $in --explain --junit a.xml >b.log; gpuforensics attribute $in --json >c.txt
    gpuforensics report $in -o d.html; gpuforensics report $in -o e.md
    gpuforensics timeline $in >f.txt; gpuforensics timeline $in --csv >g; gpuforensics timeline $in --json >h
    gpuforensics timeline $in --first >i.txt; gpuforensics timeline $in --first --csv >j
    gpuforensics collect $in -o ../sealed >k.txt; gpuforensics triage $in >l.txt || test $? = 1)");
  dir.write("own/kern.log", "[    1.000000] eth0: renamed\n");
  const base::Json verdict = run_json({"attribute", dir.path("own")});
  CHECK(verdict["domain"] == "none");
  REQUIRE(verdict["coverage"].size() == 2);
  CHECK(verdict["coverage"][1]["type"] == "own_report");
  CHECK(verdict["coverage"][1]["files"] == 12);
}

}  // namespace gpuforensics::test
