#pragma once

#include <algorithm>
#include <deque>
#include <string>
#include <vector>

#include "extract/catalogue.hpp"
#include "incident/incident.hpp"

// The working state of the join. Only this folder uses it.
namespace gpuforensics::incident {

/// One artifact's findings, and what the join has worked out about it so far.
struct Evidence {
  extract::Findings findings;  // without its events
  std::deque<PlacedEvent> events;
  /// The host of whatever in it names none.
  std::string host;
  /// It holds a job's output or dumps.
  bool is_job = false;
  /// A launcher or scheduler wrote in it, so it is not one process's own.
  bool is_shared = false;
  bool has_scheduler_lines = false;
  /// The number of the clock frame (see Moment) of its first boot. Later boots take the numbers that follow.
  std::uint32_t first_frame = 0;
  /// The attempt, counted from 1, of each of `findings.log.writers` and `findings.log.traces`.
  std::vector<int> writer_attempts;
  std::vector<int> trace_attempts;
  /// Likewise for `findings.log.runs`.
  std::vector<int> run_attempts;

  const std::string& name() const { return findings.artifact.name; }
};

using Evidences = std::deque<Evidence>;

inline void sort_by_name(Evidences& evidences) {
  const auto by_name = [](const Evidence& a, const Evidence& b) { return a.name() < b.name(); };
  if (!std::is_sorted(evidences.begin(), evidences.end(), by_name))
    std::sort(evidences.begin(), evidences.end(), by_name);
}

/// Gives each event its meaning.
Evidence evidence_from(extract::Findings findings, const extract::Catalogue& catalogue);

/// Calls `visit` on the place of every event, writer and trace.
template <typename Visit>
void for_each_place(Evidence& evidence, Visit visit) {
  for (PlacedEvent& event : evidence.events) visit(event.place);
  for (extract::WriterSummary& writer : evidence.findings.log.writers) visit(writer.place);
  for (extract::CollectiveTrace& trace : evidence.findings.log.traces) visit(trace.place);
}

inline bool is_on_node(const PlacedEvent& event) {
  return event.meaning != nullptr && event.meaning->on_node;
}

inline extract::Role role_of(const PlacedEvent& event) {
  return event.meaning != nullptr ? event.meaning->role : extract::Role::notice;
}

}  // namespace gpuforensics::incident
