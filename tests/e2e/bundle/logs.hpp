#pragma once

#include <string>

#include "support/support.hpp"

namespace gpuforensics::test {

/// A synthetic kernel log that ends in a fault.
inline const std::string lost_gpu_log =
    "2026-03-04T02:14:34.000000+00:00 gpu07 kernel: NVRM: Xid (PCI:0000:5d:00): 79, pid=4121, name=python, "
    "GPU has fallen off the bus.\n";

/// Runs a script that must succeed, and returns what it printed.
inline std::string run_in(const TempDir& dir, const std::string& script) {
  const base::ProcessResult result = run_shell("set -eo pipefail\n" + script, dir.path());
  REQUIRE_MESSAGE(result.ok(), script, "\n", result.out, result.err);
  return result.out;
}

}  // namespace gpuforensics::test
