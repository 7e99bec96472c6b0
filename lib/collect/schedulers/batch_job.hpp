#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collect/context.hpp"
#include "collect/probes/job_paths.hpp"

// What Slurm, PBS and LSF have in common: a job is a user's script, submitted from a folder.
namespace gpuforensics::collect {

/// A user, as this machine knows them.
struct JobOwner {
  std::optional<std::int64_t> uid;
  std::string name;
  std::string home;
};
JobOwner owner_with_uid(std::optional<std::int64_t> uid);
JobOwner owner_named(const std::string& name);

/// Gives `workload` its owner. Returns USER and HOME, as the job's script finds them.
Variables set_owner(const JobOwner& owner, Workload& workload);

/// A command that prints the first of `words` that names a script in `folder`. Anyone but the job's owner
/// reads only the owner's files.
std::vector<std::string> script_on_disk_command(const std::string& folder, std::optional<std::int64_t> owner,
                                                const std::vector<std::string>& words);

/// Stores the script that one of `words` names in the workload's folder, and returns it. Empty, with a gap,
/// if there is none.
std::string capture_script_on_disk(const std::vector<std::string>& words, const Workload& workload,
                                   const Context& context);

/// Records that the scheduler no longer tells of some of the job's `runs`.
void report_forgotten_attempts(std::size_t known, std::size_t runs, const std::string& remedy,
                               const Context& context);

}  // namespace gpuforensics::collect
