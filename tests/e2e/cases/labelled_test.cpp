#include <filesystem>
#include <set>

#include "base/json.hpp"
#include "base/system/file.hpp"
#include "score.hpp"
#include "simulator/options.hpp"
#include "support/support.hpp"
#include "support/verdicts.hpp"

namespace gpuforensics::test {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> files_under(const fs::path& folder) {
  std::set<fs::path> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.insert(entry.path());
  }
  return files;
}

base::Json read_label(const fs::path& path) { return base::parse_json(base::read_file(path), path); }

/// Returns the verdict, having checked it and that the bundle's is the same.
base::Json check_case(const fs::path& evidence, const base::Json& expected) {
  const TempDir scratch;
  // The copy hides the case's name.
  fs::copy(evidence, scratch.path("input"), fs::copy_options::recursive);
  const auto verdict_on = [&](const std::string& input) {
    std::vector<std::string> arguments{"attribute", scratch.path(input)};
    for (const base::Json& flag : base::json_items(expected, "args"))
      arguments.push_back(base::json_text(flag));
    return with_input_unnamed(run_json(arguments), scratch.path(input));
  };
  base::Json verdict = verdict_on("input");
  CHECK(misses(verdict, expected) == "");

  std::vector<std::string> collect{"collect", scratch.path("input"), "-o", scratch.path("bundle.tar.zst")};
  for (const base::Json& flag : base::json_items(expected, "args")) collect.push_back(base::json_text(flag));
  const base::ProcessResult collected = run_cli(collect);
  REQUIRE_MESSAGE(collected.status == 0, collected.err);
  // A bundle holds only the evidence, so it counts no other files.
  const auto without_counts = [](base::Json one) {
    one.erase("coverage");
    return one;
  };
  CHECK(base::Json::diff(without_counts(verdict), without_counts(verdict_on("bundle.tar.zst"))).dump() ==
        "[]");
  return verdict;
}

base::Json example_verdict(const std::string& name) {
  return run_json({"attribute", source_path("examples/" + name)});
}

TEST_CASE("every labelled case is right, from its folder and from its bundle") {
  std::size_t cases = 0;
  for (const fs::path& label : files_under(source_path("tests/cases"))) {
    if (label.filename() != "expected.json" || cases++ % sample_step != 0) continue;
    INFO(label.parent_path().string());
    check_case(label.parent_path() / "input", read_label(label));
  }
  CHECK(cases >= 130);
}

TEST_CASE("every example gets its verdict and its actions") {
  const std::set<fs::path> labels = files_under(source_path("tests/examples"));
  CHECK(labels.size() >= 8);
  for (const fs::path& label : labels) {
    INFO(label.stem().string());
    const base::Json verdict = check_case(source_path("examples") / label.stem(), read_label(label));
    if (verdict["hardware_implicated"] == true) CHECK(verdict["actions"].at(0)["kind"] == "drain");
  }
}

TEST_CASE("every example is what its scenario writes") {
  for (const fs::path& label : files_under(source_path("tests/examples"))) {
    INFO(label.stem().string());
    const fs::path folder = source_path("examples") / label.stem();
    simulator::Files stored;
    for (const fs::path& file : files_under(folder))
      stored[file.lexically_relative(folder)] = base::read_file(file);
    CHECK((stored ==
           simulator::simulate(simulator::parse_scenario(base::json_text(read_label(label), "scenario")))
               .files));
  }
}

TEST_CASE("the other nodes' errors stay visible as symptoms of a bad NVLink") {
  const base::Json verdict = example_verdict("nvlink-signal-integrity");
  for (const char* part : {"node-01", "node-03", "node-04", "Connection closed by remote peer", "status=12",
                           "Watchdog caught"}) {
    CHECK_CONTAINS(verdict["symptoms"].dump(), part);
  }
}

TEST_CASE("a launch failure with no kernel log names a rank and claims no component") {
  const base::Json verdict = example_verdict("launch-failure");
  CHECK(verdict["root_cause"]["time"] == "2026-03-04T02:14:34Z");
  CHECK(verdict["sub_domain"].is_null());
  CHECK(verdict["hardware_implicated"].is_null());
  std::vector<std::string> candidates;
  for (const base::Json& candidate : verdict["candidates"]) candidates.push_back(candidate["sub_domain"]);
  CHECK(candidates == std::vector<std::string>{"gpu_off_bus", "gpu_memory", "cuda_fault"});
}

}  // namespace
}  // namespace gpuforensics::test
