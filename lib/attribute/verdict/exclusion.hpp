#pragma once

#include <vector>

#include "attribute/verdict/findings.hpp"
#include "attribute/verdict/proof.hpp"

// Which nodes a verdict takes out of service.
namespace gpuforensics::attribute {

/// Gives each cause its proof, and keeps in `exclude_hosts` only the nodes that have one. A driver's demand
/// that has none is removed from its item. `faults` are the root cause and then the other causes.
void require_proof(const std::vector<EventGroup>& faults, const Ruleset& ruleset, const ProofSources& sources,
                   std::vector<JudgedEvent>& items, Verdict& verdict);

/// Where the root cause blames a node without proof, replaces its repair by the step that would prove it.
void withhold_unproven_repair(const Ruleset& ruleset, Verdict& verdict);

/// Adds to `exclude_hosts`, `other_attempts` and the actions what the verdicts on `others` hold against
/// nodes.
void exclude_for_other_attempts(const std::vector<const Verdict*>& others, const Ruleset& ruleset,
                                Verdict& verdict);

/// For a collection that was cut short, the hosts that it had finished with. None if anything is damaged.
std::vector<std::string> wholly_collected_hosts(const bundle::InputReport& input);

}  // namespace gpuforensics::attribute
