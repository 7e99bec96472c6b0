#include "assess/drift.hpp"

#include <fmt/core.h>

#include <vector>

#include "base/system/file.hpp"
#include "support/support.hpp"
#include "unit/assess/evidence.hpp"

namespace gpuforensics::test {
namespace {

std::string differences_in(const assess::Drift& drift) {
  std::vector<std::string> lines;
  lines.reserve(drift.differences.size());
  for (const assess::Difference& difference : drift.differences)
    lines.push_back(assess::describe(difference));
  return base::join(lines, "\n");
}

std::string gaps_in(const assess::Drift& drift) {
  std::string text;
  for (const assess::NotCollected& gap : drift.not_collected) {
    text += fmt::format("{} {} {}: {}\n", gap.in_baseline ? "baseline" : "input",
                        assess::name_of(gap.section), base::join(gap.hosts, ","), base::join(gap.names, ","));
  }
  return text;
}

assess::Drift among_nodes(const Files& files) {
  return assess::drift_between_nodes(attribute::analyse_texts(files), built_in_catalogue());
}

assess::Drift since(const Files& good, const Files& bad) {
  return assess::drift_between_runs(attribute::analyse_texts(good), attribute::analyse_texts(bad),
                                    built_in_catalogue());
}

assess::Drift against(const std::string& lock, const Files& files) {
  return assess::drift_from_lock(assess::parse_lock(lock, "stack.lock"), attribute::analyse_texts(files),
                                 built_in_catalogue());
}

}  // namespace

TEST_CASE("the node that differs from the majority") {
  const Files all = complete_evidence();
  CHECK(among_nodes(all).passes());
  CHECK(differences_in(among_nodes(changed(all, "gpu01/smi", "550.90.07", "535.161.08"))) ==
        "driver is 535.161.08 on gpu01, against 550.90.07 on gpu[02-03]");
  CHECK(differences_in(among_nodes(with(all, "gpu03/env.txt", "NCCL_ALGO=Ring\n"))) ==
        "NCCL_ALGO is Ring on gpu03, against not set on gpu[01-02]");
  const assess::Drift split =
      among_nodes(changed(without(all, "gpu03/smi"), "gpu01/smi", "550.90.07", "535.161.08"));
  CHECK(split.differences.at(0).even_split);
  CHECK_CONTAINS(among_nodes({{"smi.txt", all.at("gpu01/smi.txt")}}).inconclusive, "one node");
}

TEST_CASE("what was not collected is neither changed nor unchanged") {
  const Files all = complete_evidence();
  const assess::Drift one_lacks = among_nodes(without(all, "gpu03/env"));
  CHECK(one_lacks.differences.empty());
  CHECK_CONTAINS(gaps_in(one_lacks), "input variables gpu03: NCCL_DEBUG");
  const assess::Drift good_lacks = since(without(all, "/smi"), all);
  CHECK(good_lacks.differences.empty());
  CHECK_CONTAINS(gaps_in(good_lacks), "baseline versions : cuda_driver,driver,vbios");
  for (const assess::Unchanged& same : good_lacks.unchanged) CHECK(same.name != "driver");
}

TEST_CASE("good against bad") {
  const Files good = with(complete_evidence(), "gpu01/topo.txt",
                          "\tGPU0\tNIC0\tCPU Affinity\nGPU0\t X \tPXB\t0-55\t0\nNIC0: mlx5_0\n");
  const std::vector<std::pair<Files, std::string>> cases{
      {good, ""},
      {changed(good, "logs/", "2.22.3", "2.23.4"), "nccl is 2.23.4"},
      {changed(good, "env", "NCCL_DEBUG=INFO\n", ""), "NCCL_DEBUG is not set on gpu[01-03], against INFO"},
      {changed(good, "topo", "PXB", "SYS"), "GPU0 to mlx5_0 is SYS on gpu01, against PXB"},
      {changed(changed(good, "logs/", "network IB", "network Socket"), "logs/", "NET/IB", "NET/Socket"),
       "network is Socket"},
  };
  for (const auto& [bad, wanted] : cases) {
    const assess::Drift drift = since(good, bad);
    CHECK_CONTAINS(differences_in(drift), wanted);
    CHECK(drift.passes() == wanted.empty());
  }
  const Files mixed = changed(good, "gpu02/tools", "28.41", "28.39");
  CHECK(since(mixed, mixed).passes());
}

TEST_CASE("a lock file") {
  const Files all = complete_evidence();
  const std::string written =
      assess::lock_text(assess::pin_stack(attribute::analyse_texts(all), built_in_catalogue()));
  CHECK(against(written, all).passes());
  CHECK(differences_in(against(written, changed(all, "/tools", "Rate: 400", "Rate: 200"))) ==
        "mlx5_0 rate is 200 on gpu[01-03], against 400");

  const std::string edited = base::read_file(source_path("tests/fixtures/assess/stack-1.lock"));
  CHECK(against(edited, changed(all, "/smi", "550.90.07", "550.127.05")).passes());
  CHECK_CONTAINS(differences_in(against(edited, with(all, "gpu02/env.txt", "NCCL_P2P_DISABLE=1\n"))),
                 "is 1 on gpu02, against not set");
  CHECK(against(edited, without(all, "/smi")).inconclusive == "1 pinned value was collected on no node");
  CHECK_CONTAINS(error_from([] { assess::parse_lock("schema: gpuforensics.lock/2\n", "l"); }),
                 "newer gpuforensics");
  CHECK_CONTAINS(
      error_from([] { assess::parse_lock("schema: gpuforensics.lock/1\nversion: {a: 1}\n", "l"); }),
      "versions");
}

}  // namespace gpuforensics::test
