#include <algorithm>

#include "base/json.hpp"
#include "support/support.hpp"

namespace gpuforensics {
namespace {

using test::run_cli;
using test::run_json;

const std::string launch_failure = test::source_path("examples/launch-failure");
const std::string bad_nvlink = test::source_path("examples/nvlink-signal-integrity");

const char* const site_rules = R"(kinds:
  - id: site.licence
    role: fault
    cause: storage
    says: "{who} could not reach the licence share {share}"
    match: 'licence share (?P<share>\S+) is gone'
    examples: ['licence share a is gone']
)";

}  // namespace

TEST_CASE("input with no evidence is an error, never a healthy verdict") {
  const test::TempDir folder;
  const std::pair<std::string, const char*> cases[] = {
      {folder.path("missing"), "missing"},
      {folder.write("empty/log", ""), "It looked for"},
      {folder.write("notes.txt", "Buy milk.\nERROR: no milk\n"), "It looked for"}};
  for (const auto& one : cases) {
    for (const char* command : {"attribute", "timeline"}) {
      const auto result = run_cli({command, one.first});
      CHECK(result.status == 2);
      CHECK(result.out.empty());
      CHECK_CONTAINS(result.err, one.second);
    }
  }
}

TEST_CASE("--fail-on tests the domain, and fails on damaged input unless that is allowed") {
  CHECK(run_cli({"attribute", bad_nvlink}).status == 0);
  CHECK(run_cli({"attribute", bad_nvlink, "--fail-on", "hardware,fabric"}).status == 1);
  CHECK(run_cli({"attribute", bad_nvlink, "--fail-on", "job"}).status == 0);
  CHECK(run_cli({"attribute", bad_nvlink, "--fail-on", "gpu"}).status == 2);

  const test::TempDir folder;
  REQUIRE(
      test::run_shell("gzip -c " + launch_failure + "/slurm-8812.out | head -c -200 > cut.gz", folder.path())
          .ok());
  const auto damaged = run_cli({"attribute", folder.path("cut.gz"), "--fail-on", "hardware"});
  CHECK(damaged.status == 1);
  CHECK_CONTAINS(damaged.out, "PARTIAL");
  CHECK(run_cli({"attribute", folder.path("cut.gz"), "--fail-on", "hardware", "--allow-partial"}).status ==
        0);
}

TEST_CASE("the terminal verdict fits a screen, has no colour in a pipe, and --explain adds the rules") {
  const std::string text = run_cli({"attribute", bad_nvlink}).out;
  CHECK(std::count(text.begin(), text.end(), '\n') <= 32);
  CHECK_LACKS(text, "\x1b");
  CHECK_CONTAINS(text, "scontrol update nodename=node-02 state=drain");
  CHECK_CONTAINS(run_cli({"attribute", bad_nvlink, "--explain"}).out, "nvlink5.link-down");
  CHECK_CONTAINS(run_json({"attribute", bad_nvlink, "--explain"})["explanation"].dump(),
                 R"("rule":"xid.look-up")");
}

TEST_CASE("the machine's zone and locale change nothing") {
  const auto in_zone = [](const std::string& zone) {
    return test::run_shell("TZ=" + zone + " LC_ALL=C.UTF-8 gpuforensics attribute --json " + launch_failure)
        .out;
  };
  CHECK_CONTAINS(in_zone("Asia/Tokyo"), "2026-03-04T02:14:34Z");
  CHECK(in_zone("Asia/Tokyo") == in_zone("America/Denver"));
}

TEST_CASE("the timeline folds repeats, states its clocks, and filters") {
  const std::string text = run_cli({"timeline", launch_failure}).out;
  CHECK(text.find("rank 19 on node-03 hit a GPU error") < text.find("ranks 0-18,20-31 timed out"));
  CHECK_CONTAINS(text, "ranks 0-18,20-31 timed out");
  CHECK_CONTAINS(text, "offset +0.000 s ±0.500 s");

  CHECK(run_json({"timeline", launch_failure, "--rank", "19"})["events"][0]["kind"] == "cuda.launch_failure");
  CHECK(run_json({"timeline", launch_failure, "--host", "node-0[1-2]"})["events"][0]["hosts"].size() == 2);
  CHECK_LACKS(run_cli({"timeline", launch_failure, "--since", "2026-03-04 02:14:36"}).out, "GPU error");
  CHECK_LACKS(run_cli({"timeline", launch_failure, "--until", "2026-03-04T02:14:35Z"}).out, "timed out");
  CHECK_CONTAINS(run_cli({"timeline", launch_failure, "--clock-offset", "node-03=2.5"}).out,
                 "node-03: offset +2.500 s");
}

