#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.hpp"
#include "collect/processes/process_table.hpp"

namespace gpuforensics::collect {

struct RankProcess {
  Pid pid = 0;
  /// Empty if only the process itself knows it, as under torch.multiprocessing.spawn.
  std::optional<std::int64_t> rank;
};

/// A regular file that a process of the job prints to.
struct OutputFile {
  /// "PID/fd/N". The file is read through this, since its path may be gone or be a container's.
  std::string descriptor;
  std::string path;
  /// The node's boot id, and where the file lies there.
  std::string machine;
  std::string file_system;
  std::string device;
  std::string inode;
  base::Time mtime;
  /// How long ago it was last written.
  base::Duration silence{};
};

/// Output that cannot be taken.
struct MissedOutput {
  std::string reason;
  std::string remedy;

  bool operator==(const MissedOutput&) const = default;
};

/// Processes on one node that belong to one job and were started together.
struct JobPart {
  std::string host;
  std::int64_t uid = -1;
  std::vector<RankProcess> ranks;
  /// What started them, such as torchrun, the nearest first.
  std::vector<Pid> launchers;
  bool launcher_stops_ranks = false;
  /// Those of one of the ranks.
  ProcessVariables variables;
  base::Duration age{};
  bool is_python = false;

  /// Filled in by `find_outputs`.
  std::vector<OutputFile> outputs;
  std::vector<MissedOutput> missed;
  /// False if the operator has given the logs already.
  bool is_output_wanted = true;
};

}  // namespace gpuforensics::collect
