#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/regex.hpp"
#include "extract/job_facts.hpp"

namespace gpuforensics::extract::job {

/// A kind of Kubernetes object that runs a job. matrices/kubernetes.yaml lists them, and explains each field.
struct JobKind {
  struct Phase {
    std::string path;
    std::vector<std::string> values;
    TerminalState state = TerminalState::unknown;
  };

  std::string name;
  std::string kind;
  std::string group;
  std::vector<std::string> labels;
  std::optional<base::Regex> label_suffix;
  std::string pod_names;
  std::string parts;
  std::string restarts;
  std::string failures;
  std::string attempt_label;
  std::vector<Phase> phases;
  std::string outcome;
  std::string ended;
  std::string history;
  bool serves = false;

  /// As kubectl takes it, such as "jobsets.jobset.x-k8s.io".
  std::string resource() const;
};

/// The outermost first.
const std::vector<JobKind>& job_kinds();

/// Of an object or an owner reference. Null for any other kind.
const JobKind* job_kind_of(const base::Json& object);

/// Looks a label up by its name, and gives "" if there is none.
using LabelLookup = std::function<std::string(const std::string&)>;
LabelLookup labels_of(const base::Json& object);

/// The job that an object's labels name, or "".
std::string job_from_labels(const LabelLookup& label);
/// How often its controller had restarted the job when it made a pod with these labels.
int restarts_from_labels(const LabelLookup& label);

/// A regular expression for the names of the pods that the controller of `job` makes, or "" if they are not
/// known.
std::string pod_name_pattern(const base::Json& job);

/// The reference to the object that controls `object`, or else to its first owner. Null JSON if it has none.
const base::Json& owner_of(const base::Json& object);

}  // namespace gpuforensics::extract::job
