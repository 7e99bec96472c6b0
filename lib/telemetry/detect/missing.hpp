#pragma once

#include <cstdint>
#include <vector>

#include "telemetry/series/recording.hpp"

// A GPU that detached before a recording starts shows no change in it, and may not appear in it at all. These
// functions look beyond the one recording. `events` holds a list for each of `recordings`.
namespace gpuforensics::telemetry {

using EventLists = std::vector<std::vector<MetricEvent>>;

/// Adds a detachment for the GPUs that a recording should have and lacks, and for those that are as the
/// node's previous recording left them. `gpus_per_node` is zero if it is not known.
void add_missing_gpus(const std::vector<Recording>& recordings, std::uint64_t gpus_per_node,
                      EventLists& events);

/// Makes one event of a detachment that goes on through several recordings, and sets each event's `ongoing`.
void join_continued_events(const std::vector<Recording>& recordings, EventLists& events);

}  // namespace gpuforensics::telemetry
