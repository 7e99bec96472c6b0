#include "fleet/isolate/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "support/support.hpp"

namespace gpuforensics::fleet {
namespace {

#ifdef GPUFORENSICS_SANITIZED
constexpr unsigned search_seeds = 25;
#else
constexpr unsigned search_seeds = 150;
#endif

using Cluster = std::function<bool(const HostGroup&)>;

HostGroup named(const std::string& hostlist) { return as_group(base::expand_hostlist(hostlist)); }
HostGroup numbered_nodes(std::size_t count) { return named(fmt::format("n[1-{}]", count)); }
bool touches(const HostGroup& group, const HostGroup& part) {
  return without(group, part).size() < group.size();
}

HostGroup pick(const HostGroup& nodes, std::size_t count, std::mt19937& random) {
  HostGroup picked;
  while (picked.size() < count) picked = joined(picked, {nodes[random() % nodes.size()]});
  return picked;
}

struct Searched {
  SearchResult result;
  std::vector<TestRun> runs;
};

Searched search_in(const SearchSpec& spec, const Cluster& fails) {
  Searched out;
  out.result = search(spec, {}, [&](const NextTest& next) -> std::optional<bool> {
    if (out.runs.size() > 5000) return std::nullopt;
    out.runs.push_back({next.nodes, next.purpose, fails(next.nodes)});
    return out.runs.back().failed;
  });
  REQUIRE_FALSE(out.result.next);
  return out;
}

std::string suspects_named(const Searched& searched) {
  return base::format_hostlist(searched.result.suspects);
}

TEST_CASE("one bad node in 32 takes at most 20 runs, wherever it is, and none is of one node alone") {
  const HostGroup nodes = numbered_nodes(32);
  for (const std::string& bad : nodes) {
    const Searched found = search_in({nodes}, [&](const HostGroup& group) { return base::has(group, bad); });
    CHECK(found.result.finding == SearchFinding::bad_nodes);
    CHECK(suspects_named(found) == bad);
    CHECK(found.runs.size() <= 20);
    CHECK(std::all_of(found.runs.begin(), found.runs.end(),
                      [](const TestRun& run) { return run.nodes.size() > 1; }));
    CHECK(std::count_if(found.runs.begin(), found.runs.end(),
                        [](const TestRun& run) { return run.purpose == "confirm" && run.failed; }) == 2);
  }
}

TEST_CASE("a right first suspect shortens the search, and a wrong one does not mislead it") {
  const Cluster cluster = [](const HostGroup& group) { return base::has(group, "n7"); };
  const Searched right = search_in({numbered_nodes(32), {"n7"}}, cluster);
  CHECK(suspects_named(right) == "n7");
  CHECK(right.runs.size() == 5);
  CHECK(suspects_named(search_in({numbered_nodes(32), {"n20"}}, cluster)) == "n7");
}

TEST_CASE("property: steady bad nodes are named exactly") {
  for (unsigned seed = 0; seed < search_seeds; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const HostGroup nodes = numbered_nodes(2 + random() % 39);
    const HostGroup bad = pick(nodes, 1 + random() % std::min<std::size_t>(6, nodes.size()), random);
    const std::size_t least = 1 + seed % 2;  // a bad link does not show in a run of one node
    const Searched found = search_in(
        {nodes}, [&](const HostGroup& group) { return group.size() >= least && touches(group, bad); });
    if (nodes.size() - bad.size() >= 2 || found.result.finding == SearchFinding::bad_nodes) {
      CHECK(suspects_named(found) == base::format_hostlist(bad));
      CHECK(found.result.finding == SearchFinding::bad_nodes);
    } else {
      CHECK(found.result.suspects.empty());
    }
  }
}

TEST_CASE("property: flaky nodes never convict a healthy one, and enough repeats find them") {
  unsigned exact = 0;
  for (unsigned seed = 0; seed < search_seeds; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const HostGroup nodes = numbered_nodes(6 + random() % 27);
    const HostGroup bad = pick(nodes, 1 + random() % 2, random);
    const Cluster flaky = [&](const HostGroup& group) { return touches(group, bad) && random() % 2 == 0; };
    for (const std::uint64_t repeat : {1, 3}) {
      CHECK(without(search_in({.nodes = nodes, .repeat = repeat}, flaky).result.suspects, bad).empty());
    }
    const SearchResult patient = search_in({.nodes = nodes, .repeat = 8}, flaky).result;
    if (patient.finding == SearchFinding::bad_nodes) {
      CHECK(patient.suspects == bad);
      ++exact;
    } else {
      CHECK((patient.finding == SearchFinding::inconclusive ||
             patient.finding == SearchFinding::not_reproduced));
    }
  }
  CHECK(exact >= search_seeds * 9 / 10);
}

TEST_CASE("a scale boundary is found exactly, and blames no node") {
  for (const std::size_t count : {13, 32}) {
    for (std::size_t limit = 2; limit <= count; ++limit) {
      CAPTURE(limit);
      const Searched found =
          search_in({numbered_nodes(count)}, [&](const HostGroup& group) { return group.size() >= limit; });
      CHECK(found.result.finding == SearchFinding::scale_boundary);
      CHECK(found.result.left.size() == limit);
      CHECK(suspects_named(found).empty());
    }
  }
}

TEST_CASE("property: two groups that cannot reach each other blame no node") {
  for (unsigned seed = 0; seed < search_seeds; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const HostGroup nodes = numbered_nodes(8 + random() % 25);
    const std::size_t size = 2 + random() % (nodes.size() - 4);
    const HostGroup left = seed % 3 == 0 ? numbered_nodes(size) : pick(nodes, size, random);
    const HostGroup right = seed % 3 == 2 ? pick(without(nodes, left), 2, random) : without(nodes, left);
    const Searched found = search_in(
        {nodes}, [&](const HostGroup& group) { return touches(group, left) && touches(group, right); });
    CHECK(found.result.finding == SearchFinding::group_pair);
    CHECK(suspects_named(found).empty());
  }
}

TEST_CASE("mixed and unusual faults") {
  struct Row {
    const char* name;
    Cluster fails;
    SearchFinding finding;
    const char* suspects;
  };
  int runs = 0;
  const std::vector<Row> rows{
      {"healthy", [](const HostGroup&) { return false; }, SearchFinding::not_reproduced, ""},
      {"nothing passes", [](const HostGroup&) { return true; }, SearchFinding::inconclusive, ""},
      {"fails only once", [first = true](const HostGroup&) mutable { return std::exchange(first, false); },
       SearchFinding::inconclusive, ""},
      {"the cluster breaks during the search", [&](const HostGroup& g) { return ++runs != 3 && !g.empty(); },
       SearchFinding::inconclusive, ""},
      {"a node that fails only in large runs",
       [](const HostGroup& g) { return g.size() >= 6 && base::has(g, "n11"); }, SearchFinding::bad_nodes,
       "n11"},
      {"a bad node and a scale boundary",
       [](const HostGroup& g) { return g.size() >= 20 || base::has(g, "n3"); }, SearchFinding::scale_boundary,
       "n3"},
      {"one pair of nodes", [](const HostGroup& g) { return base::has(g, "n3") && base::has(g, "n27"); },
       SearchFinding::group_pair, ""}};
  for (const Row& row : rows) {
    INFO(std::string(row.name));
    const Searched found = search_in({numbered_nodes(32)}, row.fails);
    CHECK(found.result.finding == row.finding);
    CHECK(suspects_named(found) == row.suspects);
  }
}

TEST_CASE("a failure of every run, or of every run on two nodes, is settled in a few runs") {
  for (const std::size_t count : {8, 128, 1000}) {
    CHECK(search_in({numbered_nodes(count)}, [](const HostGroup&) { return true; }).runs.size() <= 16);
  }
  const Searched found =
      search_in({numbered_nodes(128)}, [](const HostGroup& group) { return group.size() > 1; });
  CHECK(found.result.finding == SearchFinding::scale_boundary);
  CHECK(found.runs.size() <= 30);
}

TEST_CASE("nodes from outside the allocation decide between two") {
  const Cluster bad_link = [](const HostGroup& group) { return group.size() > 1 && base::has(group, "n2"); };
  CHECK(suspects_named(search_in({named("n[1-2]")}, bad_link)).empty());
  CHECK(suspects_named(search_in({named("n[1-2]"), {}, named("spare[1-2]")}, bad_link)) == "n2");
}

TEST_CASE("a search resumes from any point with the run that would have come next") {
  const SearchSpec spec{.nodes = numbered_nodes(12), .repeat = 2};
  const Searched whole =
      search_in(spec, [](const HostGroup& group) { return touches(group, named("n[2,9]")); });
  std::vector<TestRun> recorded;
  const RunTest pause = [](const NextTest&) { return std::nullopt; };
  for (const TestRun& run : whole.runs) {
    const SearchResult paused = search(spec, recorded, pause);
    REQUIRE(paused.next);
    CHECK(paused.next->nodes == run.nodes);
    CHECK(paused.suspects.empty());
    recorded.push_back(run);
  }
  CHECK(search(spec, recorded, pause).suspects == named("n[2,9]"));
}

}  // namespace
}  // namespace gpuforensics::fleet
