#include "incident/jobs/footprint.hpp"

#include <algorithm>
#include <cstdint>

#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "incident/ranks/hosts.hpp"

namespace gpuforensics::incident {
namespace {

using StampKind = base::Stamp::Kind;

void widen_span(std::optional<LogSpan>& span, const LogSpan& other) {
  if (!span) {
    span = other;
    return;
  }
  if (other.first < span->first) {
    span->first = other.first;
    span->shows_start = other.shows_start;
  }
  if (other.last > span->last) {
    span->last = other.last;
    span->shows_end = other.shows_end;
  }
  span->has_utc |= other.has_utc;
  span->has_local |= other.has_local;
}

/// A stamp without a year gets the one that puts it nearest to `year_hint`.
void note_reading(std::optional<LogSpan>& span, const base::Stamp& stamp,
                  std::optional<base::Duration> year_hint = {}) {
  if (stamp.kind < StampKind::yearless) return;
  base::Duration reading = stamp.value;
  if (stamp.kind == StampKind::yearless && year_hint) {
    const base::Duration latest = *year_hint + std::chrono::months(6);
    const int year = base::year_of(latest);
    reading = base::in_year(stamp, base::in_year(stamp, year) > latest ? year - 1 : year);
  }
  widen_span(span, {reading, reading, stamp.kind == StampKind::wall, stamp.kind != StampKind::wall});
}

void note_rank(Footprint& print, base::Rank rank, std::optional<std::int64_t> pid) {
  std::optional<std::int64_t>& known = print.ranks[rank];
  print.has_restarts |= known && pid && known != pid;
  if (!known) known = pid;
}

void note_process(Footprint& print, const extract::Place& place) {
  if (place.host.empty()) return;
  print.hosts.insert(place.host);
  if (place.pid) print.processes.insert(base::Hash{}(std::pair(std::string_view(place.host), *place.pid)));
}

/// The lines that bound a log's run. Its stamps are compared with them, to tell whether they show the run's
/// start and end.
struct LogMilestones {
  std::uint64_t first_step_or_trouble = UINT64_MAX;
  std::uint64_t last_step = 0;
  bool has_end = false;
};

void note_writers(const Evidence& evidence, Footprint& print, LogMilestones& seen) {
  for (const extract::WriterSummary& writer : evidence.findings.log.writers) {
    // A bare "word: " in front of one line is no host.
    if (writer.place.pid || writer.place.rank || writer.first_line < writer.last.line)
      note_process(print, writer.place);
    if (writer.place.rank) note_rank(print, *writer.place.rank, std::nullopt);
    if (writer.steps.empty()) continue;
    print.has_life = true;
    seen.first_step_or_trouble = std::min(seen.first_step_or_trouble, writer.steps.front().line);
    seen.last_step = std::max(seen.last_step, writer.steps.back().line);
  }
}

void note_hosts_in_fields(const Evidence& evidence, const extract::Catalogue& catalogue,
                          ListedHostsByText& known_lists, Footprint& print) {
  constexpr std::size_t fewest_shared_hosts = 32;  // fewer are as quickly copied
  HostsInLists lists;
  for (const PlacedEvent& event : evidence.events) {
    if (is_on_node(event) || catalogue.find(event.kind) == nullptr) continue;
    if (event.fields.has("reporter")) print.hosts.emplace(event.fields.get("reporter"));
    const std::string_view list = event.fields.get("hosts");
    if (const ListedHosts* known = base::lookup(known_lists, list)) {
      print.listed_hosts.insert(*known);
    } else if (const std::vector<std::string> hosts = lists.hosts_if_new(list);
               hosts.size() < fewest_shared_hosts) {
      print.hosts.insert(hosts.begin(), hosts.end());
    } else {
      const auto shared = std::make_shared<const base::HashSet<std::string>>(hosts.begin(), hosts.end());
      known_lists.emplace(list, shared);
      print.listed_hosts.insert(shared);
    }
  }
}

void note_events(const Evidence& evidence, const extract::Catalogue& catalogue, Footprint& print,
                 LogMilestones& seen) {
  using Pattern = extract::Pattern;
  for (const PlacedEvent& event : evidence.events) {
    const Pattern* pattern = is_on_node(event) ? nullptr : catalogue.find(event.kind);
    if (pattern == nullptr) continue;
    note_process(print, event.place);
    print.world_size = std::max(print.world_size, event.fields.number("world_size"));
    // Only some lines state a process reliably. Others give a thread's id as the pid, or a default such as
    // "rank=0".
    const bool states_process = pattern->speaker == Pattern::Speaker::launcher ||
                                (pattern->mark == Pattern::Mark::start && event.place.pid);
    if (event.place.rank && states_process) note_rank(print, *event.place.rank, event.place.pid);
    print.has_life |= pattern->mark == Pattern::Mark::start || pattern->mark == Pattern::Mark::launch;
    seen.has_end |= pattern->mark == Pattern::Mark::end;
    if (role_of(event) < extract::Role::symptom) continue;
    print.has_trouble = true;
    print.is_run |= pattern->speaker != Pattern::Speaker::scheduler && !event.is_snapshot;
    seen.first_step_or_trouble = std::min(seen.first_step_or_trouble, event.citation.line);
  }
}

void note_communicators(const Evidence& evidence, Footprint& print) {
  std::map<std::int64_t, base::HashSet<std::int64_t>> ranks_by_size;
  for (const PlacedEvent& event : evidence.events) {
    const auto size = event.fields.number("comm_size");
    const auto rank = size ? event.fields.number("group_rank") : std::nullopt;
    if (!rank) continue;
    ranks_by_size[*size].insert(*rank);
    if (!event.place.host.empty() && event.place.pci)
      print.gpus.insert(base::Hash{}(std::pair(event.place.host, event.place.pci->text())));
    const std::string_view id = event.fields.get("comm_id");
    if (*size < 2 || id.empty() || id == "0x0") continue;
    print.communicators.push_back(base::Hash{}(id));
    print.communicator_seats.insert(base::Hash{}(std::pair(id, *rank)));
  }
  base::sort_unique(print.communicators);
  print.is_whole = !ranks_by_size.empty() && ranks_by_size.rbegin()->first > 1 &&
                   std::all_of(ranks_by_size.begin(), ranks_by_size.end(),
                               [](const auto& entry) { return std::ssize(entry.second) >= entry.first; });
}

void note_dumps(const Evidence& evidence, Footprint& print) {
  for (const extract::FlightDump& dump : evidence.findings.job.dumps) {
    if (dump.rank) note_rank(print, *dump.rank, std::nullopt);
    if (dump.last && dump.last->created > base::Time())
      note_reading(print.span, base::Stamp::at(dump.last->created));
  }
}

}  // namespace

void Footprint::absorb(const Footprint& other) {
  base::append(files, other.files);
  if (id.empty()) {
    id = other.id;
    id_scope = other.id_scope;
  }
  labels.insert(other.labels.begin(), other.labels.end());
  // An attempt without stamps may have come before those that have some.
  const bool has_undated_attempt =
      has_restarts && other.has_restarts && span.has_value() != other.span.has_value();
  if (other.span) widen_span(span, *other.span);
  if (has_undated_attempt) span.value().shows_start = false;
  hosts.insert(other.hosts.begin(), other.hosts.end());
  listed_hosts.insert(other.listed_hosts.begin(), other.listed_hosts.end());
  processes.insert(other.processes.begin(), other.processes.end());
  for (const auto& [rank, pid] : other.ranks) note_rank(*this, rank, pid);
  rank_files.insert(other.rank_files.begin(), other.rank_files.end());
  base::append(communicators, other.communicators);
  communicator_seats.insert(other.communicator_seats.begin(), other.communicator_seats.end());
  gpus.insert(other.gpus.begin(), other.gpus.end());
  world_size = std::max(world_size, other.world_size);
  is_whole |= other.is_whole;
  has_life |= other.has_life;
  is_run |= other.is_run;
  has_trouble |= other.has_trouble;
  has_restarts |= other.has_restarts;
  is_piece &= other.is_piece;
  is_check &= other.is_check;
}

std::set<std::string, std::less<>> Footprint::all_hosts() const {
  std::set<std::string, std::less<>> all(hosts.begin(), hosts.end());
  for (const ListedHosts& listed : listed_hosts) all.insert(listed->begin(), listed->end());
  return all;
}

Footprint footprint_of(const Evidence& evidence, const FileName& name, const extract::Catalogue& catalogue,
                       std::optional<base::Duration> year_hint, ListedHostsByText& known_lists) {
  const extract::Findings& findings = evidence.findings;
  Footprint print{.name_shape = name.shape};
  LogMilestones seen;
  note_writers(evidence, print, seen);
  note_events(evidence, catalogue, print, seen);
  note_hosts_in_fields(evidence, catalogue, known_lists, print);
  note_communicators(evidence, print);
  note_dumps(evidence, print);
  for (const auto& rank : print.ranks)
    print.rank_files.insert(base::Hash{}(std::pair(std::string_view(name.shape), rank.first)));
  for (const RunLabel& label : name.labels) print.labels.emplace(label.key, label);

  const std::vector<extract::Anchor>& anchors = findings.log.anchors;
  if (const auto own = dated_reading_in(evidence)) year_hint = own;
  for (const extract::Anchor& anchor : anchors) note_reading(print.span, anchor.stamp, year_hint);
  if (print.span && !anchors.empty()) {
    print.span->shows_start = print.has_life && anchors.front().line <= seen.first_step_or_trouble;
    print.span->shows_end = (seen.has_end || print.has_trouble) && anchors.back().line >= seen.last_step;
  }
  print.is_run |= print.has_life;
  print.has_restarts |= name.names_attempt || !findings.log.restarts.empty();
  print.is_piece = name.is_piece || !print.is_run;
  print.is_check = findings.types.contains("nccl_tests");
  return print;
}

Footprint footprint_of(const extract::SchedulerRecord& record) {
  Footprint print{.has_restarts = record.restarts > 0};
  for (const std::string& host : record.hosts) print.hosts.insert(base::short_host(host));
  note_reading(print.span, record.start);
  note_reading(print.span, record.end);
  return print;
}

std::optional<base::Duration> dated_reading_in(const Evidence& evidence) {
  const std::vector<extract::Anchor>& anchors = evidence.findings.log.anchors;
  const auto dated = std::find_if(anchors.rbegin(), anchors.rend(), [](const extract::Anchor& anchor) {
    return anchor.stamp.kind >= StampKind::zoneless;
  });
  return dated == anchors.rend() ? std::nullopt : std::optional(dated->stamp.value);
}

}  // namespace gpuforensics::incident
