#include "attribute/detectors/rank_samples.hpp"

#include <map>
#include <utility>

#include "base/text.hpp"

namespace gpuforensics::attribute::detectors {

std::string_view RankSample::condition() const {
  const std::string_view word = state != nullptr ? state->fields.get("condition") : "";
  return word == "other" ? "" : word;
}

bool RankSample::is_in_collective() const {
  return stands_still() && !is_stopped() &&
         (base::starts_with_any(frame(), {"synchronize (", "block_until_ready ("}) ||
          base::contains_any(frame(), {"distributed_c10d.py", "_functional_collectives.py",
                                       "p2p_communication.py", "nn/parallel/distributed.py"}));
}

bool RankSample::is_in_backward() const {
  return stands_still() && !is_stopped() && base::contains(frame(), "backward (torch/autograd/");
}

std::vector<RankSample> rank_samples(const DetectorInput& input) {
  std::map<std::pair<std::string_view, std::optional<std::int64_t>>, RankSample> by_process;
  for (const incident::PlacedEvent* event : input.events) {
    const bool is_stack = event->kind.starts_with("probe.stack_");
    if (!is_stack && event->kind != "probe.rank_state") continue;
    RankSample& sample = by_process[{event->place.host, event->place.pid}];
    if (!sample.place.rank) sample.place = event->place;
    (is_stack ? sample.stack : sample.state) = event;
  }
  std::vector<RankSample> samples;
  samples.reserve(by_process.size());
  for (auto& entry : by_process) samples.push_back(std::move(entry.second));
  return samples;
}

}  // namespace gpuforensics::attribute::detectors