TEST_CASE("--first has a row for every rank, with the silent one last") {
  const base::Json first = run_json({"timeline", launch_failure, "--first"})["ranks"];
  REQUIRE(first.size() == 32);
  CHECK(first[0]["rank"] == 19);
  CHECK(first[0]["gpu"] == 3);
  const base::Json vanished =
      run_json({"timeline", test::source_path("examples/vanished-rank"), "--first"})["ranks"];
  CHECK(vanished.back()["rank"] == 13);
  CHECK(vanished.back()["silent"] == true);
}

TEST_CASE("log text stays text in CSV and on a terminal") {
  const std::string log = "=cmd|x \a\x9b RuntimeError: CUDA out of memory, \"quoted\"\n";
  const std::string csv = run_cli({"timeline", "-", "--csv"}, log).out;
  CHECK_CONTAINS(csv, "\"'=cmd|x");
  CHECK_CONTAINS(csv, "\"\"quoted\"\"");
  CHECK_LACKS(run_cli({"attribute", "-"}, log).out, "\a");
}

TEST_CASE("a site adds, overrides and disables rules without a rebuild") {
  const test::TempDir folder;
  const std::string log = folder.write("job.log", "[rank2]: licence share /lic is gone\n");
  folder.write("rules/site.yaml", site_rules);
  const base::Json verdict = run_json({"attribute", log, "--rules", folder.path("rules")});
  CHECK(verdict["summary"] == "Rank 2 could not reach the licence share /lic.");
  CHECK(verdict["ruleset"] != run_json({"attribute", launch_failure})["ruleset"]);
  CHECK(run_cli({"rules", "test", "site.", "--rules", folder.path("rules")}).out == "1 passed, 0 failed\n");

  folder.write("off/off.yml", "rules: [{id: nvlink5.link-down, disabled: true}]");
  CHECK(run_json({"attribute", bad_nvlink, "--rules", folder.path("off")})["sub_domain"] == "nvlink");

  // What 'rules show' prints is a rule file.
  folder.write("own/a.yaml", base::replace_all(run_cli({"rules", "show", "cuda.launch_failure"}).out,
                                               "weight: suspect", "weight: 56\n    cause: cuda_fault"));
  folder.write("own/b.yaml", run_cli({"rules", "show", "xid:79"}).out);
  folder.write("own/c.yaml", run_cli({"rules", "show", "xid.burst"}).out);
  CHECK(run_json({"attribute", launch_failure, "--rules", folder.path("own")})["sub_domain"] == "cuda_fault");
  CHECK(run_cli({"rules", "test", "xid.", "--rules", folder.path("own")}).status == 0);

  folder.write("rules/site.yaml",
               base::replace_all(site_rules, "['licence share a is gone']", "['all is well']"));
  CHECK(run_cli({"rules", "test", "site.", "--rules", folder.path("rules")}).status == 1);
}

TEST_CASE("a mistake in a rule file is reported with its file and line") {
  const std::string rule =
      "rules:\n  - id: a\n    stage: filter\n    why: x\n    when: {kind: kernel.xid}\n    then: dismiss\n";
  const std::pair<std::string, const char*> cases[] = {
      {base::replace_all(site_rules, "role:", "rol:"),
       "site.yaml:3: unknown key 'rol'\nDid you mean 'role'?"},
      {base::replace_all(site_rules, "storage", "storgae"), "site.yaml:4: there is no cause 'storgae'"},
      {base::replace_all(site_rules, "\\S+)", "\\S+"), "site.yaml:6: not a regular expression"},
      {base::replace_all(site_rules, "licence share (?P<share>\\S+) is gone", "(?P<share>\\d+)"),
       "site.yaml:6: this expression can match without"},
      {base::replace_all(rule, "filter", "late"), "site.yaml:3: 'stage' cannot be 'late'"},
      {base::replace_all(rule, "kernel.xid", "kernel.xdi"), "site.yaml:5: there is no kind 'kernel.xdi'"},
      {base::replace_all(rule, "kind:", "knid:"), "site.yaml:5: there is no field 'knid'"},
      {base::replace_all(rule, "dismiss", "merge"), "site.yaml:6: this needs another event"},
      {base::replace_all(rule, "    why", "\twhy"), "site.yaml:4: not valid YAML"},
  };
  for (const auto& one : cases) {
    const test::TempDir folder;
    folder.write("site.yaml", one.first);
    const auto result = run_cli({"attribute", launch_failure, "--rules", folder.path()});
    CHECK(result.status == 2);
    CHECK_CONTAINS(result.err, one.second);
  }
}

}  // namespace gpuforensics
