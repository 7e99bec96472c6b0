#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "assess/compatibility/installed.hpp"
#include "assess/compatibility/stack_data.hpp"
#include "assess/triage.hpp"

namespace gpuforensics::assess {

/// What one constraint says of one node.
struct ConstraintJudgement {
  Health status = Health::not_applicable;
  std::string summary;  // a clause, without the host
  extract::Citation source;
  References references;
  /// The status is unknown because the data ends before this version or build, so no evidence would settle
  /// it.
  bool is_beyond_data = false;
};

/// A node, and whether its job failed with the error that a breach of the constraint gives.
struct JudgedNode {
  const StackData& data;
  const InstalledStack& stack;
  bool error_fits = false;
};

ConstraintJudgement judge_fabric_manager(const JudgedNode& node);
ConstraintJudgement judge_gpu_driver(const JudgedNode& node);
ConstraintJudgement judge_cuda_runtime(const JudgedNode& node);
ConstraintJudgement judge_torch_build(const JudgedNode& node);

/// The judgement for versions that break a constraint. It is only a warning if `has_worked` shows that the
/// stack runs all the same, and the job's error does not say otherwise.
ConstraintJudgement breach(const JudgedNode& node, bool has_worked, ConstraintJudgement found);

/// The judgement for a version of "driver", "cuda" or "torch" that is newer than the data.
std::optional<ConstraintJudgement> newer_than_data(const StackData& data, const std::string& component,
                                                   std::string_view title, const CitedValue& version);

}  // namespace gpuforensics::assess
