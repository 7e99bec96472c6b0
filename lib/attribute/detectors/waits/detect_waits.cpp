#include <algorithm>

#include "attribute/detectors/hang.hpp"
#include "attribute/detectors/log_detectors.hpp"
#include "attribute/detectors/waits/follow.hpp"
#include "attribute/detectors/waits/sources.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

/// Whether something besides dumps and RAS reports shows that the attempt went wrong.
bool shows_failure(const DetectorInput& input) {
  return input.attempt->state == incident::TerminalState::failed ||
         std::any_of(input.events.begin(), input.events.end(), [](const incident::PlacedEvent* event) {
           return !event->meaning->on_node && event->meaning->role >= extract::Role::symptom;
         });
}

}  // namespace

void detect_waits(const DetectorInput& input, Events& found) {
  const std::optional<incident::PlacedEvent> hang = find_hang(input);
  if (hang) found.push_back(*hang);
  const bool failed = hang || shows_failure(input);

  WaitGraph graph(input);
  graph.stall = hang ? &*hang : nullptr;
  add_logged_waits(graph);
  // In a job that finished, these are snapshots of work in flight.
  if (input.attempt->state != incident::TerminalState::completed) {
    add_dumps(graph, failed);
    if (!add_ras_reports(graph, failed, found)) return;
  }
  if (hang || graph.first_timeout != nullptr) add_traces(graph);
  if (hang) add_samples(graph);
  const bool samples_tell = std::any_of(graph.processes.begin(), graph.processes.end(),
                                        [](const JobProcess& process) { return !process.doing.empty(); });
  if (hang && graph.waits.empty() && !samples_tell) add_steps(graph);

  if (report_disagreement(graph, found) || report_absent_processes(graph, found) ||
      report_deadlock(graph, found) || report_idle_processes(graph, found))
    return;
  // A running job always has work in flight.
  if (!failed && input.attempt->state == incident::TerminalState::running) return;
  if (!report_silent_ranks(graph, found)) report_stuck_operations(graph, found);
}

}  // namespace gpuforensics::attribute::detectors
