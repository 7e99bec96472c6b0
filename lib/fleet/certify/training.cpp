#include "fleet/certify/training.hpp"

#include <algorithm>

#include "base/collections.hpp"

namespace gpuforensics::fleet {
namespace {

std::optional<double> seconds_between(const incident::PlacedProgress& from,
                                      const incident::PlacedProgress& to) {
  if (from.time.frame != to.time.frame || !from.time.nominal || !to.time.nominal) return std::nullopt;
  const double seconds = base::to_seconds(*to.time.nominal - *from.time.nominal);
  return seconds > 0 ? std::optional(seconds) : std::nullopt;
}

/// Each step's duration as its line states it, or else from the stamps of the lines. Stamps are compared at
/// least ten seconds apart where the run allows, since many logs keep only whole seconds.
std::vector<double> step_times(const std::vector<incident::PlacedProgress>& steps) {
  std::vector<double> times;
  for (const incident::PlacedProgress& step : steps) {
    if (step.seconds) times.push_back(*step.seconds);
  }
  if (!times.empty()) return times;
  const incident::PlacedProgress* from = &steps.front();
  for (const incident::PlacedProgress& step : steps) {
    const auto seconds = seconds_between(*from, step);
    if (!from->time.nominal || step.step < from->step) from = &step;
    if (!seconds || step.step <= from->step || (*seconds < 10 && !(times.empty() && &step == &steps.back())))
      continue;
    times.push_back(*seconds / static_cast<double>(step.step - from->step));
    from = &step;
  }
  return times;
}

}  // namespace

TrainingFigures training_figures(const std::vector<incident::Attempt>& attempts) {
  TrainingFigures figures;
  std::vector<double> times;
  const incident::PlacedProgress* first = nullptr;
  const incident::PlacedProgress* last = nullptr;
  for (const incident::Attempt& attempt : attempts) {
    if (attempt.steps.empty()) continue;
    base::append(times, step_times(attempt.steps));
    if (first == nullptr) {
      first = &attempt.steps.front();
    } else {
      ++figures.restarts;
      figures.lost_steps += std::max<std::int64_t>(0, last->step - attempt.steps.front().step + 1);
    }
    last = &attempt.steps.back();
    const std::int64_t stride = attempt.steps.size() < 2 ? 1 : last->step - (last - 1)->step;
    const std::int64_t left = last->total.value_or(0) - last->step;
    figures.steps_left = left > stride ? left : 0;
  }
  if (first == nullptr || times.empty()) return figures;
  figures.step_seconds = base::median(times);
  if (const auto wall = seconds_between(*first, *last)) {
    figures.goodput =
        std::clamp(static_cast<double>(last->step - first->step) * *figures.step_seconds / *wall, 0.0, 1.0);
  }
  return figures;
}

}  // namespace gpuforensics::fleet
