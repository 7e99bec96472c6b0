#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "attribute/analysis.hpp"
#include "fleet/remediate/policy.hpp"

namespace gpuforensics::fleet {

/// An empty path or command switches its feature off.
struct WatchSettings {
  /// As the scheduler knows it.
  std::string host;
  /// What the machine calls itself, which is the name in its syslog.
  std::string machine_name;
  std::string state;
  std::string kernel_log = "/dev/kmsg";
  std::string ports = "/sys/class/infiniband";
  std::string maintenance_command;
  base::Duration maintenance_interval = std::chrono::minutes(1);
  /// How long a fault that can pass by itself marks the node.
  base::Duration forget_after = std::chrono::hours(24);
  std::shared_ptr<const attribute::Ruleset> ruleset;

  std::string textfile;
  /// Lets the metrics replace a file that holds something else, unless it is the log, the state or among
  /// these.
  bool force = false;
  std::vector<std::string> other_inputs;
  bool node_condition = false;
  std::string collect_folder;
  /// The least time between two bundles.
  base::Duration collect_interval = std::chrono::hours(1);
  std::optional<RemediationPolicy> policy;
  /// Without it the node condition and drains are only announced.
  bool apply = false;
  Cancelled cancelled;
};

}  // namespace gpuforensics::fleet
