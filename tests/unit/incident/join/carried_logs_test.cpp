#include <fmt/core.h>

#include "attribute/analysis.hpp"
#include "attribute/rule_tests.hpp"
#include "support/support.hpp"

namespace gpuforensics::attribute {
namespace {

std::string with_prefix(std::string_view prefix, std::string_view text) {
  std::string out;
  for (const std::string_view line : base::lines(text)) out.append(prefix).append(line) += '\n';
  return out;
}

constexpr std::string_view raising_run =
    "loading\nTraceback (most recent call last):\n  File \"a.py\", line 1, in f\nKeyError: 'label'\n";

}  // namespace

TEST_CASE("a verdict on an export cites the line of the file itself") {
  const Analysis analysis = analyse_texts({{"export.json", R"([
  {"timestamp": "2026-03-04T10:15:04Z",
   "textPayload": "KeyError: 'label'"},
  {"timestamp": "2026-03-04T10:15:03Z",
   "textPayload": "  File \"a.py\", line 1, in f"},
  {"timestamp": "2026-03-04T10:15:02Z",
   "textPayload": "Traceback (most recent call last):"},
  {"timestamp": "2026-03-04T10:15:01Z",
   "textPayload": "loading"}
])"}});
  const Finding& cause = analysis.verdict.root_cause;
  CHECK(cause.details.get("exception") == "KeyError");
  REQUIRE(!cause.evidence.empty());
  CHECK(cause.evidence.front().line == 3);
  CHECK_CONTAINS(analysis.verdict.actions.at(0).summary, "export.json:3.");
  CHECK(analysis.incident.events.back().citation.line == 3);
}

TEST_CASE("a source is a host only where other evidence names that host") {
  const auto host_blamed = [](std::string_view prefix, const std::string& other = "") {
    return analyse_texts({{"job.log", with_prefix(prefix, raising_run)}, {"journal.txt", other}})
        .verdict.root_cause.place.host;
  };
  const std::string two_nodes =
      "Mar  3 02:14:07 alder1 kernel: eth0: up\nMar  3 02:14:08 alder2 kernel: eth0: up\n";
  CHECK(host_blamed("trainer-1  | ").empty());
  CHECK(host_blamed("run7.log:", two_nodes).empty());
  CHECK(host_blamed("logs/alder2.log:", two_nodes) == "alder2");
  CHECK(host_blamed("[pod/train-0/main] ") == "train-0");
  CHECK(host_blamed("[pod/train-0/main] ", two_nodes).empty());
}

TEST_CASE("a verdict that rests on an assumed zone names --tz") {
  const std::map<std::string, std::string> files{
      {"journal.txt",
       "2026-03-04T10:14:34+0000 gpu01 kernel: NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the "
       "bus.\n"},
      {"train.log",
       "2026-03-04 02:14:30 INFO step 5/100 loss=2.1\n"
       "[rank0]:[E304 02:24:34.0 ProcessGroupNCCL.cpp:629] [Rank 0] Watchdog caught collective operation "
       "timeout: "
       "WorkNCCL(SeqNum=15, OpType=ALLREDUCE, NumelIn=2, NumelOut=2, Timeout(ms)=600000) ran for 600041 "
       "milliseconds before timing out.\n"}};
  const Gap gap = analyse_texts(files).verdict.gaps.at(0);
  CHECK(gap.what == "the time zone of train.log");
  CHECK_CONTAINS(gap.why, "--tz");

  const Verdict settled = analyse_texts(files, {.tz = "-08:00"}).verdict;
  CHECK(settled.sub_domain == "gpu_off_bus");
  for (const Gap& other : settled.gaps) CHECK_LACKS(other.why, "--tz");
}

TEST_CASE("a site adds a prefix without a rebuild, and its examples are run") {
  const test::TempDir folder;
  const auto ruleset_expecting = [&](int rank) {
    folder.write("launcher.yaml",
                 fmt::format("prefixes:\n- id: site.launcher\n  layer: launcher\n"
                             "  form: '<{{host}}#{{rank}}> '\n"
                             "  examples: [{{line: '<alder#3> text', expect: {{rank: {}}}}}]\n",
                             rank));
    return load_ruleset({folder.path()});
  };
  CHECK(run_examples(ruleset_expecting(4), {"site."}).failures.size() == 1);
  const auto ruleset = ruleset_expecting(3);
  CHECK(run_examples(ruleset, {"site."}).passed == 1);
  const extract::Place place =
      analyse_texts({{"job.log", with_prefix("<alder#3> ", raising_run)}}, {}, ruleset)
          .verdict.root_cause.place;
  CHECK(place.host == "alder");
  CHECK(place.rank == base::Rank{3});
}

}  // namespace gpuforensics::attribute
