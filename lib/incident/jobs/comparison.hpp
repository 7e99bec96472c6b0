#pragma once

#include "incident/jobs/footprint.hpp"

// Whether two sets of files come from one job.
namespace gpuforensics::incident {

/// How the names of two sets of files are related. The closer, the more it takes to show two jobs.
enum class NameKinship {
  slots,       // they differ only in a rank or a host: "rank0.log", "rank1.log"
  series,      // they differ only in a number: "hop-01.log", "hop-02.log"
  neighbours,  // they merely lie below one folder
};

bool may_have_one_id(const Footprint& a, const Footprint& b);

/// Whether anything shows that they are different jobs.
bool are_different_jobs(const Footprint& a, const Footprint& b, NameKinship kinship);

/// How much two sets of files have in common, such as a process, a host or their start time. Call it only
/// where nothing shows that they are different jobs. At 0, in an input of several jobs, they are kept apart.
int strength_of_tie(const Footprint& a, const Footprint& b, NameKinship kinship);

/// Whether they hold different members of NCCL communicators, and no member twice.
bool are_fellow_members(const Footprint& a, const Footprint& b);

/// Whether each rank from 0 up wrote in exactly one of `files`, and all at one time.
bool are_ranks_of_one_job(const std::vector<const Footprint*>& files);

bool share_a_host(const Footprint& a, const Footprint& b);

}  // namespace gpuforensics::incident
