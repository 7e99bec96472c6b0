#pragma once

#include <vector>

#include "attribute/graph/judged_event.hpp"

namespace gpuforensics::attribute {

using EventGroup = std::vector<const JudgedEvent*>;

/// One finding for a group of like items. Its place is the first's.
Finding make_finding(const EventGroup& group, const Ruleset& ruleset, const incident::Incident& incident);

/// A finding that is to be blamed: its place keeps only what the whole group shares and its cause can name.
Finding make_cause(const EventGroup& group, const Ruleset& ruleset, const incident::Incident& incident,
                   const incident::Attempt* attempt);

/// Live faults that are one fault seen in several places, strongest first.
std::vector<EventGroup> group_faults(const std::vector<JudgedEvent>& items);

/// Groups the items whose sentences differ only in who they are about.
std::vector<EventGroup> group_alike(const EventGroup& items);

/// Fills the verdict's `symptoms` and `interesting`.
void list_consequences(const std::vector<JudgedEvent>& items, const Ruleset& ruleset,
                       const incident::Incident& incident, const incident::Attempt* attempt,
                       Verdict& verdict);

}  // namespace gpuforensics::attribute
