#include "incident/time/clocks.hpp"

#include <algorithm>
#include <set>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/hash_map.hpp"
#include "base/text.hpp"
#include "incident/time/clock_skew.hpp"
#include "incident/time/infer_year.hpp"

namespace gpuforensics::incident {
namespace {

using base::Duration;
using base::Stamp;
using QuarterHours = std::chrono::duration<std::int64_t, std::ratio<900>>;

/// It takes this many samples of a host's lead to move its clock.
constexpr std::size_t fewest_skew_samples = 3;
/// A host's lead is taken for a zone if it is this close to one. The rest is its clock's own error.
constexpr std::chrono::minutes zone_tolerance{3};
/// No zone is further from UTC.
constexpr std::chrono::hours largest_zone_offset{14};
/// Cluster nodes normally keep time by NTP, and are far closer than this.
constexpr Duration assumed_uncertainty = std::chrono::milliseconds(500);
constexpr std::uint32_t yearless_frame = 1;

/// The zone that explains a difference between two readings of one moment, if any does.
std::optional<Duration> as_zone_offset(Duration difference, Duration tolerance) {
  const Duration offset = std::chrono::round<QuarterHours>(difference);
  if (std::chrono::abs(difference - offset) > tolerance || std::chrono::abs(offset) > largest_zone_offset)
    return std::nullopt;
  return offset;
}

/// From the weakest. A job's container can keep another zone than the one that its host's logs show.
enum class ZoneProof { none, other_stamps, node_setting, two_clocks };

struct ZoneClue {
  ZoneProof strength = ZoneProof::none;
  base::Zone zone;
  std::string basis;
};

/// For each host, the zone that most of its lines with two stamps agree on. A majority is needed because a
/// log shipper can stamp a line hours late, which looks like a zone.
std::map<std::string, Duration> zones_from_two_clocks(const std::vector<extract::Anchor>& anchors) {
  std::map<std::string, std::vector<std::optional<Duration>>> readings;
  for (const extract::Anchor& anchor : anchors) {
    if (anchor.stamp.kind == Stamp::Kind::wall && anchor.other.kind == Stamp::Kind::zoneless)
      readings[anchor.host].push_back(
          as_zone_offset(anchor.other.value - anchor.stamp.value, std::chrono::minutes(2)));
  }
  std::map<std::string, Duration> zones;
  for (const auto& [host, offsets] : readings) {
    const std::optional<Duration> middle = base::median(offsets);
    if (middle && std::count(offsets.begin(), offsets.end(), middle) * 2 > std::ssize(offsets))
      zones[host] = *middle;
  }
  return zones;
}

void find_zone_clues(const Evidence& evidence, std::map<std::string, ZoneClue>& clues) {
  const auto offer = [&](const std::string& host, ZoneProof strength, const base::Zone& zone,
                         const char* basis) {
    ZoneClue& clue = clues[host.empty() ? evidence.host : host];
    if (strength >= clue.strength) clue = {strength, zone, basis};
  };
  for (const extract::Anchor& anchor : evidence.findings.log.anchors) {
    if (anchor.stamp.utc_offset)
      offer(anchor.host, ZoneProof::other_stamps, base::Zone::fixed(*anchor.stamp.utc_offset),
            "written in its other stamps");
  }
  for (const auto& [host, offset] : zones_from_two_clocks(evidence.findings.log.anchors))
    offer(host, ZoneProof::two_clocks, base::Zone::fixed(offset), "from lines that carry two clocks");
  for (const auto& [host, facts] : evidence.findings.nodes) {
    for (const extract::ClockReading& clock : facts.clocks) {
      try {
        if (!clock.zone.empty())
          offer(host, ZoneProof::node_setting, base::Zone::parse(clock.zone), "read on the node");
      } catch (const base::Error&) {
        continue;  // a zone that this machine does not know is no clue
      }
    }
  }
}

/// The zone that makes the job's last local stamp agree with its end as the scheduler or an error file gives
/// it, in epoch time.
std::optional<Duration> zone_from_job_end(const Evidences& evidences, const Incident& incident) {
  std::optional<Duration> absolute;
  std::optional<Duration> local;
  const auto note = [&](const Stamp& stamp) {
    if (stamp.kind == Stamp::Kind::wall) absolute = std::max(absolute, std::optional(stamp.value));
    if (stamp.kind == Stamp::Kind::zoneless) local = std::max(local, std::optional(stamp.value));
  };
  for (const extract::SchedulerRecord& record : incident.job_facts.records) note(record.end);
  for (const Evidence& evidence : evidences) {
    for (const PlacedEvent& event : evidence.events) {
      if (event.kind == "torchrun.error_file") note(event.stamp);
    }
    if (evidence.is_job && !evidence.findings.log.anchors.empty())
      note(evidence.findings.log.anchors.back().stamp);
  }
  return absolute && local ? as_zone_offset(*local - *absolute, std::chrono::minutes(2)) : std::nullopt;
}

Moment moment_on(const base::Zone& zone, const HostClock& clock, const Stamp& stamp) {
  if (!stamp) return {};
  const base::Time reading =
      stamp.kind == Stamp::Kind::zoneless ? zone.to_utc(stamp.value) : base::Time(stamp.value);
  const base::Time start = reading + clock.offset;
  return {.frame = stamp.kind == Stamp::Kind::yearless ? yearless_frame : 0,
          .earliest = start - clock.uncertainty,
          .latest = start + stamp.resolution + clock.uncertainty,
          .nominal = stamp.resolution > std::chrono::seconds(1) ? start + stamp.resolution / 2 : start};
}

/// An unstamped line lies between its stamped neighbours, unless they show that the file is not in order.
Moment between(const Moment& earlier, const Moment& later) {
  if (!earlier.nominal) return {later.frame, std::nullopt, later.latest, later.nominal};
  if (!later.nominal || later.frame != earlier.frame || before(later, earlier)) {
    return {earlier.frame, earlier.earliest, std::nullopt, earlier.nominal};
  }
  return {earlier.frame, earlier.earliest, later.latest, std::max(earlier.nominal, later.nominal)};
}

}  // namespace

Clocks::Clocks(const Evidences& evidences, const Incident& incident) {
  common_.clock = {.zone_basis = "assumed",
                   .uncertainty = assumed_uncertainty,
                   .offset_basis = "assumed to keep NTP time"};
  find_zones(evidences, incident);
  find_offsets(evidences, incident);
}

void Clocks::find_zones(const Evidences& evidences, const Incident& incident) {
  const auto set_zone = [](Entry& entry, const base::Zone& zone, std::string basis, bool is_known = true) {
    entry.zone = zone;
    entry.clock.zone_basis = std::move(basis);
    entry.clock.zone_known = is_known;
  };
  if (!incident.overrides.tz.empty())
    return set_zone(common_, base::Zone::parse(incident.overrides.tz), "given with --tz");
  std::map<std::string, ZoneClue> clues;
  for (const Evidence& evidence : evidences) find_zone_clues(evidence, clues);
  std::map<std::string, std::size_t> votes;
  std::size_t most_votes = 0;
  for (const auto& [host, clue] : clues) {
    if (++votes[clue.zone.name()] <= most_votes) continue;
    ++most_votes;
    set_zone(common_, clue.zone, host.empty() ? clue.basis : "as on " + host,
             clue.strength > ZoneProof::other_stamps);
  }
  if (const auto offset = clues.empty() ? zone_from_job_end(evidences, incident) : std::nullopt) {
    set_zone(common_, base::Zone::fixed(*offset), "from the job's end, which is recorded on two clocks");
  }
  for (const auto& [host, clue] : clues) {
    if (!host.empty())
      set_zone(own_entry(host), clue.zone, clue.basis, clue.strength > ZoneProof::other_stamps);
  }
}

void Clocks::find_offsets(const Evidences& evidences, const Incident& incident) {
  const auto set_offset = [this](const std::string& host, Duration offset, Duration uncertainty,
                                 const char* basis) {
    HostClock& clock = own_entry(host).clock;
    if (clock.offset_known && clock.uncertainty < uncertainty) return;
    clock.offset = offset;
    clock.uncertainty = uncertainty;
    clock.offset_basis = basis;
    clock.offset_known = true;
  };
  for (const Evidence& evidence : evidences) {
    for (const auto& [host, facts] : evidence.findings.nodes) {
      for (const extract::ClockReading& clock : facts.clocks) {
        if (!clock.offset || (host.empty() && evidence.host.empty())) continue;
        set_offset(host.empty() ? evidence.host : host, *clock.offset, clock.uncertainty, "measured");
      }
    }
  }
  for (const auto& [host, seconds] : incident.overrides.clock_offsets) {
    set_offset(host, base::from_seconds(seconds), Duration::zero(), "given with --clock-offset");
  }
}

bool Clocks::align(const Evidences& evidences) {
  const auto read = [this](const std::string& host, const Stamp& stamp) {
    return moment(host, stamp).nominal;
  };
  const auto is_trusted = [this](const std::string& host) { return entry_for(host).clock.offset_known; };
  bool moved = false;
  for (const auto& [host, lead] : clock_leads(evidences, read, is_trusted)) {
    Duration rest = lead.amount;
    const auto zone = as_zone_offset(rest, zone_tolerance);
    const bool has_own_zone =
        hosts_.contains(host) && entry_for(host).clock.zone_basis != common_.clock.zone_basis;
    if (zone && zone->count() != 0 && lead.zoneless && !has_own_zone &&
        (lead.samples > 1 || *zone % std::chrono::hours(1) == Duration::zero())) {
      Entry& entry = own_entry(host);
      entry.zone = base::Zone::fixed(entry.zone.offset_at(lead.when) + *zone);
      entry.clock.zone_basis = "inferred from " + lead.basis;
      rest -= *zone;
      moved = true;
    }
    // One sample cannot tell a wrong clock from a rank that was late.
    if (is_trusted(host) || lead.samples < fewest_skew_samples ||
        std::chrono::abs(rest) <= std::chrono::seconds(1) + 2 * lead.spread)
      continue;
    HostClock& clock = own_entry(host).clock;
    clock.offset = -rest;
    clock.uncertainty = assumed_uncertainty + lead.spread;
    clock.offset_basis = "inferred from " + lead.basis;
    clock.offset_known = true;
    moved = true;
  }
  return moved;
}

const Clocks::Entry& Clocks::entry_for(const std::string& host) const {
  const Entry* entry = base::lookup(hosts_, host);
  return entry != nullptr ? *entry : common_;
}

Clocks::Entry& Clocks::own_entry(const std::string& host) {
  return hosts_.try_emplace(host, common_).first->second;
}

Moment Clocks::moment(const std::string& host, const Stamp& stamp) const {
  if (stamp.kind == Stamp::Kind::since_boot) return {};
  const Entry& entry = entry_for(host);
  return moment_on(entry.zone, entry.clock, stamp);
}

Moment Clocks::moment(const Evidence& evidence, const std::string& host, const Stamp& stamp,
                      std::uint64_t line) const {
  if (stamp.kind != Stamp::Kind::since_boot) return moment(host.empty() ? evidence.host : host, stamp);
  const base::Time uptime(stamp.value);
  return {evidence.first_frame + boot_of(evidence, line), uptime, uptime + stamp.resolution, uptime};
}

void Clocks::place_events(Evidences& evidences) const {
  for (Evidence& evidence : evidences) {
    for (PlacedEvent& event : evidence.events) {
      const auto at = [&](const Stamp& stamp) {
        return moment(evidence, event.place.host, stamp, event.citation.line);
      };
      event.time = event.stamp ? at(event.stamp) : between(at(event.stamp_before), at(event.stamp_after));
      // It was repeated, or it is one condition that lasted.
      const bool goes_on = event.last_stamp && (event.count > 1) == static_cast<bool>(event.stamp);
      event.last_time = goes_on ? at(event.last_stamp) : event.time;
      if (event.last_time.nominal < event.time.nominal) event.last_time = event.time;
    }
  }
}

std::vector<HostClock> Clocks::describe(const Evidences& evidences, const std::string& year_note) const {
  std::vector<std::string> hosts;
  for (const auto& entry : hosts_) hosts.push_back(entry.first);
  for (const Evidence& evidence : evidences) {
    base::HashSet<std::string_view> stamped;
    for (const PlacedEvent& event : evidence.events) {
      if (event.time.nominal) stamped.insert(event.place.host);
    }
    for (const extract::WriterSummary& writer : evidence.findings.log.writers) {
      if (writer.last_stamp) stamped.insert(writer.place.host.empty() ? evidence.host : writer.place.host);
    }
    hosts.insert(hosts.end(), stamped.begin(), stamped.end());
  }
  hosts.emplace_back();
  base::sort_unique(hosts);
  std::vector<HostClock> clocks;
  for (const std::string& host : hosts) {
    const Entry& entry = entry_for(host);
    HostClock& clock = clocks.emplace_back(entry.clock);
    clock.host = host;
    clock.zone = entry.zone.name();
    if (!year_note.empty()) clock.zone_basis += "; " + year_note;
  }
  return clocks;
}

const HostClock& clock_of(const Incident& incident, const std::string& host) {
  const auto own =
      std::lower_bound(incident.clocks.begin(), incident.clocks.end(), host,
                       [](const HostClock& clock, const std::string& name) { return clock.host < name; });
  return own != incident.clocks.end() && own->host == host ? *own : incident.clocks.front();
}

Moment moment_of(const Incident& incident, const std::string& host, const Stamp& stamp) {
  if (stamp.kind == Stamp::Kind::since_boot || incident.clocks.empty()) return {};
  const HostClock& clock = clock_of(incident, host);
  return moment_on(base::Zone::parse(clock.zone), clock, stamp);
}

}  // namespace gpuforensics::incident
