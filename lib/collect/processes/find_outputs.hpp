#pragma once

#include <functional>
#include <optional>
#include <string>

#include "collect/processes/job_part.hpp"
#include "collect/processes/process_table.hpp"

namespace gpuforensics::collect {

/// Calls a function of matrices/collect/queries.sh on the node. Gives nothing if that stalled.
using NodeQuery = std::function<std::optional<std::string>(const std::string& call)>;

/// Follows the stdout and stderr of the part's ranks and launchers, through pipes into programs such as tee,
/// and fills in `part.outputs` and `part.missed`. Only regular files count: reading a pipe or a terminal
/// would take the bytes from whoever they were meant for.
void find_outputs(JobPart& part, const ProcessTable& table, const NodeQuery& query);

}  // namespace gpuforensics::collect
