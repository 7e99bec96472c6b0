#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "assess/lock.hpp"
#include "base/time.hpp"

namespace gpuforensics::fleet {

/// A site's certification suite, as gpuforensics-thresholds(5) describes it. A check that is absent is not
/// made. `run` is the command that gets a check's evidence from live nodes.
struct Thresholds {
  struct Triage {
    std::vector<std::string> questions{"hardware", "fabric", "software"};
    std::vector<std::string> skip;  // ids of checks
    bool allow_warnings = true;
  };
  struct Diagnostic {
    std::string run;
    bool allow_warnings = true;
  };
  struct Bandwidth {
    std::string run;
    /// In GB/s, by the number of nodes in the run. 0 stands for any other number.
    std::map<std::size_t, double> least;
    /// Judge the best message size and not the average of all.
    bool peak = false;
  };
  struct Training {
    std::string run;
    std::optional<double> max_step_seconds;
    std::optional<double> min_goodput;
  };

  std::string file;
  std::optional<Triage> triage;
  std::string lock;                  // the path of a lock file
  std::optional<assess::Lock> pins;  // what it holds, once `prepare_to_judge` has read it
  std::optional<Diagnostic> dcgm_diag;
  std::optional<Bandwidth> nccl_tests;
  std::optional<Training> training;
  base::Duration timeout = std::chrono::minutes(30);
};

/// Throws with the file and line of a mistake.
Thresholds load_thresholds(const std::string& path);
/// Reads the lock file. Throws for a suite that could not fail: no check, or a measurement with no limit.
void prepare_to_judge(Thresholds& thresholds);
std::string thresholds_yaml(const Thresholds& thresholds);

}  // namespace gpuforensics::fleet
