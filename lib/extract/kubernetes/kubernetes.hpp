#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "extract/findings.hpp"

// What Kubernetes reports means the same whether it was saved as an object or as kubectl's text.
namespace gpuforensics::extract::job {

/// A reason that Kubernetes gave: a condition, an Event, or a pod's or container's status.
struct KubeReason {
  Citation citation;
  std::string reason;
  std::string message;
  std::string time;
};

/// One run of a container.
struct ContainerRun {
  KubeReason end;
  std::string started;
  std::optional<std::int64_t> exit_code;  // empty while it runs
};

struct Pod {
  Citation citation;
  std::string name;
  std::string node;
  std::string address;
  std::string hostname;
  std::string job;  // empty if no label or owner names one
  std::string phase;
  std::string started;
  std::string image;
  int gpus = 0;
  int restarts = 0;
  /// It belongs to the node or to a service, not to a job.
  bool is_service = false;
  std::vector<ContainerRun> runs;
  std::vector<ContainerRun> earlier_runs;
  std::vector<KubeReason> reasons;
  std::string name_space;
};

/// Adds each pod's aliases and events, and a record for each attempt of each job that the pods belong to.
void report_pods(const std::vector<Pod>& pods, Findings& findings);

/// What a reason was given about.
struct KubeSubject {
  std::string job;
  std::string pod;
  std::string node;
};

/// How a reason ends a job: `unknown` if it does not.
TerminalState state_for_reason(const KubeReason& reason);

/// Adds an event if the reason shows a cause, and returns how it ends a job: `unknown` if it does not.
TerminalState report_reason(const KubeReason& reason, const KubeSubject& subject, Findings& findings);

/// Adds an event if a node's condition is abnormal.
void report_node_condition(const std::string& node, std::string_view type, std::string_view status,
                           const KubeReason& reason, Findings& findings);

}  // namespace gpuforensics::extract::job
