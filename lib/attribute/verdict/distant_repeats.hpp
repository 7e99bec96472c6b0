#pragma once

#include "incident/incident.hpp"

namespace gpuforensics::attribute {

/// Where a node logged the same event many times, long before or long after the job, drops all but the first
/// and the last few on each side. The cause stays the same, but the verdict no longer counts all that it set
/// aside.
///
/// It is for a listing: judging each of a node's jobs by the events of all the others' times would cost the
/// square of the evidence.
void drop_distant_repeats(incident::Incident& incident);

}  // namespace gpuforensics::attribute
