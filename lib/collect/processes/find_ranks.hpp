#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collect/processes/job_part.hpp"
#include "collect/processes/process_table.hpp"

namespace gpuforensics::collect {

/// The ranks in `table`, grouped by what started them. A launcher, a wrapper script or a data loader is no
/// rank, though each can have a rank's variables.
std::vector<JobPart> find_job_parts(const ProcessTable& table, const std::string& host);

/// Whether another user's launcher runs, whose ranks the login that made `table` may not look at.
bool has_hidden_launcher(const ProcessTable& table);

/// How many ranks the job has on all nodes, if its variables say.
std::optional<std::int64_t> world_size_of(const ProcessVariables& variables);

/// The same for all ranks of a job, on any node. Two jobs can have the same one.
std::string job_signature(const ProcessVariables& variables);

}  // namespace gpuforensics::collect
