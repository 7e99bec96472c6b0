#include <algorithm>
#include <map>
#include <utility>

#include "attribute/detectors/gpu_loads.hpp"
#include "attribute/detectors/rank_samples.hpp"
#include "attribute/detectors/waits/sources.hpp"
#include "base/collections.hpp"
#include "base/text.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

/// A line on which more than one stack in this many stands still is where the waiters block.
constexpr std::size_t stacks_for_a_common_frame = 4;

/// A GPU that waits in a collective spins at full utilisation. Returns whether some rank's GPU was idle.
bool note_gpu_loads(WaitGraph& graph, const std::vector<GpuLoad>& loads) {
  bool any_idle = false;
  for (const GpuLoad& load : loads) {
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

JobProcess& sampled_process(WaitGraph& graph, const extract::Place& place) {
  const ProcessId id = place.rank
                           ? graph.process_of(*place.rank)
                           : graph.process_named("process " + std::to_string(place.pid.value_or(0)), place);
  JobProcess& process = graph.processes[id];
  if (!process.place.pid) process.place.pid = place.pid;
  return process;
}

void note_doing(JobProcess& process, const std::string& clause, const incident::PlacedEvent& sample) {
  process.seems_to_wait = false;
  process.doing += (process.doing.empty() ? "" : " and ") + clause;
  process.samples.push_back(sample.citation);
}

std::string describe_condition(const RankSample& sample) {
  if (sample.is_stopped()) return "it was stopped by a signal or a debugger";
  if (sample.condition() == "asleep") return "it was asleep";
  const std::string function(sample.state->fields.get("function"));
  return "it was blocked in the kernel" + (function.empty() ? "" : ", in " + function);
}

/// Tells the ranks that wait from those that they wait for, by their stacks or else by what the kernel shows.
class SampleReader {
 public:
  SampleReader(WaitGraph& graph, bool a_gpu_spins, bool gpus_tell)
      : graph_(graph), samples_(rank_samples(graph.input)), gpus_tell_(gpus_tell) {
    any_stopped_ = std::ranges::any_of(samples_, &RankSample::is_stopped);
    bool any_elsewhere = false;
    for (const RankSample& sample : samples_) {
      if (sample.stands_still()) ++still_at_[sample.frame()];
      stacks_ += sample.stack != nullptr ? 1 : 0;
      any_held_ |= is_held(sample);
      any_elsewhere |= sample.stack != nullptr && !sample.is_in_collective() && !sample.is_in_backward();
    }
    backward_waits_ = any_elsewhere && !a_gpu_spins;
  }

  void run() {
    for (const RankSample& sample : samples_) {
      JobProcess& process = sampled_process(graph_, sample.place);
      if (is_held(sample)) {
        note_doing(process, describe_condition(sample), *sample.state);
        if (sample.stack != nullptr) process.samples.push_back(sample.stack->citation);
      } else if (waits(sample)) {
        process.seems_to_wait = true;
        process.doing.clear();
      } else if (sample.stack != nullptr && (!gpus_tell_ || !process.doing.empty())) {
        const std::string verb = sample.stands_still() ? "it stayed at " : "it was working at ";
        note_doing(process, verb + std::string(sample.frame()), *sample.stack);
      }
    }
  }

 private:
  /// A stack says more than a sleep or a wait in the kernel, and so do an idle GPU and a stopped rank.
  bool is_held(const RankSample& sample) const {
    return sample.is_stopped() ||
           (!sample.condition().empty() && sample.stack == nullptr && !gpus_tell_ && !any_stopped_);
  }

  /// NCCL's calls return at once, so waiters block wherever their code next needs the GPU's result. That is
  /// the same line on many ranks, while the rank that they wait for is on a line of its own.
  bool waits(const RankSample& sample) const {
    if (sample.stack == nullptr) return any_held_;
    if (!sample.stands_still()) return false;
    const std::size_t alike = still_at_.at(sample.frame());
    const bool is_common = alike > 1 && stacks_for_a_common_frame * alike > stacks_;
    return sample.is_in_collective() || any_stopped_ || (backward_waits_ && sample.is_in_backward()) ||
           (is_common && !gpus_tell_);
  }

  WaitGraph& graph_;
  std::vector<RankSample> samples_;
  /// Some rank's GPU is idle.
  bool gpus_tell_;
  std::map<std::string_view, std::size_t> still_at_;
  std::size_t stacks_ = 0;
  bool any_stopped_ = false;
  bool any_held_ = false;
  bool backward_waits_ = false;
};

}  // namespace

void add_samples(WaitGraph& graph) {
  const std::vector<GpuLoad> loads = gpu_loads_after(graph.input, graph.stall->time);
  const bool a_gpu_spins =
      std::any_of(loads.begin(), loads.end(), [](const GpuLoad& load) { return load.is_busy; });
  SampleReader(graph, a_gpu_spins, note_gpu_loads(graph, loads)).run();
}

}  // namespace gpuforensics::attribute::detectors
