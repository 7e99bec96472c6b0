#pragma once

#include "extract/findings.hpp"

// A tool that runs in a loop must not fill the memory. Of a list that is too long, these keep the first and
// the last quarter of what is allowed, and note that among the problems.
namespace gpuforensics::extract {

void drop_surplus_node_facts(Findings& findings);
/// Also thins the events. Call it before a log's own events are added, since a large job rightly has more of
/// those than this allows.
void drop_surplus_tool_output(Findings& findings);

}  // namespace gpuforensics::extract
