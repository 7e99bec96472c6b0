#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "collect/context.hpp"
#include "collect/processes/process_table.hpp"
#include "collect/transports/shell.hpp"

namespace gpuforensics::collect {

/// What a login can see and do on a node, and how the node's clock stands.
struct NodeAccess {
  std::int64_t uid = -1;
  /// Only where sudo was asked for.
  bool can_sudo = false;
  /// "nvidia" and "amd". Empty if the node shows no GPU.
  std::set<std::string> gpu_vendors;
  /// NVIDIA's GPUs that this login may open, and those that the node has and it may not.
  std::uint64_t visible_gpus = 0;
  std::uint64_t hidden_gpus = 0;
  /// What to add to the node's time to get the collector's.
  std::optional<base::Duration> clock_offset;
  base::Duration clock_uncertainty{};

  bool is_root() const { return uid == 0; }
};

NodeAccess find_node_access(Shell& shell, const Config& config);

/// A program that a probe needs and the node has.
struct Program {
  enum ForRoot {
    unsafe,   // sudo's PATH lacks it, and a third user could have changed it
    trusted,  // sudo's PATH lacks it, and only root and this login could have
    in_path,
  };

  std::string folder;
  /// It was found in the job's PATH, and is not in the login's.
  bool is_jobs = false;
  ForRoot for_root = unsafe;
};

using Programs = std::map<std::string, Program, std::less<>>;

/// `job_settings` is shell text that sets $ranks.
Programs find_programs(Shell& shell, const NodeAccess& access, const std::string& job_settings,
                       const Context& context);

/// As root where sudo may be used. Empty if the node did not answer. `job_variable` is listed besides the
/// usual.
ProcessTable list_processes(Shell& shell, const NodeAccess& access, const std::string& job_variable,
                            const Config& config);

}  // namespace gpuforensics::collect
