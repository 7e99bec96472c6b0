#include <fmt/core.h>

#include "base/json.hpp"
#include "e2e/bundle/logs.hpp"
#include "support/verdicts.hpp"

namespace gpuforensics::test {

TEST_CASE("collect says where the bundle is, its id and what it skipped, and verify agrees") {
  const TempDir dir;
  dir.write("logs/kern.log", lost_gpu_log);
  dir.write("logs/model.pt",
            "\x80\x02"
            "ctorch._utils\n_rebuild_tensor_v2\n");
  const std::string snapshot = "find logs -printf '%p %s %m %T@\\n' | sort";
  const std::string before = run_in(dir, snapshot);

  const std::string out = run_in(dir, "gpuforensics collect logs");
  const std::string name(base::trim(run_in(dir, "ls gpuforensics-2*T*Z-RAW.tar.zst")));
  const base::Json verified = run_json({"verify", dir.path(name)});
  CHECK_CONTAINS(out, "Sealed " + name + " (1 file");
  CHECK_CONTAINS(out, base::json_text(verified, "id"));
  CHECK_CONTAINS(out, "model.pt: it is a checkpoint");
  CHECK(verified["schema"] == "gpuforensics.verify/1");
  CHECK(verified["ok"] == true);
  CHECK(verified["kind"] == "raw");
  CHECK(run_in(dir, "stat -c %a " + name) == "400\n");
  CHECK(run_in(dir, "tar -tf " + name + " | cut -d/ -f2- | xargs") ==
        "bagit.txt bundle.json data/files/kern.log artifacts.jsonl bag-info.txt manifest-sha256.txt "
        "tagmanifest-sha256.txt\n");
  CHECK(run_in(dir, "tar -xOf " + name + " --wildcards '*/tagmanifest*' | sha256sum").substr(0, 64) ==
        base::json_text(verified, "id"));

  // From within the input, the default name goes beside it.
  CHECK(run_in(dir, "(cd logs; gpuforensics collect . >/dev/null); ls *RAW.tar.zst | wc -l") == "2\n");
  CHECK(run_in(dir, snapshot) == before);
}

TEST_CASE("collect takes standard input and pipes, and a bundle can be piped to verify") {
  const TempDir dir;
  dir.write("kern.log", lost_gpu_log);
  CHECK(run_in(dir, R"(gzip <kern.log | gpuforensics collect - <(echo other) -o out.tar.gz >/dev/null
    cat out.tar.gz | gpuforensics verify - >/dev/null
    tar -xf out.tar.gz; gzip -dc out/data/files/stdin; cat out/data/files/pipe)") ==
        lost_gpu_log + "other\n");
}

TEST_CASE("collect --json describes the bundle, and more evidence names its parent") {
  const TempDir dir;
  dir.write("logs/slurm-8811.out", "another job\n");
  dir.write("logs/slurm-8812.out", lost_gpu_log);
  const base::ProcessResult unpicked = run_cli({"collect", dir.path("logs"), "-o", dir.path("old")});
  CHECK(unpicked.status == 2);
  CHECK_CONTAINS(unpicked.err, "the input holds 2 jobs");

  const base::Json old =
      run_json({"collect", dir.path("logs"), "--job", "8812", "--tz", "+09:00", "-o", dir.path("old")});
  CHECK(old["schema"] == "gpuforensics.collect/1");
  CHECK(old["files"] == 1);
  CHECK(old["skipped"][0]["name"] == "slurm-8811.out");

  const base::Json more =
      run_json({"collect", dir.path("old"), dir.write("note.txt", "n"), "-o", dir.path("new")});
  CHECK(more["parent"] == old["id"]);
  CHECK(more["skipped"] == old["skipped"]);
  CHECK(run_in(dir, "ls new/data/files | xargs") == "note.txt slurm-8812.out\n");
  CHECK_CONTAINS(run_in(dir, "cat new/bundle.json"), R"("tz": "+09:00")");
}

TEST_CASE("collect refuses bad input with exit status 2, and leaves no bundle") {
  const TempDir dir;
  dir.write("kern.log", lost_gpu_log);
  run_in(dir, "mkdir empty out; touch empty.log; echo 'milk, eggs' >shopping.txt");
  for (const std::string arguments :
       {"absent", "empty", "empty.log", "shopping.txt", "- </dev/null", "/dev/zero",
        "kern.log --sign kern.log", "kern.log --tz Mars/Olympus", "kern.log --max-bytes 10"}) {
    CAPTURE(arguments);
    for (const std::string output : {"b.tar.zst", "b"}) {
      const base::ProcessResult result =
          run_shell(fmt::format("gpuforensics collect -o out/{} {}", output, arguments), dir.path());
      CHECK(result.status == 2);
      CHECK_CONTAINS(result.err, "error: ");
      CHECK(result.out + run_in(dir, "ls -A out") == "");
    }
  }
}

TEST_CASE("collect gives the verdict that the folder and the bundle give") {
  const TempDir dir;
  dir.write("logs/gpu07/kern.log", lost_gpu_log);
  run_in(dir, "gzip logs/gpu07/kern.log; mkfifo logs/fifo");
  const base::Json verdict = with_input_unnamed(run_json({"attribute", dir.path("logs")}), dir.path("logs"));
  CHECK(verdict["sub_domain"] == "gpu_off_bus");
  for (const std::string name : {"b.tar.zst", "b.tar.gz", "b"}) {
    const base::Json collected = run_json({"collect", dir.path("logs"), "-o", dir.path(name)})["verdict"];
    CHECK(with_input_unnamed(collected, dir.path(name)) == verdict);
    CHECK(run_json({"attribute", dir.path(name)}) == collected);
  }
  CHECK_CONTAINS(run_in(dir, "gpuforensics collect logs"), "gpu07/kern.log.gz:1");
}

TEST_CASE("a truncated bundle gives a verdict on what could be read, and says so") {
  const TempDir dir;
  dir.write("kern.log", lost_gpu_log);
  run_in(dir, "gpuforensics collect kern.log -o b.tar.zst; head -c -200 b.tar.zst >cut.tar.zst");
  const base::ProcessResult result = run_cli({"attribute", dir.path("cut.tar.zst")});
  CHECK(result.ok());
  CHECK_CONTAINS(result.out, "kern.log:1");
  CHECK_CONTAINS(result.out + result.err, "truncated");
}

TEST_CASE("an analysis that fails does not cost the evidence") {
  const TempDir dir;
  const base::ProcessResult result = run_cli({"collect", source_path("examples/nvlink-signal-integrity"),
                                              "--attempt", "9", "--json", "-o", dir.path("b")});
  CHECK(result.ok());
  CHECK_CONTAINS(result.err, "there is no verdict");
  CHECK(base::parse_json(result.out, "stdout")["verdict"].is_null());
  CHECK(run_cli({"verify", dir.path("b")}).ok());
}

TEST_CASE("verify exits 1 for a failed check and 2 for what is no bundle") {
  const TempDir dir;
  dir.write("kern.log", lost_gpu_log);
  run_in(dir, R"(openssl genpkey -algorithm ed25519 -out key; openssl pkey -in key -pubout -out key.pub
    gpuforensics collect kern.log -o bag --sign key; gpuforensics collect kern.log -o unsigned.tar.zst
    head -c -20 unsigned.tar.zst >cut.tar.zst; tar -czf logs.tgz kern.log
    cp -r bag edited; chmod -R u+w edited; echo x >>edited/data/files/kern.log; touch edited/data/$'a\e[2J')");
  struct Case {
    std::string arguments;
    int status;
    std::string says;
  };
  const std::vector<Case> cases = {
      {"bag --key key.pub", 0, "Valid for the given key"},
      {"bag/", 0, "not checked"},
      {"unsigned.tar.zst --key key.pub", 1, "it is not signed"},
      {"bag --sanitized", 1, "gpuforensics redact bag"},
      {"cut.tar.zst", 1, "it is truncated"},
      {"edited --key key.pub", 1, "changed  data/files/kern.log"},
      {"edited --json", 1, R"("path": "data/files/kern.log")"},
      {"bag --key kern.log", 2, "not an Ed25519 key"},
      {"kern.log", 2, "not a bundle"},
      {"logs.tgz", 2, "not a bundle"},
      {".", 2, "not a bundle"},
      {"absent", 2, "No such file"},
  };
  for (const Case& item : cases) {
    CAPTURE(item.arguments);
    const base::ProcessResult result = run_shell("gpuforensics verify " + item.arguments, dir.path());
    CHECK(result.status == item.status);
    CHECK_CONTAINS(result.out + result.err, item.says);
    CHECK_LACKS(result.out, "\x1b");
  }
}

}  // namespace gpuforensics::test
