#pragma once

#include "attribute/graph/judged_event.hpp"

// The edges between items: each has at most one item that explains it.
namespace gpuforensics::attribute {

/// The live item that explains `item`, or null. An item that was merged stands for the one it was merged
/// into.
const JudgedEvent* cause_of(const JudgedEvent& item);

/// Where the chain of causes above `item` ends: at a root cause, at a symptom that nothing explains, or at
/// `item` itself.
const JudgedEvent& origin_of(const JudgedEvent& item);

/// What every row of the propagation table asks of a cause, besides its own columns.
bool may_explain(const JudgedEvent& cause, const JudgedEvent& effect);

}  // namespace gpuforensics::attribute
