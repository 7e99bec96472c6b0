#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "attribute/detectors/detector.hpp"

namespace gpuforensics::attribute::detectors {

/// What `collect` saw of one rank's process, over all its samples.
struct RankSample {
  extract::Place place;
  /// `probe.stack_still` or `probe.stack_moved`, and `probe.rank_state`. Either may be null.
  const incident::PlacedEvent* stack = nullptr;
  const incident::PlacedEvent* state = nullptr;

  bool stands_still() const { return stack != nullptr && stack->kind == "probe.stack_still"; }
  bool moves() const { return stack != nullptr && !stands_still(); }
  /// Such as "all_reduce (torch/distributed/distributed_c10d.py:2501)", or "".
  std::string_view frame() const { return stack != nullptr ? stack->fields.get("frame") : ""; }
  /// "stopped", "blocked" or "asleep", none of which is how a collective waits; or "".
  std::string_view condition() const;
  bool is_stopped() const { return condition() == "stopped"; }
  /// It stands still in a call that waits for other ranks.
  bool is_in_collective() const;
  /// It stands still in a backward pass, which without a GPU waits there for the other ranks' gradients.
  bool is_in_backward() const;
};

std::vector<RankSample> rank_samples(const DetectorInput& input);

}  // namespace gpuforensics::attribute::detectors
