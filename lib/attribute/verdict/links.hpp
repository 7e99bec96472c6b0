#pragma once

#include <vector>

#include "attribute/verdict/findings.hpp"

namespace gpuforensics::attribute {

/// The stored edges as a verdict shows them: each of `faults` and then what follows from it, depth first,
/// with like items folded. Symptoms that nothing explains start chains of their own.
std::vector<Link> list_links(const std::vector<EventGroup>& faults, const std::vector<JudgedEvent>& items,
                             const Ruleset& ruleset, const incident::Incident& incident);

}  // namespace gpuforensics::attribute
