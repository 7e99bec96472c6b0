#include "attribute/verdict/distant_repeats.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <vector>

#include "base/hash_map.hpp"

namespace gpuforensics::attribute {
namespace {

/// A log whose zone was guessed wrongly can be 14 hours off, and rules look that far for a fault.
constexpr std::chrono::hours distant_margin{15};
constexpr std::size_t kept_at_each_end = 2;

/// The same for events that differ only in their time and their process.
std::size_t hash_of_repeat(const incident::PlacedEvent& event, bool is_before) {
  const extract::Place& place = event.place;
  std::size_t hash =
      base::Hash{}(std::tuple(is_before, event.kind, place.host, place.gpu, place.gpu_uuid, place.nic,
                              place.peer, place.pci ? place.pci->text() : "", event.citation.file));
  for (const auto& [name, value] : event.fields) hash = base::Hash{}(std::tuple(hash, name, value));
  return hash;
}

}  // namespace

void drop_distant_repeats(incident::Incident& incident) {
  if (incident.attempts.empty()) return;
  std::deque<incident::PlacedEvent>& events = incident.events;
  base::HashMap<std::size_t, std::vector<std::size_t>> series;
  for (std::size_t i = 0; i < events.size(); ++i) {
    const incident::PlacedEvent& event = events[i];
    if (event.attempt || event.is_snapshot) continue;
    const bool is_before = before(event.last_time, incident.attempts.front().start, distant_margin);
    if (is_before || before(incident.attempts.back().end, event.time, distant_margin))
      series[hash_of_repeat(event, is_before)].push_back(i);
  }
  std::vector<bool> is_dropped(events.size());
  for (auto [hash, members] : series) {
    std::ranges::stable_sort(members, {}, [&events](std::size_t i) { return events[i].time.nominal; });
    for (std::size_t i = kept_at_each_end; i + kept_at_each_end < members.size(); ++i)
      is_dropped[members[i]] = true;
  }
  std::deque<incident::PlacedEvent> kept;
  for (std::size_t i = 0; i < events.size(); ++i) {
    if (!is_dropped[i]) kept.push_back(std::move(events[i]));
  }
  events = std::move(kept);
}

}  // namespace gpuforensics::attribute
