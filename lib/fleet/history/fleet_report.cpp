#include "fleet/history/fleet_report.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "base/collections.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "fleet/stored.hpp"

namespace gpuforensics::fleet {
namespace {

/// False for a run that ended as somebody planned: completed, cancelled or at its time limit.
bool is_interruption(const IncidentRecord& record) {
  return record.domain != "none" && record.sub_domain != "cancelled" && record.sub_domain != "time_limit" &&
         record.state != "completed" && record.state != "running";
}

/// The work since the last checkpoint, and the time for which the failed job still held its GPUs.
std::optional<double> hours_lost(const IncidentRecord& record,
                                 const std::optional<base::Duration>& checkpoints) {
  if (!record.gpus || !record.start || !record.end || *record.end < *record.start) return std::nullopt;
  const base::Time failure = std::clamp(record.time.value_or(*record.end), *record.start, *record.end);
  base::Duration redone = failure - *record.start;
  if (checkpoints) redone = redone < *checkpoints ? redone : *checkpoints / 2;
  return static_cast<double>(*record.gpus) * base::to_seconds(redone + (*record.end - failure)) / 3600;
}

class OffenderTally {
 public:
  void add(const std::string& name, const Fault& fault, const IncidentRecord& record, double lost) {
    Entry& entry = entries_[name];
    Offender& offender = entry.offender;
    if (std::exchange(entry.last_record, &record) != &record) offender.gpu_hours_lost += lost;
    const Fault*& previous = entry.last_of_cause[fault.cause];
    const bool seen = !entry.lines.insert(fault.cause + fault.fingerprint).second;
    if (seen || (previous != nullptr && is_same_failure(*previous, fault))) return;
    previous = &fault;
    ++offender.failures;
    ++offender.causes[fault.cause];
    offender.host = fault.host;
    offender.last = std::max(offender.last, fault.time);
  }

  Offender& at(const std::string& name) { return entries_.at(name).offender; }

  Ranking rank(std::uint64_t top) {
    Ranking ranking{.total = entries_.size()};
    for (auto& [name, entry] : entries_) {
      entry.offender.name = name;
      if (entry.offender.failures > 1) ++ranking.repeating;
      ranking.top.push_back(std::move(entry.offender));
    }
    std::stable_sort(ranking.top.begin(), ranking.top.end(), [](const Offender& a, const Offender& b) {
      return std::tie(a.failures, a.gpu_hours_lost, a.last) > std::tie(b.failures, b.gpu_hours_lost, b.last);
    });
    ranking.top.resize(std::min<std::uint64_t>(top, ranking.total));
    return ranking;
  }

