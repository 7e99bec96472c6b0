#pragma once

#include <vector>

#include "attribute/graph/judged_event.hpp"

namespace gpuforensics::attribute {

/// A step with the finding's host and device filled in. The command is left out if it would need a value
/// that is unknown, or one that a shell on either side of ssh would not take as a plain word.
Action make_action(const ActionTemplate& step, const Finding& finding, const Verdict& verdict);

/// Fills `actions`: drain, the cheapest repair that reaches the fault, and how to prove it. A node whose
/// driver demands a repair is added to `exclude_hosts` whatever the cause. `root` is null if nothing is
/// blamed.
void plan_actions(const std::vector<JudgedEvent>& items, const JudgedEvent* root, const Ruleset& ruleset,
                  const incident::Incident& incident, Verdict& verdict);

}  // namespace gpuforensics::attribute
