#pragma once

#include <string>
#include <vector>

#include "base/time.hpp"
#include "extract/toolkit/listing.hpp"

// What the probes `ranks`, `stacks` and `utilisation` print, each sampled several times while a job runs.
namespace gpuforensics::extract::node {

/// How long all ranks must stand still, and the job print nothing, for that to be a hang. `collect` watches a
/// job for this long, so that with the other probes it has its verdict within a minute.
constexpr base::Duration stillness_of_a_hang = std::chrono::seconds(45);

void read_probed_ranks(const Listing& listing);
void read_probed_stacks(const Listing& listing);
void read_probed_utilisation(const Listing& listing);

enum class Motion {
  unknown,  // the samples cannot show a hang, however many are taken
  still,
  moved,
};

/// What the outputs of one node's probes show so far.
Motion motion_in(const std::vector<std::string>& outputs);

}  // namespace gpuforensics::extract::node
