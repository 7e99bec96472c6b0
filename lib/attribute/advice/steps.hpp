#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "attribute/rules/ruleset.hpp"

// From the rule files' steps to actions that can be pasted. gpuforensics-rules(5) lists the fields.
namespace gpuforensics::attribute {

/// The finding's port as Mellanox's tools take it, or "" if nothing shows that the adapter is one of theirs.
std::string mellanox_port(const Finding& finding);

/// The steps of a remedy, in the version for this scheduler or else this GPU vendor, or else the plain one.
/// Where the vendor is unknown, a remedy that only one vendor has is that vendor's. Null if there is none.
const std::vector<ActionTemplate>* find_remedy(std::string_view name, std::string_view scheduler,
                                               std::string_view vendor, const Ruleset& ruleset);

/// False if the step needs a field that is unknown, or has nothing to say.
bool step_applies(const ActionTemplate& step, const Finding& finding, const Ruleset& ruleset,
                  const Verdict& verdict);

/// A step with the finding's host and device filled in. The command is left out if it would need a value
/// that is unknown, or one that a shell on either side of ssh would not take as a plain word.
Action make_action(const ActionTemplate& step, const Finding& finding, const Ruleset& ruleset,
                   const Verdict& verdict);

/// The steps that apply of a remedy for the verdict's root cause.
std::vector<Action> remedy_actions(std::string_view name, const Ruleset& ruleset, const Verdict& verdict);

/// Only the commands of an action: those of the snippet `name`, aimed at `hosts`, or at all of the job's if
/// there are none.
Action snippet_commands(std::string_view name, const std::vector<std::string>& hosts, const Ruleset& ruleset,
                        const Verdict& verdict);

}  // namespace gpuforensics::attribute
