#include <fmt/core.h>

#include <algorithm>

#include "attribute/detectors/log_detectors.hpp"
#include "base/collections.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

using extract::TerminalState;

/// A run's last quarter is compared with its first, and each needs enough steps for a median.
constexpr std::ptrdiff_t parts_of_a_run = 4;
constexpr std::ptrdiff_t fewest_compared_steps = 3;
/// Steps must take this many times as long as before. Less is within what data and a shared network vary by.
constexpr double slowdown_worth_naming = 1.3;

/// Seconds a step, in order: as the lines state it, or else from their stamps.
std::vector<double> step_times(const std::vector<incident::PlacedProgress>& steps) {
  std::vector<double> times;
  for (std::size_t i = 1; i < steps.size(); ++i) {
    const incident::PlacedProgress& earlier = steps[i - 1];
    const incident::PlacedProgress& step = steps[i];
    if (step.total != steps.back().total || step.step <= earlier.step || step.total == 0) continue;
    if (step.seconds) {
      times.push_back(*step.seconds);
    } else if (step.time.nominal && earlier.time.nominal &&
               *step.time.nominal - *earlier.time.nominal >= std::chrono::seconds(1)) {
      times.push_back(base::to_seconds(*step.time.nominal - *earlier.time.nominal) /
                      static_cast<double>(step.step - earlier.step));
    }
  }
  return times;
}

}  // namespace

bool shows_completion(const DetectorInput& input) {
  return input.attempt->state == TerminalState::completed || !input.attempt->ending.last_step.file.empty() ||
         std::any_of(input.events.begin(), input.events.end(), [](const incident::PlacedEvent* event) {
           return event->meaning->defaults.get("state") == "completed" &&
                  !event->meaning->defaults.has("closing");
         });
}

incident::PlacedEvent at_last_step(const incident::Attempt& attempt, std::string kind) {
  incident::PlacedEvent event;
  event.kind = std::move(kind);
  event.citation = attempt.last_step;
  event.last_line = attempt.last_step.line;
  event.time = attempt.steps.back().time;
  event.fields.set("step", std::to_string(attempt.steps.back().step));
  return event;
}

void detect_slowdown(const DetectorInput& input, Events& found) {
  const incident::Attempt& attempt = *input.attempt;
  const std::vector<double> times = step_times(attempt.steps);
  const auto part = std::max<std::ptrdiff_t>(fewest_compared_steps, std::ssize(times) / parts_of_a_run);
  if (std::ssize(times) < 2 * part) return;
  const double usual = base::median(std::vector(times.begin(), times.begin() + part));
  // Every recent step must be slow: a checkpoint or an evaluation slows one or two.
  const double least_recent = *std::min_element(times.end() - part, times.end());
  if (usual <= 0 || least_recent < slowdown_worth_naming * usual) return;
  const double recent = base::median(std::vector(times.end() - part, times.end()));
  incident::PlacedEvent& event = found.emplace_back(at_last_step(attempt, "progress.slowed"));
  event.fields.set("usual_s", fmt::format("{:.3g}", usual));
  event.fields.set("recent_s", fmt::format("{:.3g}", recent));
  const auto slow_steps = std::find_if(times.rbegin(), times.rend(),
                                       [&](double time) { return time < slowdown_worth_naming * usual; }) -
                          times.rbegin();
  event.fields.set("first_slow_step", std::to_string((attempt.steps.end() - slow_steps)->step));
}

void detect_endings(const DetectorInput& input, Events& found) {
  const incident::Attempt& attempt = *input.attempt;
  if (attempt.record &&
      (attempt.state == TerminalState::failed || attempt.state >= TerminalState::cancelled)) {
    static const std::map<TerminalState, const char*> kinds{
        {TerminalState::failed, "record.failed"},
        {TerminalState::cancelled, "record.cancelled"},
        {TerminalState::preempted, "record.preempted"},
        {TerminalState::timeout, "record.time_limit"},
        {TerminalState::node_fail, "record.node_failure"}};
    incident::PlacedEvent& event = found.emplace_back();
    event.kind = kinds.at(attempt.state);
    event.citation = attempt.record->citation;
    event.time = incident::moment_of(input.incident, "", attempt.record->end);
    event.fields.set("exit_code", std::string(attempt.record->details.get("exit_code")));
    if (attempt.state == TerminalState::node_fail && attempt.hosts.size() == 1)
      event.place.host = attempt.hosts.front();
  }
  const auto add = [&](const char* kind, const extract::Citation& line) {
    incident::PlacedEvent& event = found.emplace_back();
    event.kind = kind;
    event.citation = line;
    event.last_line = line.line;
    event.time = attempt.ending.last_progress_time;
  };
  if (attempt.ending.last_progress_time.utc()) add("progress.last", attempt.ending.last_progress);
  if (!attempt.ending.last_step.file.empty()) add("progress.finished", attempt.ending.last_step);
}

}  // namespace gpuforensics::attribute::detectors
