#pragma once

#include "attribute/rules/ruleset.hpp"

namespace gpuforensics::attribute {

/// Fills the verdict's `coverage` and `gaps`. `attempt` is null if there is only node evidence.
void describe_evidence(const incident::Incident& incident, const incident::Attempt* attempt,
                       const Ruleset& ruleset, Verdict& verdict);

}  // namespace gpuforensics::attribute
