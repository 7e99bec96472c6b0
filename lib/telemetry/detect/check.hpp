#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/system/threads.hpp"
#include "telemetry/series/recording.hpp"

// The analysis as a check of a cluster: over a window of time, and of nodes that ought to report.
namespace gpuforensics::telemetry {

struct CheckScope {
  std::optional<base::Time> since;
  std::optional<base::Time> until;
  /// Nodes that are silent if the data has nothing of them.
  std::vector<std::string> nodes;
  /// Where the data came from, if not from files. A server should have samples up to `until`.
  std::string server;
};

/// Analyses what came up to the window's end. The report keeps the events that reach into the window, and
/// each detachment that is not over. Throws if no sample is as early as the window's end.
Report check(Dataset dataset, const CheckScope& scope, const Options& options, base::ThreadPool& pool);

/// `report` for node_exporter's textfile collector. `is_complete` says that all metrics could be read.
std::string check_textfile(const Report& report, bool is_complete, base::Time now);
constexpr const char* check_textfile_signature = "# HELP gpuforensics_telemetry_";

}  // namespace gpuforensics::telemetry
