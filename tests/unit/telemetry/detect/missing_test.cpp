#include "telemetry/detect/check.hpp"
#include "unit/telemetry/harness.hpp"

namespace gpuforensics::telemetry {
namespace {

using ExpectedFrom = Detachment::ExpectedFrom;

/// The same node, `days` after the default start.
Metrics days_later(int days) { return Metrics({.start = Metrics().time(days * 144)}); }

Report of_exports(const Metrics& first, const Metrics& second) {
  return report_of(Files{{"a.csv", first.csv()}, {"b.csv", second.csv()}});
}

Report checked(const Files& files, const CheckScope& scope) {
  base::ThreadPool pool(1);
  return check(dataset_of(files), scope, {}, pool);
}

TEST_CASE("a hole in the GPUs' numbers is a missing GPU, unless the data is of a share of the node") {
  const Report report = report_of(Metrics().drop(2, 0, 60));
  REQUIRE(outline(report) == "detachment GPU 2 0-");
  CHECK(report.events[0].as<Detachment>()->expected_from == ExpectedFrom::numbering);
  CHECK(report.events[0].as<Detachment>()->confidence == Detachment::Confidence::low);
  CHECK(report.events[0].ongoing);
  CHECK(report.nodes[0].gpus.at(2).states.back() == State::detached);
  CHECK(outline(report_of(Metrics().drop(0, 0, 60).drop(1, 0, 60))) == "");
  CHECK(outline(report_of(Metrics().drop(2, 0, 60), {.gpus_per_node = 3})) == "");
}

TEST_CASE("a node's last GPU is missed by the stated count, or beside other nodes") {
  CHECK(outline(report_of(Metrics({.gpus = 3}))) == "");
  CHECK(outline(report_of(Metrics({.gpus = 2}), {.gpus_per_node = 4})) == "detachment GPUs 2-3 0-");
  const Metrics full({.host = "gpu08", .samples = 5, .gpus = 8, .seed = 2});
  CHECK(outline(of_exports(Metrics({.samples = 5, .gpus = 7}), full)) == "detachment GPU 7 0-");
  CHECK(outline(of_exports(Metrics({.samples = 5, .gpus = 4}), full)) == "");
  CHECK(outline(of_exports(Metrics({.samples = 5, .gpus = 3}), full)) == "");
}

TEST_CASE("a GPU that an earlier export has is missed in a later one, by its UUID") {
  std::string renumbered = days_later(5).drop(2, 0, 60).csv();
  renumbered = base::replace_all(renumbered, ",3,GPU-", ",2,GPU-");
  const Report report = report_of(Files{{"a.csv", Metrics().csv()}, {"b.csv", renumbered}});
  REQUIRE(outline(report) == "detachment GPU 2 720-");
  CHECK(report.events[0].gpus.at(0).uuid == "GPU-gpu07-2");
  CHECK(report.events[0].as<Detachment>()->expected_from == ExpectedFrom::earlier_data);

  const std::string replaced = base::replace_all(days_later(5).csv(), "GPU-gpu07-1", "GPU-new");
  const Report repaired = report_of(Files{{"a.csv", Metrics().drop(1, 30, 60).csv()}, {"b.csv", replaced}});
  REQUIRE(outline(repaired) == "detachment GPU 1 30-");
  CHECK_FALSE(repaired.events[0].ongoing);
}

TEST_CASE("a detachment that goes on in a later export is one event") {
  const std::vector<std::pair<Report, const char*>> cases{
      {of_exports(Metrics().drop(3, 30, 60), days_later(5).drop(3, 0, 60)), "detachment GPU 3 30-"},
      {of_exports(Metrics().detach(1, 30, 60), days_later(5).drop(1, 0, 60)), "detachment GPU 1 30-"},
      {of_exports(Metrics().detach(1, 30, 60), days_later(5).detach(1, 0, 60)), "detachment GPU 1 30-"},
      {of_exports(Metrics().detach(-1, 30, 60), days_later(5).detach(-1, 0, 60)), "detachment GPUs 0-3 30-"}};
  for (const auto& [report, expected] : cases) {
    REQUIRE(outline(report) == expected);
    CHECK(report.events[0].ongoing);
    CHECK(report.events[0].last_seen == days_later(5).time(59));
  }
  CHECK(outline(of_exports(Metrics().detach(1, 30, 60), days_later(5).detach(1, 0, 10))) ==
        "detachment GPU 1 30-730");
}

TEST_CASE("a GPU that uses no energy from the start is detached") {
  CHECK(outline(report_of(Metrics().freeze(1, 1, 60))) == "detachment GPU 1 0-");
}

TEST_CASE("a window keeps what reaches into it, and a GPU that is still detached") {
  Metrics metrics;
  const Files files{{"a.csv", metrics.detach(0, 10, 15).drop(3, 30, 60).csv()}};
  CHECK(outline(checked(files, {.since = metrics.time(58)})) == "detachment GPU 3 30-");
  CHECK(outline(checked(files, {.until = metrics.time(12)})) == "detachment GPU 0 10-");
  CHECK(outline(checked(files, {.since = metrics.time(20), .until = metrics.time(25)})) == "");
  CHECK(checked(files, {.since = metrics.time(58)}).silent.empty());

  const Report stale = checked(files, {.since = metrics.time(100), .nodes = {"gpu07", "gpu08"}});
  CHECK(outline(stale) == "detachment GPU 3 30-");
  REQUIRE(stale.silent.size() == 2);
  CHECK(stale.silent[0].last_sample == metrics.time(59));
  CHECK(stale.silent[1].host == "gpu08");
}

TEST_CASE("a saved reply that the server called partial has a problem") {
  for (const std::string mark : {R"("warnings":["no store for 2 blocks"],)", R"("isPartial":true,)"}) {
    const Report report = report_of(Files{{"a.json", Metrics({.samples = 5}).api_json().insert(1, mark)}});
    CHECK_CONTAINS(report.problems.at(0).cause, "partial");
    CHECK(report.nodes.size() == 1);
  }
}

}  // namespace
}  // namespace gpuforensics::telemetry