 private:
  struct Entry {
    Offender offender;
    const IncidentRecord* last_record = nullptr;
    std::map<std::string, const Fault*> last_of_cause;
    std::set<std::string> lines;
  };
  std::map<std::string, Entry> entries_;
};

/// Joins verdicts that know only a GPU's serial to those that know its UUID, unless GPUs share the serial.
std::map<std::string, std::string> uuids_by_serial(const std::vector<IncidentRecord>& records) {
  std::map<std::string, std::string> uuids;
  for (const IncidentRecord& record : records) {
    for (const Fault& fault : record.faults) {
      if (fault.gpu_serial.empty() || fault.gpu_uuid.empty()) continue;
      std::string& uuid = uuids.try_emplace(fault.gpu_serial, fault.gpu_uuid).first->second;
      if (uuid != fault.gpu_uuid) uuid = fault.gpu_serial;
    }
  }
  return uuids;
}

void rank_offenders(const std::vector<IncidentRecord>& records, const ReportSettings& settings,
                    FleetReport& report) {
  std::set<std::string> clusters;
  for (const IncidentRecord& record : records) clusters.insert(record.cluster);
  clusters.erase("");
  const auto uuids = uuids_by_serial(records);
  OffenderTally hosts;
  OffenderTally gpus;
  OffenderTally nics;
  OffenderTally ports;
  for (const IncidentRecord& record : records) {
    const double lost =
        is_interruption(record) ? hours_lost(record, settings.checkpoint_interval).value_or(0) : 0;
    const std::string site = clusters.size() > 1 && !record.cluster.empty() ? record.cluster + "/" : "";
    for (const Fault& fault : record.faults) {
      if (!fault.host.empty()) hosts.add(site + fault.host, fault, record, lost);
      if (!fault.host.empty() && !fault.nic.empty())
        nics.add(site + fault.host + " " + fault.nic, fault, record, lost);
      if (!fault.switch_port.empty()) ports.add(site + fault.switch_port, fault, record, lost);
      const std::string* joined_uuid = base::lookup(uuids, fault.gpu_serial);
      const std::string& by_serial = joined_uuid != nullptr ? *joined_uuid : fault.gpu_serial;
      const std::string& gpu = fault.gpu_uuid.empty() ? by_serial : fault.gpu_uuid;
      if (gpu.empty()) continue;
      gpus.add(gpu, fault, record, lost);
      if (!fault.gpu_serial.empty()) gpus.at(gpu).serial = fault.gpu_serial;
    }
  }
  report.hosts = hosts.rank(settings.top);
  report.gpus = gpus.rank(settings.top);
  report.nics = nics.rank(settings.top);
  report.switch_ports = ports.rank(settings.top);
}

double to_hundredths(double value) { return std::round(value * 100) / 100; }

base::Json hours_json(const std::optional<base::Duration>& duration) {
  return duration ? base::Json(to_hundredths(base::to_seconds(*duration) / 3600)) : base::Json();
}

void add_ranking(base::Json& document, const std::string& key, const Ranking& ranking) {
  base::Json& list = document[key] = base::Json::array();
  for (const Offender& offender : ranking.top) {
    list.push_back({{"name", offender.name},
                    {"host", base::or_null(offender.host)},
                    {"failures", offender.failures},
                    {"causes", offender.causes},
                    {"gpu_hours_lost", to_hundredths(offender.gpu_hours_lost)},
                    {"last", time_json(offender.last)}});
    if (key == "gpus") list.back()["serial"] = base::or_null(offender.serial);
  }
  document["omitted"][key] = ranking.total - ranking.top.size();
}

}  // namespace

std::string_view part_of_host(const IncidentRecord& record, const std::string& host) {
  const bool is_blamed = std::any_of(record.faults.begin(), record.faults.end(),
                                     [&](const Fault& fault) { return fault.host == host; });
  return is_blamed                       ? "blamed"
         : record.suspect == host        ? "suspected"
         : base::has(record.hosts, host) ? "in the job"
                                         : "";
}

FleetReport summarise(const std::vector<IncidentRecord>& all, const ReportSettings& settings) {
  FleetReport report{.checkpoint_interval = settings.checkpoint_interval, .host = settings.host};
  std::copy_if(all.begin(), all.end(), std::back_inserter(report.on_host), [&](const IncidentRecord& record) {
    return !settings.host.empty() && !part_of_host(record, settings.host).empty();
  });
  const std::vector<IncidentRecord>& records = settings.host.empty() ? all : report.on_host;
  report.incidents = records.size();
  report.suspects = find_suspects(records);
  std::erase_if(report.suspects, [&](const Suspect& suspect) {
    return !settings.host.empty() && suspect.host != settings.host;
  });
  report.suspects.resize(std::min<std::uint64_t>(settings.top, report.suspects.size()));
  std::map<std::pair<std::string, std::string>, CauseTotal> causes;
  std::vector<base::Duration> gaps;
  for (const IncidentRecord& record : records) {
    if (record.domain == "none") continue;
    CauseTotal& cause =
        causes.try_emplace({record.domain, record.sub_domain}, CauseTotal{record.domain, record.sub_domain})
            .first->second;
    ++cause.count;
    if (!is_interruption(record)) continue;
    ++report.interruptions;
    const auto lost = hours_lost(record, settings.checkpoint_interval);
    if (!lost) ++report.unmeasured;
    cause.gpu_hours_lost += lost.value_or(0);
    report.gpu_hours_lost += lost.value_or(0);
    if (!record.time) continue;
    if (report.last) gaps.push_back(*record.time - *report.last);
    if (!report.first) report.first = record.time;
    report.last = record.time;
  }
  if (!gaps.empty()) {
    report.mean_between =
        (report.last.value() - report.first.value()) / static_cast<std::int64_t>(gaps.size());
    report.median_between = base::median(gaps);
  }
  for (auto& entry : causes) report.causes.push_back(std::move(entry.second));
  std::stable_sort(report.causes.begin(), report.causes.end(),
                   [](const CauseTotal& a, const CauseTotal& b) { return a.count > b.count; });
  rank_offenders(records, settings, report);
  return report;
}

base::Json to_json(const FleetReport& report) {
  base::Json out{{"schema", "gpuforensics.fleet/1"},
                 {"incidents", report.incidents},
                 {"interruptions", report.interruptions},
                 {"first", time_json(report.first)},
                 {"last", time_json(report.last)},
                 {"gpu_hours_lost", to_hundredths(report.gpu_hours_lost)},
                 {"unmeasured", report.unmeasured},
                 {"checkpoint_interval_hours", hours_json(report.checkpoint_interval)},
                 {"mean_hours_between_interruptions", hours_json(report.mean_between)},
                 {"median_hours_between_interruptions", hours_json(report.median_between)},
                 {"causes", base::Json::array()}};
  for (const CauseTotal& cause : report.causes) {
    out["causes"].push_back({{"domain", cause.domain},
                             {"sub_domain", base::or_null(cause.sub_domain)},
                             {"count", cause.count},
                             {"gpu_hours_lost", to_hundredths(cause.gpu_hours_lost)}});
  }
  add_ranking(out, "hosts", report.hosts);
  add_ranking(out, "gpus", report.gpus);
  add_ranking(out, "nics", report.nics);
  add_ranking(out, "switch_ports", report.switch_ports);
  out["suspects"] = base::array_of(report.suspects, [](const Suspect& suspect) {
    return base::Json{{"host", suspect.host},
                      {"named", suspect.named},
                      {"jobs", suspect.jobs},
                      {"by_chance", to_hundredths(suspect.by_chance)},
                      {"keeps_turning_up", suspect.keeps_turning_up()}};
  });
  if (report.host.empty()) return out;
  out["on_host"] = base::array_of(report.on_host, [&](const IncidentRecord& record) {
    return base::Json{{"time", time_json(record.time)},
                      {"job", base::or_null(record.job)},
                      {"attempt", record.attempt},
                      {"terminal_state", record.state},
                      {"domain", record.domain},
                      {"sub_domain", base::or_null(record.sub_domain)},
                      {"part", part_of_host(record, report.host)},
                      {"bundle", base::or_null(record.bundle)}};
  });
  return out;
}

}  // namespace gpuforensics::fleet
