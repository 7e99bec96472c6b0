#pragma once

#include <vector>

#include "attribute/rules/ruleset.hpp"
#include "attribute/verdict/verdict.hpp"

namespace gpuforensics::attribute {

struct Conclusion {
  Verdict verdict;
  /// On each attempt that `verdict` is not about, in order. They lack `other_attempts`, coverage and gaps.
  std::vector<Verdict> other_verdicts;
};

/// The verdict on the first attempt that failed, since retries hide it, or on the one that was asked for.
/// Adds what the rules decoded to the incident's events, so that a timeline can tell it too.
Conclusion conclude(incident::Incident& incident, const Ruleset& ruleset);

}  // namespace gpuforensics::attribute
