#pragma once

#include "attribute/detectors/waits/wait_graph.hpp"

// Each function adds what one kind of evidence shows to the wait graph. They are defined in the from_*.cpp
// files.
namespace gpuforensics::attribute::detectors {

/// Timeouts, lost peers, and the watchdog's counts of the work that it has enqueued and completed.
void add_logged_waits(WaitGraph& graph);

/// PyTorch's Flight Recorder dumps. `failed` says that something else shows that the attempt went wrong.
void add_dumps(WaitGraph& graph, bool failed);

/// NCCL's RAS reports. A process that RAS has lost, or a lag that nothing confirms, goes straight to `found`.
/// Returns false if a process is lost, since nothing is then left to work out.
bool add_ras_reports(WaitGraph& graph, bool failed, Events& found);

// Use the following only for a job that has stopped. In a busy job, counts always differ and logs end at
// different moments.

/// NCCL's line for each collective.
void add_traces(WaitGraph& graph);
/// The step that each rank logged last.
void add_steps(WaitGraph& graph);
/// GPU utilisation and Python stacks, as sampled while the job stood still.
void add_samples(WaitGraph& graph);

}  // namespace gpuforensics::attribute::detectors
