#pragma once

#include <vector>

#include "attribute/graph/judged_event.hpp"

namespace gpuforensics::attribute {

/// Fills `actions`: drain, the cheapest repair that reaches the fault, and how to prove it. A node whose
/// driver demands a repair is added to `exclude_hosts` whatever the cause. `root` is null if nothing is
/// blamed.
void plan_actions(const std::vector<JudgedEvent>& items, const JudgedEvent* root, const Ruleset& ruleset,
                  const incident::Incident& incident, Verdict& verdict);

/// Takes back the advice to resubmit where the job's last attempt completed, or a later one is running.
void withhold_resubmission(const Ruleset& ruleset, Verdict& verdict);

}  // namespace gpuforensics::attribute
