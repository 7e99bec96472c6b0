#pragma once

#include <vector>

#include "attribute/graph/job_relevance.hpp"
#include "attribute/graph/judged_event.hpp"
#include "attribute/rules/ruleset.hpp"

namespace gpuforensics::attribute {

/// Runs every rule once, in order, over the items that are still live. Returns the rules that fired.
std::vector<Firing> run_rules(const Ruleset& ruleset, const JobRelevance& reach,
                              std::vector<JudgedEvent>& items);

}  // namespace gpuforensics::attribute
