#pragma once

#include "bundle/read/plan.hpp"
#include "bundle/read/read_state.hpp"

namespace gpuforensics::bundle {

/// Gives `sink` each wanted file of the planned input as it lies there, under its final name. A bundle counts
/// as the files in it.
void traverse(ReadState& reading, InputPlan plan, Purpose purpose, const MemberSink& sink);

}  // namespace gpuforensics::bundle
