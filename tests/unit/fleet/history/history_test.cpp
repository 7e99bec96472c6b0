#include "fleet/history/history.hpp"

#include "attribute/verdict/verdict_json.hpp"
#include "base/json.hpp"
#include "base/system/file.hpp"
#include "fleet/history/fleet_report.hpp"
#include "fleet/history/recurrence.hpp"
#include "fleet/verdict_files.hpp"
#include "support/support.hpp"
#include "unit/fleet/verdicts.hpp"

namespace gpuforensics::fleet {
namespace {

using test::gpu_verdict;
using test::march;

struct ScratchHistory {
  test::TempDir folder;
  History history{folder.path("fleet.db"), History::Mode::create};

  History::Added add(const attribute::Verdict& verdict) { return history.add({record_of(verdict)}); }
  FleetReport report(const ReportSettings& settings = {}) { return summarise(history.read(), settings); }
  std::string actions_for(attribute::Verdict verdict) {
    escalate_recurrences(verdict, history);
    std::string kinds;
    for (const attribute::Action& action : verdict.actions) kinds += action.kind + " ";
    return kinds;
  }
};

TEST_CASE_FIXTURE(ScratchHistory, "an incident is kept once, and a new judgement replaces the old") {
  attribute::Verdict verdict = gpu_verdict("1", "n1", "GPU-1", march(1));
  CHECK(add(verdict).added == 1);
  CHECK(add(verdict).unchanged == 1);
  verdict.root_cause.place.host = "n2";
  verdict.workload.cluster.clear();
  CHECK(add(verdict).updated == 1);
  REQUIRE(report().hosts.total == 1);
  CHECK(report().hosts.top[0].name == "n2");

  CHECK(add(gpu_verdict("1", "n2", "GPU-1", march(20))).added == 1);  // the job id was used again
  CHECK(add(gpu_verdict("", "n3", "GPU-3", march(2))).added == 1);
  CHECK(add(gpu_verdict("", "n4", "GPU-4", march(2))).added == 1);
  CHECK(add(gpu_verdict("", "n4", "GPU-4", march(2))).unchanged == 1);

  attribute::Verdict undated{.domain = "job",
                             .root_cause = {.evidence = {{"a/train.log", 9, "KeyError: 'lr'"}}}};
  CHECK(add(undated).added == 1);
  undated.root_cause.evidence[0].file = "b/train.log";
  CHECK(add(undated).added == 1);
}

TEST_CASE_FIXTURE(ScratchHistory,
                  "a replaced GPU starts clean, a moved one does not, and one fault counts once") {
  add(gpu_verdict("1", "n1", "GPU-1", march(1)));
  add(gpu_verdict("2", "n1", "GPU-1", march(1) + std::chrono::seconds(20)));
  add(gpu_verdict("3", "n1", "GPU-2", march(3)));
  add(gpu_verdict("4", "n9", "GPU-1", march(7)));
  const FleetReport totals = report();
  CHECK(totals.interruptions == 4);
  CHECK(totals.hosts.top.at(0).name == "n1");
  CHECK(totals.hosts.top.at(0).failures == 2);
  CHECK(totals.gpus.top.at(0).name == "GPU-1");
  CHECK(totals.gpus.top.at(0).host == "n9");
  CHECK(totals.gpus.top.at(0).failures == 2);
  CHECK(totals.gpus.top.at(1).failures == 1);
  CHECK(totals.mean_between == std::chrono::days(2));
  CHECK(totals.gpu_hours_lost == 4 * 16 * 2.5);
  CHECK(report({.checkpoint_interval = std::chrono::hours(1)}).gpu_hours_lost == 4 * 16 * 1.0);
  CHECK(history.read({.since = march(2), .until = march(4)}).size() == 1);
  CHECK(history.read({.cluster = "beta"}).empty());
}

TEST_CASE_FIXTURE(ScratchHistory,
                  "NICs and switch ports are ranked, and doubt or a job's own error blames nothing") {
  for (int day = 1; day <= 6; ++day) {
    attribute::Verdict verdict = gpu_verdict(std::to_string(day), "n1", "", march(day));
    verdict.domain = std::vector{"fabric", "fabric", "job", "ambiguous", "none", "fabric"}.at(day - 1);
    if (day == 6) verdict.confidence = attribute::Confidence::low;
    verdict.root_cause.place.nic = "mlx5_2";
    verdict.root_cause.details = {
        {"message", day == 1 ? "port 17 of leaf-3 counted 2 more losses of link"
                             : "Link went down: (Computer:n1 mlx5_2) 01:1 - (Switch:leaf-3) 03:17"}};
    add(verdict);
  }
  const FleetReport totals = report();
  CHECK(totals.interruptions == 5);
  CHECK(totals.hosts.top.at(0).failures == 2);
  CHECK(totals.nics.top.at(0).name == "n1 mlx5_2");
  CHECK(totals.switch_ports.top.at(0).name == "leaf-3 port 17");
  CHECK(totals.switch_ports.top.at(0).failures == 2);
  CHECK(totals.gpus.total == 0);
}

TEST_CASE_FIXTURE(ScratchHistory, "only the second identical failure of one part becomes an RMA") {
  attribute::Verdict first = gpu_verdict("1", "n1", "GPU-1", march(5));
  first.root_cause.gpu_serial = "1654321";
  add(first);
  const std::string as_before = "drain reset resubmit ";
  CHECK(actions_for(gpu_verdict("2", "n1", "GPU-1", march(6))) == "drain rma resubmit ");
  CHECK(actions_for(gpu_verdict("2", "n7", "GPU-1", march(6))) == "drain rma resubmit ");
  CHECK(actions_for(first) == as_before);
  CHECK(actions_for(gpu_verdict("2", "n1", "GPU-1", march(5))) == as_before);  // one fault, another job
  CHECK(actions_for(gpu_verdict("2", "n1", "GPU-1", march(4))) == as_before);
  CHECK(actions_for(gpu_verdict("2", "n1", "GPU-2", march(6))) == as_before);
  attribute::Verdict other = gpu_verdict("2", "n1", "", march(6));
  CHECK(actions_for(other) == "drain verify reset resubmit ");
  other.root_cause.gpu_serial = "1654321";
  CHECK(actions_for(other) == "drain rma resubmit ");
  other.sub_domain = "gpu_thermal";
  CHECK(actions_for(other) == as_before);
}

attribute::Verdict undecided_verdict(int day, const std::string& host, std::vector<std::string> hosts) {
  attribute::Verdict verdict = gpu_verdict(std::to_string(day), host, "", march(day));
  verdict.domain = "ambiguous";
  verdict.sub_domain.clear();
  verdict.hardware_implicated.reset();
  verdict.workload.hosts = std::move(hosts);
  verdict.actions = {{"wait"}};
  return verdict;
}

TEST_CASE_FIXTURE(ScratchHistory, "suspicion is counted apart from blame, and weighed by chance") {
  const std::vector<std::string> four{"n1", "n2", "n3", "n4"};
  add(undecided_verdict(1, "n3", four));
  CHECK(actions_for(undecided_verdict(2, "n3", four)) == "wait ");
  add(undecided_verdict(2, "n3", four));
  CHECK(actions_for(undecided_verdict(3, "n3", four)) == "investigate wait ");
  // A host that runs its jobs alone is the only one that they can name.
  for (int day = 4; day < 9; ++day) add(undecided_verdict(day, "n9", {"n9"}));
  CHECK(actions_for(undecided_verdict(9, "n9", {"n9"})) == "wait ");

  CHECK(report().hosts.total == 0);
  CHECK(report().suspects.at(0).host == "n3");
  CHECK(report().suspects.at(0).by_chance == 0.5);
  const base::Json on_host = to_json(report({.host = "n1"}))["on_host"];
  REQUIRE(on_host.size() == 2);
  CHECK(on_host[1]["job"] == "2");
  CHECK(on_host[1]["part"] == "in the job");
}

TEST_CASE("a version 2 history opens") {
  const test::TempDir folder;
  const std::string path = folder.path("fleet.db");
  Database(path, true).execute(base::read_file(test::source_path("tests/fixtures/fleet/history-v2.sql")));
  const FleetReport totals = summarise(History(path, History::Mode::existing).read(), {.host = "node-02"});
  REQUIRE(totals.on_host.size() == 2);
  CHECK(totals.on_host[0].bundle.starts_with("/srv/incidents/"));
  CHECK(totals.suspects.at(0).named == 1);
}

TEST_CASE("a version 1 history opens, and a newer or foreign file is refused untouched") {
  const test::TempDir folder;
  const std::string path = folder.path("fleet.db");
  Database(path, true).execute(base::read_file(test::source_path("tests/fixtures/fleet/history-v1.sql")));
  const FleetReport totals = summarise(History(path, History::Mode::existing).read());
  CHECK(totals.gpus.top.at(0).failures == 2);
  CHECK(History(path, History::Mode::create)
            .add({record_of(gpu_verdict("1", "n1", "GPU-1", march(1)))})
            .unchanged == 1);
  CHECK(Database(path, false).number("PRAGMA user_version") == 2);
  CHECK(to_json(summarise(History(path, History::Mode::existing).read())) == to_json(totals));

  const auto refusal = [&](const std::string& file) {
    const std::string before = base::read_file(file);
    std::string error = test::error_from([&] { History(file, History::Mode::create).add({}); });
    CHECK(base::read_file(file) == before);
    return error;
  };
  Database(path, false).execute("PRAGMA user_version = 3");
  CHECK_CONTAINS(refusal(path), "Upgrade gpuforensics");
  Database(path, false).execute("PRAGMA application_id = 0");
  CHECK_CONTAINS(refusal(path), "another program's database");
  CHECK_CONTAINS(refusal(folder.write("notes", "some notes that somebody kept\n")), "not a fleet history");
  CHECK_CONTAINS(test::error_from([&] { History(folder.path("none"), History::Mode::existing); }),
                 "no such history");
}

TEST_CASE("verdicts are read in any layout, and other files are left to the analysis") {
  const test::TempDir folder;
  attribute::Verdict verdict = gpu_verdict("1", "n1", "GPU-1", march(1));
  verdict.summary = R"(braces } ] and quotes \" in text)";
  const std::string pretty = base::dump_json(attribute::to_json(verdict));
  const std::string line = base::dump_json_line(attribute::to_json(verdict));
  std::string many;
  for (int i = 0; i < 100; ++i) many += line;
  std::string wide = "\xff\xfe";
  for (const char c : pretty) wide += {c, '\0'};
  const std::vector<std::pair<std::string, int>> rows{
      {pretty + pretty, 2},
      {many, 100},
      {"[" + line + "," + line + "]", 2},
      {wide, 1},
      {"\xef\xbb\xbf" + base::replace_all(pretty, "\n", "\r\n"), 1},
      {"{\"a\": 1}", 0},
      {"a log\n", 0}};
  for (const auto& row : rows) {
    int count = 0;
    const bool read = read_verdicts(folder.write("file", row.first), [&](const attribute::Verdict& found) {
      count += found.summary == verdict.summary;
    });
    CHECK(count == row.second);
    CHECK(read == (count > 0));
  }
  const auto error_for = [&](const std::string& text) {
    return test::error_from(
        [&] { read_verdicts(folder.write("file", text), [](const attribute::Verdict&) {}); });
  };
  CHECK_CONTAINS(error_for(pretty.substr(0, 200)), "middle of a verdict");
  CHECK_CONTAINS(error_for(base::replace_all(pretty, "verdict/1", "verdict/2")), "Upgrade");
}

}  // namespace
}  // namespace gpuforensics::fleet
