#pragma once

#include <string>

#include "extract/event.hpp"

namespace gpuforensics::extract {

enum class Role {
  fact,     // describes the job or a node, and is not abnormal
  notice,   // abnormal, and blames nothing unless a rule promotes it
  symptom,  // shows that the job failed, but follows from something else
  fault,    // can be the root cause
};

/// What a kind of event means, as rulesets/ declares it.
struct Kind {
  std::string id;
  Role role = Role::notice;
  /// It describes a node rather than the job, so it belongs to no attempt.
  bool on_node = false;
  /// A clause with {field} placeholders, such as "{who} ran out of GPU memory".
  std::string says;
  /// Defaults for its events' fields: cause, weight, confidence and any of the ruleset's own.
  Fields defaults;
  std::string place;  // "file:line" of its declaration
};

}  // namespace gpuforensics::extract
