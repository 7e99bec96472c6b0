#include "incident/time/infer_year.hpp"

#include <algorithm>

#include "base/collections.hpp"
#include "base/text.hpp"

namespace gpuforensics::incident {
namespace {

using base::Duration;
using base::Stamp;

/// 50 parts in a million, the usual tolerance of a computer's crystal.
constexpr int uptime_drifts_one_in = 20'000;
/// A node's log may have been saved this long after the job. A later date is taken to be of the year before.
constexpr std::chrono::days most_after_reference{90};
/// Archives and images that drop a file's time give it 1970, 1980 or 2000.
constexpr int last_placeholder_year = 2000;

/// Calls `visit(stamp, line, host)` on every stamp of an artifact.
template <typename Visit>
void for_each_stamp(Evidence& evidence, Visit visit) {
  for (PlacedEvent& event : evidence.events) {
    for (Stamp* stamp : {&event.stamp, &event.stamp_before, &event.stamp_after, &event.last_stamp}) {
      visit(*stamp, event.citation.line, event.place.host);
    }
  }
  const auto visit_activity = [&](extract::Activity& activity, const std::string& host) {
    if (!activity.progress.empty()) visit(activity.progress_stamp, activity.progress.back(), host);
    if (!activity.lines.empty()) visit(activity.line_stamp, activity.lines.back(), host);
  };
  for (extract::RunSummary& run : evidence.findings.log.runs) visit_activity(run.activity, evidence.host);
  for (extract::WriterSummary& writer : evidence.findings.log.writers) {
    visit_activity(writer.activity, writer.place.host);
    visit(writer.last_stamp, writer.last.line, writer.place.host);
    for (extract::ProgressPoint& step : writer.steps) visit(step.stamp, step.line, writer.place.host);
  }
  for (extract::Anchor& anchor : evidence.findings.log.anchors) {
    visit(anchor.stamp, anchor.line, anchor.host);
    if (anchor.other.kind == Stamp::Kind::yearless) visit(anchor.other, anchor.line, anchor.host);
  }
}

std::optional<Duration> latest_reading(Evidence& evidence, bool with_year) {
  std::optional<Duration> latest;
  for_each_stamp(evidence, [&](const Stamp& stamp, std::uint64_t, const std::string&) {
    if (with_year ? stamp.kind >= Stamp::Kind::zoneless : stamp.kind == Stamp::Kind::yearless) {
      latest = std::max(latest.value_or(stamp.value), stamp.value);
    }
  });
  return latest;
}

/// The stamp's reading in the latest year that puts it no more than `slack` after `reference`. Most lines of
/// a log are older than the reference.
Duration place_before(const Stamp& yearless, Duration reference, Duration slack) {
  int year = base::year_of(reference + slack);
  if (base::in_year(yearless, year) > reference + slack) --year;
  return base::in_year(yearless, year);
}

/// A dated reading near the incident, the job's own if it has one.
std::optional<Duration> dated_reference(Evidences& evidences, const Incident& incident) {
  std::optional<Duration> of_job;
  std::optional<Duration> of_any;
  for (const extract::SchedulerRecord& record : incident.job_facts.records) {
    if (record.start.kind >= Stamp::Kind::zoneless)
      of_job = std::max(of_job, std::optional(record.start.value));
  }
  for (Evidence& evidence : evidences) {
    std::optional<Duration>& best = evidence.is_job ? of_job : of_any;
    best = std::max(best, latest_reading(evidence, true));
    for (const auto& node : evidence.findings.nodes) {
      for (const extract::Gpu& gpu : node.second.gpus) {
        if (gpu.source.stamp) of_any = std::max(of_any, std::optional(gpu.source.stamp.value));
      }
      for (const extract::ClockReading& clock : node.second.clocks) {
        if (clock.read_at) of_any = std::max(of_any, std::optional(clock.read_at->time_since_epoch()));
      }
    }
  }
  return of_job ? of_job : of_any;
}

std::optional<Duration> reference_from_mtime(Evidences& evidences) {
  for (const bool of_job : {true, false}) {
    for (Evidence& evidence : evidences) {
      const auto latest = evidence.is_job == of_job ? latest_reading(evidence, false) : std::nullopt;
      const auto& mtime = evidence.findings.artifact.mtime;
      if (latest && mtime && base::year_of(mtime->time_since_epoch()) > last_placeholder_year) {
        return place_before({Stamp::Kind::yearless, {}, *latest}, mtime->time_since_epoch(),
                            std::chrono::days(1));
      }
    }
  }
  return std::nullopt;
}

std::string give_years(Evidences& evidences, Incident& incident) {
  std::optional<Duration> common = dated_reference(evidences, incident);
  const bool is_assumed = !common && (common = reference_from_mtime(evidences));
  const auto give_year = [](Stamp& stamp, const std::optional<Duration>& reference) {
    if (stamp.kind != Stamp::Kind::yearless || !reference) return;
    stamp.value = place_before(stamp, *reference, most_after_reference);
    stamp.kind = Stamp::Kind::zoneless;
  };
  for (Evidence& evidence : evidences) {
    const std::optional<Duration> own = latest_reading(evidence, true);
    for_each_stamp(evidence, [&](Stamp& stamp, std::uint64_t, const std::string&) {
      give_year(stamp, own ? own : common);
    });
  }
  for (extract::SchedulerRecord& record : incident.job_facts.records) {
    give_year(record.start, common);
    give_year(record.end, common);
  }
  return is_assumed ? "the year is taken from when the files were last changed" : "";
}

/// One moment on two clocks.
struct ClockPair {
  Stamp dated;
  Duration uptime;
};

std::optional<ClockPair> tie_in_boot(const Evidence& evidence, std::uint32_t boot, const std::string& host,
                                     Duration uptime) {
  std::optional<ClockPair> best;
  for (const extract::Anchor& anchor : evidence.findings.log.anchors) {
    const bool is_tie =
        anchor.other.kind == Stamp::Kind::since_boot && anchor.stamp.kind >= Stamp::Kind::yearless;
    const bool is_other_host = !anchor.host.empty() && !host.empty() && anchor.host != host;
    if (!is_tie || is_other_host || boot_of(evidence, anchor.line) != boot) continue;
    if (!best || std::chrono::abs(anchor.other.value - uptime) < std::chrono::abs(best->uptime - uptime)) {
      best = {anchor.stamp, anchor.other.value};
    }
  }
  return best;
}

/// What each host's other evidence says of its current boot.
std::map<std::string, ClockPair> current_boots(const Evidences& evidences) {
  std::map<std::string, ClockPair> ties;
  for (const Evidence& evidence : evidences) {
    if (evidence.host.empty() || base::contains(evidence.name(), "previous")) continue;
    const auto last_boot = static_cast<std::uint32_t>(evidence.findings.log.boots.size());
    if (const auto tie = tie_in_boot(evidence, last_boot, evidence.host, std::chrono::years(100))) {
      const auto [entry, is_new] = ties.try_emplace(evidence.host, *tie);
      if (tie->dated.value > entry->second.dated.value) entry->second = *tie;
    }
  }
  for (const Evidence& evidence : evidences) {
    for (const auto& [host, facts] : evidence.findings.nodes) {
      for (const extract::ClockReading& clock : facts.clocks) {
        if (!clock.boot_time) continue;
        const base::Time at = clock.read_at.value_or(*clock.boot_time);
        ties[host.empty() ? evidence.host : host] = {Stamp::at(at), at - *clock.boot_time};
      }
    }
  }
  return ties;
}

void date_uptimes(Evidences& evidences) {
  const std::map<std::string, ClockPair> current = current_boots(evidences);
  for (Evidence& evidence : evidences) {
    const bool may_be_current = !base::contains(evidence.name(), "previous");
    for_each_stamp(evidence, [&](Stamp& stamp, std::uint64_t line, const std::string& named_host) {
      if (stamp.kind != Stamp::Kind::since_boot) return;
      const std::string& host = named_host.empty() ? evidence.host : named_host;
      const std::uint32_t boot = boot_of(evidence, line);
      std::optional<ClockPair> tie = tie_in_boot(evidence, boot, host, stamp.value);
      if (const ClockPair* of_host = base::lookup(current, host);
          !tie && of_host != nullptr && may_be_current && boot == evidence.findings.log.boots.size()) {
        tie = *of_host;
      }
      if (!tie) return;
      // The kernel's clock is not corrected by NTP, and drifts by up to about 50 parts in a million.
      const Duration distance = stamp.value - tie->uptime;
      const Duration error = std::chrono::seconds(1) + std::chrono::abs(distance) / uptime_drifts_one_in;
      stamp = {tie->dated.kind, {}, tie->dated.value + distance - error, 2 * error};
    });
  }
}

}  // namespace

std::uint32_t boot_of(const Evidence& evidence, std::uint64_t line) {
  const auto& boots = evidence.findings.log.boots;
  return static_cast<std::uint32_t>(std::upper_bound(boots.begin(), boots.end(), line) - boots.begin());
}

std::string complete_dates(Evidences& evidences, Incident& incident) {
  std::string note = give_years(evidences, incident);
  date_uptimes(evidences);
  return note;
}

}  // namespace gpuforensics::incident
