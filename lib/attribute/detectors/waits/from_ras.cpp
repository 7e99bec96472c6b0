#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "attribute/detectors/waits/phrases.hpp"
#include "attribute/detectors/waits/sources.hpp"
#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

using extract::RasLag;
using extract::RasProcess;
using extract::RasReport;

/// RAS knows a process by its address and pid, and only sometimes by its rank.
class RasProcesses {
 public:
  explicit RasProcesses(WaitGraph& graph) : graph_(graph) {
    for (const auto& [rank, info] : graph.input.attempt->ranks) {
      if (info.place.pid) ranks_[{info.place.host, *info.place.pid}] = rank;
    }
  }

  ProcessId id_of(const RasProcess& process) {
    const std::string* known_host = base::lookup(graph_.input.incident.addresses, process.address);
    const extract::Place place{
        .host = known_host != nullptr ? *known_host : base::short_host(process.address),
        .pid = process.pid,
        .gpu = process.gpu,
        .cuda_device = process.cuda_device};
    const base::Rank* known = base::lookup(ranks_, std::pair(place.host, process.pid));
    const std::optional<base::Rank> rank = known != nullptr ? *known : process.rank;
    if (!rank) return graph_.process_named(fmt::format("process {}", process.pid), place);
    const ProcessId id = graph_.process_of(*rank);
    extract::Place& own = graph_.processes[id].place;
    if (own.host.empty()) own.host = place.host;
    if (!own.pid) own.pid = place.pid;
    return id;
  }

 private:
  WaitGraph& graph_;
  base::HashMap<std::pair<std::string, std::int64_t>, base::Rank> ranks_;
};

/// Oldest first.
std::vector<const RasReport*> ras_reports_of(const DetectorInput& input) {
  std::vector<const RasReport*> reports;
  for (const RasReport& report : input.incident.job_facts.ras_reports) {
    if (input.attempt->files.contains(report.citation.file)) reports.push_back(&report);
  }
  std::sort(reports.begin(), reports.end(), [](const RasReport* a, const RasReport* b) {
    if (a->stamp.value != b->stamp.value) return a->stamp.value < b->stamp.value;
    if (a->citation.file != b->citation.file) return base::natural_less(a->citation.file, b->citation.file);
    return a->citation.line < b->citation.line;
  });
  return reports;
}

/// Each node answers for the whole job, so the report before the latest is the one from the same folder.
const RasReport* report_before(const std::vector<const RasReport*>& reports) {
  const auto folder = [](const RasReport* report) {
    const std::string_view file = report->citation.file;
    return file.substr(0, file.size() - base::base_name(file).size());
  };
  const auto earlier = std::find_if(reports.rbegin() + 1, reports.rend(), [&](const RasReport* report) {
    return folder(report) == folder(reports.back());
  });
  return earlier != reports.rend() ? *earlier : reports.size() > 1 ? reports.front() : nullptr;
}

incident::PlacedEvent ras_event(WaitGraph& graph, RasProcesses& ids, const RasReport& report,
                                std::string kind, const std::vector<RasProcess>& processes) {
  std::vector<ProcessId> subjects;
  subjects.reserve(processes.size());
  for (const RasProcess& process : processes) subjects.push_back(ids.id_of(process));
  base::sort_unique(subjects);
  incident::PlacedEvent event;
  event.kind = std::move(kind);
  event.citation = processes.front().citation;
  set_subjects(graph, subjects, event);
  event.stamp = report.stamp;
  event.is_snapshot = true;
  if (report.stamp) event.time = incident::moment_of(graph.input.incident, event.place.host, report.stamp);
  return event;
}

Wait wait_of_lag(const RasLag& lag, RasProcesses& ids) {
  const Call call{.operation = lag.operation, .sequence = lag.lowest + 1, .proof = {.line = &lag.citation}};
  Wait wait{.group = "communicator " + lag.communicator, .unheard = std::vector<ProcessId>{}};
  for (const RasProcess& process : lag.ahead) wait.waiters.push_back({ids.id_of(process), call});
  for (const RasProcess& process : lag.behind)
    wait.awaited.push_back({ids.id_of(process), lag.lowest, {.line = &process.citation}});
  wait.unnamed_waiters = std::max<std::int64_t>(0, lag.ranks_ahead - std::ssize(lag.ahead));
  wait.unnamed_awaited = lag.behind.empty() ? 1 : 0;
  wait.call_of_unnamed = call;
  return wait;
}

}  // namespace

bool add_ras_reports(WaitGraph& graph, bool failed, Events& found) {
  const std::vector<const RasReport*> reports = ras_reports_of(graph.input);
  if (reports.empty()) return true;
  const RasReport& latest = *reports.back();
  RasProcesses ids(graph);
  if (!latest.dead.empty() || !latest.unresponsive.empty()) {
    const bool is_dead = !latest.dead.empty();
    found.push_back(
        ras_event(graph, ids, latest, "waits.process_lost", is_dead ? latest.dead : latest.unresponsive));
    found.back().fields.set("found", is_dead ? "dead" : "unresponsive");
    return false;
  }
  // Counts differ for a moment in any busy job, so a lag needs a second report or another sign of trouble.
  const RasReport* earlier = report_before(reports);
  const auto key_of = [](const RasLag& lag) {
    return std::tuple(std::string_view(lag.communicator), std::string_view(lag.operation), lag.lowest,
                      lag.highest);
  };
  base::HashSet<decltype(key_of(RasLag{}))> earlier_lags;
  if (earlier != nullptr) {
    for (const RasLag& lag : earlier->lags) earlier_lags.insert(key_of(lag));
  }
  for (const RasLag& lag : latest.lags) {
    if (earlier != nullptr ? earlier_lags.contains(key_of(lag)) : failed) {
      graph.add(wait_of_lag(lag, ids));
    } else if (earlier == nullptr && !lag.behind.empty()) {
      found.push_back(ras_event(graph, ids, latest, "waits.ras_lag", lag.behind));
      found.back().fields.set("operation", lag.operation);
      break;
    }
  }
  return true;
}

}  // namespace gpuforensics::attribute::detectors
