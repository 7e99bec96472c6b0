#pragma once

#include <cstdlib>
#include <string>

#include "support/collected.hpp"
#include "support/support.hpp"

namespace gpuforensics::test {

/// Ends the test unless it runs under testbed/run: outside, these commands would reach real clusters.
inline std::string testbed_path(const std::string& relative) {
  const char* root = std::getenv("TESTBED");
  REQUIRE_MESSAGE(root != nullptr, "Run this through ctest, or tests/services/testbed/run.");
  return root + ("/" + relative);
}

/// Runs a script as root in the shared folder, requires it to work, and returns what it printed, trimmed.
/// $SOURCE is the source tree.
inline std::string in_testbed(const std::string& script) {
  const auto result =
      run_shell("set -e; SOURCE=" + base::shell_quote(source_path()) + "\n" + script, testbed_path("shared"));
  REQUIRE_MESSAGE(result.status == 0, script, "\n", result.out, result.err);
  return std::string(base::trim(result.out));
}

inline void install_gpu_stand_ins() {
  in_testbed("install \"$SOURCE/tests/support/stand-ins/nvidia-smi\" $TESTBED/bin");
}

struct LiveRun {
  base::Json report;
  Collected bundle;

  std::string at(std::string_view path) const { return base::json_text(report, path); }
};

/// `user` is a prefix of the command.
inline LiveRun collect_live(const std::string& arguments, const std::string& user = "as-trainer") {
  static int count = 0;
  const std::string folder = testbed_path("shared/bundle-" + std::to_string(++count));
  const std::string report = in_testbed(user + " gpuforensics collect --json -o " + folder + " " + arguments);
  in_testbed("gpuforensics verify " + folder);
  return {base::parse_json(report, "the report"), Collected(folder)};
}

}  // namespace gpuforensics::test
