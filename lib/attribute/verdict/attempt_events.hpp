#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "base/hash_map.hpp"
#include "incident/incident.hpp"

namespace gpuforensics::attribute {

/// Picks the events by which an attempt is judged. A node's events belong to no attempt, and judging each of
/// a thousand attempts by the events of all the others' times would cost the square of the evidence.
class AttemptEvents {
 public:
  /// In the incident's order.
  using Events = std::vector<const incident::PlacedEvent*>;

  /// `incident` must outlive it.
  explicit AttemptEvents(const incident::Incident& incident);

  /// The attempt's own events and every node's. `attempt` is null if there is only node evidence.
  Events all(const incident::Attempt* attempt) const;
  /// The same, but of the node events from certainly before or after the attempt only the nearest: those of
  /// the whole cluster, and those of each host on which the attempt had trouble. Rules dismiss such events,
  /// unless a fault was never cleared or a clock is in another zone. The fewer attempts there are, the more
  /// events count as near, so in an ordinary incident this leaves out nothing.
  Events near(const incident::Attempt& attempt) const;

 private:
  /// A node's event, from its first occurrence to its last.
  struct Span {
    base::Time first;
    base::Time last;
    /// The latest `last` of this span and of those that begin before it.
    base::Time last_so_far;
    std::size_t event = 0;
  };
  /// By `first`.
  using Spans = std::vector<Span>;

  void add_near(const Spans& spans, const incident::Attempt& attempt, std::vector<std::size_t>& picked) const;
  Events events_at(std::vector<std::size_t> picked) const;

  const incident::Incident& incident_;
  /// How many events on each side of an attempt are near it.
  std::size_t reach_;
  // These hold positions in the incident's events.
  std::vector<std::vector<std::size_t>> own_;  // by attempt
  std::vector<std::size_t> timeless_;  // states, and events whose time does not compare with an attempt's
  Spans timed_;
  base::HashMap<std::string_view, Spans> timed_by_host_;
};

}  // namespace gpuforensics::attribute
