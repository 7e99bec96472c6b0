#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "attribute/detectors/gpu_loads.hpp"
#include "attribute/detectors/waits/sources.hpp"
#include "base/collections.hpp"
#include "base/text.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

/// A GPU that waits in a collective spins at full utilisation. Returns whether some rank's GPU was idle.
bool note_gpu_loads(WaitGraph& graph) {
  bool any_idle = false;
  for (const GpuLoad& load : gpu_loads_after(graph.input, graph.stall->time)) {
    for (const base::Rank rank : load.ranks) {
      JobProcess& process = graph.processes[graph.process_of(rank)];
      process.seems_to_wait = load.is_busy || (process.seems_to_wait && !load.is_idle);
      if (!load.is_idle) continue;
      process.doing = "its GPU was idle";
      process.samples.push_back(load.line);
      any_idle = true;
    }
  }
  return any_idle;
}

/// A frame reads "all_reduce (torch/distributed/distributed_c10d.py:2501)".
bool is_waiting_frame(std::string_view frame) {
  constexpr std::array files{"distributed_c10d.py", "_functional_collectives.py", "p2p_communication.py"};
  return frame.starts_with("synchronize (") || frame.starts_with("block_until_ready (") ||
         std::any_of(files.begin(), files.end(),
                     [&](const char* file) { return base::contains(frame, file); });
}

/// NCCL's calls return at once, so waiters block wherever their code next needs the GPU's result. That is
/// the same line on many ranks, while the rank that they wait for is on a line of its own.
void note_stacks(WaitGraph& graph, bool gpus_tell) {
  std::vector<const incident::PlacedEvent*> stacks;
  std::map<std::string_view, std::size_t> still_at;
  for (const incident::PlacedEvent* event : graph.input.events) {
    if (!event->kind.starts_with("probe.stack_") || !event->place.rank) continue;
    stacks.push_back(event);
    if (event->kind == "probe.stack_still") ++still_at[event->fields.get("frame")];
  }
  for (const incident::PlacedEvent* stack : stacks) {
    const std::string_view frame = stack->fields.get("frame");
    JobProcess& process = graph.processes[graph.process_of(*stack->place.rank)];
    const bool is_still = stack->kind == "probe.stack_still";
    const bool is_common = is_still && still_at[frame] > 1 && 4 * still_at[frame] > stacks.size();
    if (!process.place.pid) process.place.pid = stack->place.pid;
    if (is_still && (is_waiting_frame(frame) || (is_common && !gpus_tell))) {
      process.seems_to_wait = true;
      process.doing.clear();
    } else if (!gpus_tell || !process.doing.empty()) {
      process.seems_to_wait = false;
      process.doing += std::string(process.doing.empty() ? "" : " and ") +
                       (is_still ? "it stayed at " : "it was working at ") + std::string(frame);
      process.samples.push_back(stack->citation);
    }
  }
}

}  // namespace

void add_samples(WaitGraph& graph) { note_stacks(graph, note_gpu_loads(graph)); }

}  // namespace gpuforensics::attribute::detectors
