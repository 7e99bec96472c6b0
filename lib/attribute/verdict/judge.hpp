#pragma once

#include "attribute/rules/ruleset.hpp"
#include "attribute/verdict/verdict.hpp"

namespace gpuforensics::attribute {

/// What the early rules decoded from one of the incident's events, such as an Xid's meaning.
struct DecodedFields {
  const incident::PlacedEvent* event = nullptr;
  extract::Fields fields;
};

struct Judgement {
  Verdict verdict;
  std::vector<DecodedFields> decoded;
};

/// The verdict on one attempt, or on the nodes alone if `attempt` is null. It leaves out what concerns the
/// whole input: other attempts, coverage and gaps.
Judgement judge(const incident::Incident& incident, const incident::Attempt* attempt, const Ruleset& ruleset);

}  // namespace gpuforensics::attribute
