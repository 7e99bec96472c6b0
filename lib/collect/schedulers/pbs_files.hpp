#pragma once

#include <string>
#include <vector>

#include "collect/context.hpp"
#include "collect/workload.hpp"
#include "extract/pbs/pbs.hpp"

namespace gpuforensics::collect {

/// The shell patterns of those outputs of a running job that can be read from any machine. By default there
/// are none: PBS holds the output on the job's first node until the job ends.
std::vector<std::string> visible_pbs_outputs(const extract::job::PbsRun& job);

/// Gives `workload` its owner, its folder and its files, and stores the script. `job` has no attributes if
/// the server has forgotten it, and `latest` is the record of its last run.
void find_pbs_files(const extract::job::PbsRun& job, const extract::SchedulerRecord& latest,
                    Workload& workload, const Context& context);

}  // namespace gpuforensics::collect
