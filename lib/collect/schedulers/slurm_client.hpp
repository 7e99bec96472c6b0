#pragma once

#include <string>
#include <vector>

#include "collect/schedulers/scheduler.hpp"

namespace gpuforensics::collect {

/// One of Slurm's clients. Times go in as UTC and come out as seconds since 1970, whatever the user's
/// settings. It asks `cluster` or, if that is empty, the one in SLURM_CLUSTERS or else this machine's.
base::Process slurm_command(std::vector<std::string> argv, const std::string& cluster = {});

/// A time for `slurm_command`.
std::string slurm_time(base::Time time);

/// Merges what the controller still holds with what accounting remembers. Either is enough.
std::vector<ListedJob> list_slurm_jobs(const JobQuery& query, const Context& context);

}  // namespace gpuforensics::collect
