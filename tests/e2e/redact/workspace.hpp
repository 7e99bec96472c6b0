#pragma once

#include <string>

#include "base/json.hpp"
#include "support/support.hpp"

namespace gpuforensics::test {

/// A folder in which to run the binary, with a copy of a synthetic example incident in logs/.
class Workspace : public TempDir {
 public:
  explicit Workspace(const std::string& example = {}) {
    if (!example.empty()) run("cp -r " + base::shell_quote(source_path("examples/" + example)) + " logs");
  }

  base::ProcessResult attempt(const std::string& script) const {
    return run_shell("set -eo pipefail\n" + script, path());
  }

  /// Runs a script that must succeed, and returns what it printed.
  std::string run(const std::string& script) const {
    const base::ProcessResult result = attempt(script);
    REQUIRE_MESSAGE(result.ok(), script, "\n", result.out, result.err);
    return result.out;
  }

  base::Json json(const std::string& arguments) const {
    return base::parse_json(run("gpuforensics " + arguments + " --json"), arguments);
  }

  /// Every byte of a .tar.zst, headers included, as other tools see it.
  std::string bytes_of(const std::string& bundle) const { return run("zstd -dc " + bundle); }
};

/// Built at run time, so that no scanner finds it in the source.
inline std::string fake_token(char seed = 'a') {
  std::string token = "ghp_";
  for (int i = 0; i < 12; ++i)
    token += {static_cast<char>('A' + (seed + 7 * i) % 26), seed, static_cast<char>('0' + i % 10)};
  return token;
}

}  // namespace gpuforensics::test
