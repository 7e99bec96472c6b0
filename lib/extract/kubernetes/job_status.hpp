#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "extract/kubernetes/kubernetes.hpp"

namespace gpuforensics::extract::job {

/// What the status of a Kubernetes job object says, whatever its kind. Times are as written, or empty.
struct JobStatus {
  struct Attempt {
    std::string start;
    std::string end;
  };

  TerminalState state = TerminalState::unknown;
  /// Its own word for how it ended, such as "BackoffLimitExceeded". Empty if it has not.
  std::string ending;
  std::string start;
  std::string end;
  std::optional<int> restarts;
  /// The attempts that were restarted, where it keeps their times. `start` is then that of the last.
  std::vector<Attempt> earlier;
  /// The reasons that it gives for failing. They have no citations.
  std::vector<KubeReason> failures;
  /// The node that Kueue found unhealthy.
  std::string lost_node;
};

JobStatus job_status_of(const base::Json& object);

/// The reason, message and time in a condition, an Event or a container's state. It has no citation.
KubeReason kube_reason_of(const base::Json& object);

}  // namespace gpuforensics::extract::job
