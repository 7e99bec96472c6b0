#pragma once

#include <vector>

#include "attribute/graph/judged_event.hpp"

namespace gpuforensics::attribute {

/// Fills the verdict's `terminal_state`, `ending` and `endings`. They rest on what each process did last, and
/// on no choice of a cause.
void describe_endings(const incident::Attempt& attempt, const std::vector<JudgedEvent>& items,
                      Verdict& verdict);

/// Adds to the proof of a stall what the silent rank printed last. It follows the first line of the proof.
void quote_last_lines(const incident::Attempt& attempt, Finding& stall);

}  // namespace gpuforensics::attribute
