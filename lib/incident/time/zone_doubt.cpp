#include "incident/time/zone_doubt.hpp"

#include "incident/time/clocks.hpp"

namespace gpuforensics::incident {
namespace {

bool has_assumed_zone(const Incident& incident, const PlacedEvent& event) {
  const base::Stamp& stamp = event.stamp          ? event.stamp
                             : event.stamp_before ? event.stamp_before
                                                  : event.stamp_after;
  return stamp.kind != base::Stamp::Kind::wall && stamp.kind != base::Stamp::Kind::since_boot &&
         !incident.clocks.empty() && !clock_of(incident, event.place.host).zone_known;
}

}  // namespace

std::optional<ZoneDoubt> zone_doubt(const Incident& incident, const PlacedEvent& fault,
                                    const PlacedEvent& trouble) {
  using HalfHours = std::chrono::duration<std::int64_t, std::ratio<1800>>;
  constexpr std::chrono::hours farthest_zone(14);
  // A fault takes this long at most to show in the job, and stamps are coarse enough to put it a little
  // after.
  constexpr std::chrono::minutes longest_delay(5);
  constexpr std::chrono::minutes coarseness(1);
  const Moment onset = onset_of(trouble);
  if (!onset.nominal || !fault.time.nominal || onset.frame != fault.time.frame) return std::nullopt;
  const base::Duration lead = *onset.nominal - *fault.time.nominal;
  const base::Duration zone = std::chrono::floor<HalfHours>(lead + coarseness);
  if (zone == base::Duration::zero() || std::chrono::abs(zone) > farthest_zone || lead - zone > longest_delay)
    return std::nullopt;
  for (const PlacedEvent* event : {&trouble, &fault}) {
    if (has_assumed_zone(incident, *event)) return ZoneDoubt{event->citation.file, std::chrono::abs(zone)};
  }
  return std::nullopt;
}

}  // namespace gpuforensics::incident
