#include "incident/join/join.hpp"

#include <algorithm>
#include <utility>

#include "base/collections.hpp"
#include "incident/endings/outlived.hpp"
#include "incident/jobs/attempts.hpp"
#include "incident/jobs/window.hpp"
#include "incident/join/copied_kernel_lines.hpp"
#include "incident/join/platforms.hpp"
#include "incident/nodes/boots.hpp"
#include "incident/ranks/devices.hpp"
#include "incident/ranks/hosts.hpp"
#include "incident/ranks/ranks.hpp"
#include "incident/ranks/sources.hpp"
#include "incident/ranks/writers.hpp"
#include "incident/time/clocks.hpp"
#include "incident/time/infer_year.hpp"

namespace gpuforensics::incident {
namespace {

bundle::Overrides merged_overrides(bundle::Overrides flags, const std::vector<bundle::BundleInfo>& bundles) {
  using bundle::Overrides;
  for (const bundle::BundleInfo& info : bundles) {
    for (auto member : {&Overrides::job, &Overrides::attempt, &Overrides::since, &Overrides::until,
                        &Overrides::nodes, &Overrides::tz}) {
      if ((flags.*member).empty()) flags.*member = info.overrides.*member;
    }
    flags.clock_offsets.insert(info.overrides.clock_offsets.begin(), info.overrides.clock_offsets.end());
  }
  return flags;
}

void prepare(Evidences& evidences, Incident& incident) {
  sort_by_name(evidences);
  std::uint32_t next_frame = 2;
  for (Evidence& evidence : evidences) {
    incident.job_facts.append(std::exchange(evidence.findings.job, {}));
    evidence.first_frame = next_frame;
    next_frame += static_cast<std::uint32_t>(evidence.findings.log.boots.size()) + 1;
  }
}

/// --since and --until leave out trouble, but never the start-up lines that say who is who.
void keep_window(Evidences& evidences, const Clocks& clocks, const bundle::Overrides& overrides) {
  const auto bound = [&](const std::string& text) {
    const auto time = base::parse_time(text, clocks.common_zone());
    return Moment{0, time, time, time};
  };
  const Moment since = bound(overrides.since);
  const Moment until = bound(overrides.until);
  if (!since.nominal && !until.nominal) return;
  for (Evidence& evidence : evidences) {
    std::erase_if(evidence.events, [&](const PlacedEvent& event) {
      const bool names_a_process = role_of(event) == extract::Role::fact && event.meaning->says.empty();
      return !names_a_process && !event.is_snapshot &&
             (before(event.last_time, since) || before(until, event.time));
    });
    for (extract::WriterSummary& writer : evidence.findings.log.writers) {
      std::erase_if(writer.steps, [&](const extract::ProgressPoint& step) {
        return before(until, clocks.moment(evidence, writer.place.host, step.stamp, step.line));
      });
    }
  }
}

/// Whether the event can be dropped now: it is a fact without a sentence, needed only for the join, and no
/// detector reads it.
bool is_used_up(const PlacedEvent& event) {
  return role_of(event) == extract::Role::fact && event.meaning->says.empty() &&
         !event.meaning->defaults.has("class");
}

}  // namespace

Incident join(Evidences evidences, bundle::InputReport report, const bundle::Overrides& overrides,
              const extract::Catalogue& catalogue, const base::Limits& limits) {
  Incident incident;
  incident.overrides = merged_overrides(overrides, report.bundles);
  incident.input = std::move(report);
  prepare(evidences, incident);
  resolve_sources(evidences, incident);
  name_hosts(evidences, incident);
  identify_own_files(evidences);
  const std::string year_note = complete_dates(evidences, incident);

  // The order matters. Attempts are told apart by time, ranks are mapped for each attempt, and a host's clock
  // can be compared with others only once ranks have hosts.
  Clocks clocks(evidences, incident);
  const auto place_ranks = [&] {
    clocks.place_events(evidences);
    find_attempts(evidences, catalogue, clocks, incident);
    map_ranks(evidences, limits, incident);
  };
  place_ranks();
  if (clocks.align(evidences)) place_ranks();
  match_unnamed_hosts(evidences, incident);
  clocks.place_events(evidences);
  drop_copied_kernel_lines(evidences, catalogue, clocks, incident);
  identify_platforms(evidences, catalogue.platforms(), incident);
  keep_window(evidences, clocks, incident.overrides);

  summarise_attempts(evidences, clocks, incident);
  note_endings(evidences, clocks, incident);
  incident.clocks = clocks.describe(evidences, year_note);
  incident.files.reserve(evidences.size());
  for (const Evidence& evidence : evidences) incident.files.push_back(describe_file(evidence, clocks));
  gather_node_facts(evidences, incident);
  map_devices(evidences, incident);
  number_boots(evidences, incident);

  for (Evidence& evidence : evidences) {
    std::erase_if(evidence.events, is_used_up);
    evidence.findings = {};
    for (; !evidence.events.empty(); evidence.events.pop_front())
      incident.events.push_back(std::move(evidence.events.front()));
  }
  return incident;
}

std::optional<base::Time> typed_time(const Incident& incident, const std::string& text) {
  return base::parse_time(
      text, incident.clocks.empty() ? base::Zone() : base::Zone::parse(incident.clocks.front().zone));
}

}  // namespace gpuforensics::incident
