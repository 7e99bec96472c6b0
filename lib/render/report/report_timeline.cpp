#include <algorithm>
#include <map>
#include <utility>

#include "base/collections.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "incident/join/timeline.hpp"
#include "incident/wording.hpp"
#include "render/report/report_parts.hpp"

namespace gpuforensics::render {
namespace {

constexpr std::size_t most_lanes = 24;
constexpr std::size_t most_marks_in_lane = 60;

/// What the verdict made of each line that it cites.
using LineRoles = std::map<std::pair<std::string, std::uint64_t>, std::string>;

/// A cause that was inferred, as from a silence, has no line of its own.
bool is_inferred(const attribute::Verdict& verdict) {
  return !verdict.chain.empty() && verdict.chain.front().mechanism == extract::Mechanism::absence;
}

LineRoles line_roles(const attribute::Verdict& verdict) {
  LineRoles roles;
  const auto note = [&](const std::vector<attribute::Finding>& findings, const char* role) {
    for (const attribute::Finding& finding : findings) {
      for (const extract::Citation& line : finding.evidence) roles.try_emplace({line.file, line.line}, role);
    }
  };
  // The later lines of a proof are often other ranks' complaints, or the same fault told again.
  if (!verdict.root_cause.evidence.empty() && !is_inferred(verdict))
    roles[{verdict.root_cause.evidence.front().file, verdict.root_cause.evidence.front().line}] = "cause";
  note(verdict.other_causes, "fault");
  note(verdict.symptoms, "symptom");
  note(verdict.interesting, "notice");
  return roles;
}

std::string mark_role(const incident::PlacedEvent& event, const LineRoles& roles,
                      const attribute::Verdict& verdict) {
  if (const std::string* role = base::lookup(roles, std::pair(event.citation.file, event.citation.line)))
    return *role;
  const auto is_like = [&](const attribute::Finding& finding) { return finding.kind == event.kind; };
  if (std::any_of(verdict.symptoms.begin(), verdict.symptoms.end(), is_like)) return "symptom";
  if (std::any_of(verdict.interesting.begin(), verdict.interesting.end(), is_like) ||
      event.meaning == nullptr)
    return "notice";
  if (event.meaning->role == extract::Role::fault) return "fault";
  return event.meaning->role == extract::Role::symptom ? "symptom" : "notice";
}

base::Json mark_json(const incident::Moment& time, const std::string& role, const std::string& summary,
                     const extract::Citation& line) {
  return {{"time", page_time(time.utc())},
          {"earliest", page_time(time.earliest)},
          {"latest", page_time(time.latest)},
          {"role", role},
          {"summary", incident::as_sentence(summary)},
          {"source", page_citation(line)}};
}

base::Json lane_json(const std::string& name, const std::vector<incident::TimelineEntry>& entries,
                     const attribute::Verdict& verdict, const LineRoles& roles) {
  std::vector<std::pair<const incident::TimelineEntry*, std::string>> timed;
  for (const incident::TimelineEntry& entry : entries) {
    // Dumps get no mark. A dump's time is when its operation began, and the timeout's dotted line already
    // shows that.
    if (entry.first->time.utc() && !entry.first->kind.starts_with("dump."))
      timed.emplace_back(&entry, mark_role(*entry.first, roles, verdict));
  }
  // Where there are too many, those that matter least are left out.
  std::stable_partition(timed.begin(), timed.end(), [](const auto& mark) { return mark.second != "notice"; });
  std::stable_partition(timed.begin(), timed.end(), [](const auto& mark) { return mark.second == "cause"; });
  timed.resize(std::min(timed.size(), most_marks_in_lane));

  base::Json marks = base::Json::array();
  for (const auto& [entry, role] : timed) {
    base::Json mark = mark_json(entry->first->time, role, entry->summary, entry->first->citation);
    mark["onset"] = page_time(incident::onset_of(*entry->first).utc());
    mark["last"] = page_time(entry->last.utc());
    marks.push_back(std::move(mark));
  }
  return {{"name", name}, {"marks", marks}, {"omitted", entries.size() - timed.size()}};
}

/// Every host with an event: the suspect first, and then those whose events are rarest.
std::vector<std::string> hosts_by_interest(const attribute::Analysis& analysis) {
  std::map<std::string, std::size_t> kind_counts;
  for (const incident::PlacedEvent& event : analysis.incident.events) ++kind_counts[event.kind];
  std::map<std::string, std::size_t> rarest;
  for (const std::string& host : analysis.verdict.workload.hosts) rarest[host] = SIZE_MAX;
  for (const incident::PlacedEvent& event : analysis.incident.events) {
    std::size_t& count = rarest.try_emplace(event.place.host, SIZE_MAX).first->second;
    count = std::min(count, kind_counts[event.kind]);
  }
  rarest[analysis.verdict.root_cause.place.host] = 0;
  std::vector<std::string> hosts;
  for (const auto& [host, count] : rarest) {
    if (incident::is_named_host(host)) hosts.push_back(host);
  }
  std::stable_sort(hosts.begin(), hosts.end(),
                   [&](const auto& a, const auto& b) { return rarest[a] < rarest[b]; });
  return hosts;
}

/// A cause that a detector found is not among the events.
void mark_findings(const attribute::Analysis& analysis, base::Json& lanes) {
  const attribute::Verdict& verdict = analysis.verdict;
  const auto marks_of = [&](const std::string& host) -> base::Json& {
    const auto lane = std::find_if(lanes.begin(), lanes.end(),
                                   [&](const base::Json& each) { return each["name"] == host; });
    return (lane != lanes.end() ? *lane : lanes.back())["marks"];
  };
  const attribute::Finding& cause = verdict.root_cause;
  if (!cause.time.utc() || cause.evidence.empty() || lanes.empty()) return;
  base::Json& marks = marks_of(cause.place.host);
  if (!marks.empty() && marks.front()["role"] == "cause") return;
  // A tool's reading only shows that the fault was there by then. It began when the job first felt it.
  incident::Moment time = cause.time;
  for (const attribute::Link& link : verdict.chain) {
    if (!link.follows || link.mechanism != extract::Mechanism::stall) continue;
    if (incident::before(link.finding.time, time)) time = link.finding.time;
    const std::optional<std::int64_t> first_slow = link.finding.details.number("first_slow_step");
    if (!first_slow || analysis.attempt() == nullptr) continue;
    for (const incident::PlacedProgress& step : analysis.attempt()->steps) {
      if (step.step == *first_slow && incident::before(step.time, time)) time = step.time;
    }
  }
  marks.push_back(mark_json(time, "cause", cause.summary, cause.evidence.front()));
}

}  // namespace

base::Json timeline_part(const attribute::Analysis& analysis) {
  const attribute::Verdict& verdict = analysis.verdict;
  const LineRoles roles = line_roles(verdict);
  std::vector<std::string> hosts = hosts_by_interest(analysis);
  std::vector<std::string> rest(
      hosts.begin() + static_cast<std::ptrdiff_t>(std::min(hosts.size(), most_lanes)), hosts.end());
  hosts.resize(hosts.size() - rest.size());
  std::sort(hosts.begin(), hosts.end(), base::natural_less);
  std::sort(rest.begin(), rest.end());

  base::Json lanes = base::Json::array();
  for (const std::string& host : hosts)
    lanes.push_back(
        lane_json(host, incident::timeline(analysis.incident, {.hosts = {host}}), verdict, roles));
  if (!rest.empty()) {
    lanes.push_back(lane_json(base::counted(rest.size(), "more host"),
                              incident::timeline(analysis.incident, {.hosts = rest}), verdict, roles));
  }
  std::vector<incident::TimelineEntry> unplaced = incident::timeline(analysis.incident);
  std::erase_if(unplaced, [](const auto& entry) { return incident::is_named_host(entry.first->place.host); });
  if (!unplaced.empty() || verdict.root_cause.place.host.empty())
    lanes.push_back(lane_json("no host named", unplaced, verdict, roles));
  mark_findings(analysis, lanes);

  base::Json clocks = base::Json::array();
  for (const incident::HostClock& clock : analysis.incident.clocks) {
    if (!clock.host.empty() && !base::has(hosts, clock.host)) continue;
    clocks.push_back({{"host", clock.host},
                      {"zone", clock.zone},
                      {"zone_basis", clock.zone_basis},
                      {"offset_s", base::to_seconds(clock.offset)},
                      {"uncertainty_s", base::to_seconds(clock.uncertainty)},
                      {"offset_basis", clock.offset_basis}});
  }
  return {{"lanes", lanes}, {"clocks", clocks}};
}

}  // namespace gpuforensics::render
