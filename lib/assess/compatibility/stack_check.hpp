#pragma once

#include <string>
#include <utility>
#include <vector>

#include "assess/compatibility/judgement.hpp"
#include "base/json_fwd.hpp"

namespace gpuforensics::assess {

/// The nodes of which a constraint says the same.
struct StackFinding {
  ConstraintJudgement judgement;
  /// Each node with its own line. A node that the evidence does not name is "".
  std::vector<std::pair<std::string, extract::Citation>> nodes;
  /// The job's error that this explains. It has no file if the job did not fail so.
  extract::Citation explained_error;

  std::vector<std::string> hosts() const;
};

struct ConstraintResult {
  std::string id;
  std::string title;
  Health status = Health::not_applicable;
  /// The gravest first, without the nodes to which the constraint does not apply.
  std::vector<StackFinding> findings;
  std::string advice;  // if it warned or failed
};

struct StackCheck {
  Health status = Health::not_applicable;  // that of its gravest constraint
  std::vector<std::string> hosts;
  std::vector<ConstraintResult> constraints;
  std::string days_read;
};

StackCheck check_stacks(const StackData& data, const std::vector<InstalledStack>& stacks);

/// A finding in a clause: what is so, where, and the error that it explains.
std::string describe(const StackFinding& finding);
/// The gpuforensics.stack_check/1 document.
base::Json to_json(const StackCheck& check);

}  // namespace gpuforensics::assess
