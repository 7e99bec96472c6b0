#pragma once

#include "attribute/rules/ruleset.hpp"
#include "attribute/verdict/attempt_events.hpp"
#include "attribute/verdict/proof.hpp"
#include "attribute/verdict/verdict.hpp"
#include "incident/nodes/node_view.hpp"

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

/// Judges the attempts of one incident, and works out only once what they share.
class AttemptJudge {
 public:
  /// Both must outlive it.
  AttemptJudge(const incident::Incident& incident, const Ruleset& ruleset);

  /// The verdict on one attempt by `events`, or on the nodes alone if `attempt` is null. It leaves out what
  /// concerns the whole input: other attempts, coverage and gaps.
  Judgement judge(const incident::Attempt* attempt, AttemptEvents::Events events) const;

 private:
  const incident::Incident& incident_;
  const Ruleset& ruleset_;
  ProofSources proof_sources_;
  std::vector<incident::NodeView> nodes_;
};

}  // namespace gpuforensics::attribute
