#pragma once

#include <array>

#include "attribute/graph/judged_event.hpp"

namespace gpuforensics::attribute {

/// The names in a workload's `words`.
inline constexpr std::array job_word_names{
    "job_id",           // the id that `collect --job` takes
    "scheduler_job",    // the id as the scheduler's own commands take it
    "namespace",        // of a job in Kubernetes
    "work_dir",         // the folder that the job ran in
    "script",           // the path of its batch script
    "submit_words",     // what followed sbatch or qsub, if that can be given again
    "script_in_input",  // the one file in the input that is a batch script of this scheduler
    "zone_known",       // present unless the zone of the evidence's times is only assumed
};

/// Fills the workload's `scheduler`, `node_names`, `pod_hosts` and `words`. `attempt` is null if there is
/// only node evidence.
void describe_platform(const incident::Incident& incident, const incident::Attempt* attempt,
                       const std::vector<JudgedEvent>& items, const Ruleset& ruleset, Workload& workload);

/// The vendor of the GPU that `item` is about: the one that it states, the one whose driver or tool reported
/// it, or else `otherwise`.
std::string gpu_vendor_of(const JudgedEvent& item, const Ruleset& ruleset, const std::string& otherwise);

}  // namespace gpuforensics::attribute
