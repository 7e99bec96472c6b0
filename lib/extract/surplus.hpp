#pragma once

#include "extract/findings.hpp"

// A tool that runs in a loop must not fill the memory. Of a list that is too long, these keep the first and
// the last quarter of what is allowed, and note that among the problems.
namespace gpuforensics::extract {

void drop_surplus_node_facts(Findings& findings);
/// Also the events, so it must come before a log's own are added: a large job has more of those.
void drop_surplus_tool_output(Findings& findings);

}  // namespace gpuforensics::extract
