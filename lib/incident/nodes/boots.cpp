#include "incident/nodes/boots.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/collections.hpp"
#include "base/text.hpp"

namespace gpuforensics::incident {
namespace {

/// Two logs stamp one line up to this far apart, and no node restarts twice in less.
constexpr auto same_restart_within = std::chrono::seconds(60);
/// A driver probes its devices, and reports those that fail, just before it says that it is loaded.
constexpr auto restart_lead_in = std::chrono::seconds(30);
/// A fault that comes back after longer than this is a new incident, and a node that runs this long without
/// it counts as repaired.
constexpr auto recurrence_memory = std::chrono::days(30);
/// Several boots without the fault count as a repair only after this long, since people restart a broken node
/// again and again.
constexpr auto shortest_cure = std::chrono::days(3);
/// This many boots without the fault count as a repair, however short they were.
constexpr int most_quiet_boots = 5;

/// One host's events in one stretch of a file: nvidia-bug-report holds several copies of the kernel log.
struct NodeLog {
  const std::string* file = nullptr;
  /// What its heading says, if it is all of one boot.
  std::optional<int> boots_ago;
  std::vector<PlacedEvent*> events;  // oldest first
};

struct Restart {
  Moment time;
  /// The words that mark the lines of the driver that was loaded. Empty if the node booted.
  std::string_view driver_tags;
  const NodeLog* log = nullptr;
  std::size_t position = 0;  // among its log's events
};

bool is_dated(const PlacedEvent& event) { return event.stamp.kind >= base::Stamp::Kind::yearless; }

/// How long after `earlier` the other came, where one clock shows both.
std::optional<base::Duration> time_between(const Moment& earlier, const Moment& later) {
  if (earlier.frame != later.frame || !earlier.nominal || !later.nominal) return std::nullopt;
  return *later.nominal - *earlier.nominal;
}

/// /proc/version and `uname` repeat the kernel's first line, but without a stamp.
bool is_copy_of_banner(const PlacedEvent& event) {
  return event.meaning->defaults.has("reboot") && event.fields.has("version") && !event.stamp;
}

/// `journalctl -r` prints the newest line first.
void put_oldest_first(std::vector<PlacedEvent*>& events) {
  int rises = 0;
  int falls = 0;
  for (std::size_t i = 1; i < events.size(); ++i) {
    if (!is_dated(*events[i - 1]) || !is_dated(*events[i])) continue;
    rises += before(events[i - 1]->time, events[i]->time) ? 1 : 0;
    falls += before(events[i]->time, events[i - 1]->time) ? 1 : 0;
  }
  if (falls > 0 && rises == 0) std::reverse(events.begin(), events.end());
}

struct NodeLogs {
  std::vector<NodeLog> logs;
  /// The last time that its files show.
  Moment newest;
};

/// By host. Lines whose host is unknown are compared only within their file.
std::map<std::string, NodeLogs> split_node_logs(Evidences& evidences, const Incident& incident) {
  std::map<std::string, NodeLogs> nodes;
  auto file = incident.files.begin();
  for (Evidence& evidence : evidences) {
    const Moment& last = (file++)->last;
    std::optional<int> heading;
    std::set<std::string> open;
    for (PlacedEvent& event : evidence.events) {
      if (!is_on_node(event) || event.is_snapshot || event.meaning->defaults.has("state_now")) continue;
      if (event.meaning->defaults.has("opens_log")) {
        heading = base::numbered<int>(event.fields.number("earlier_boots"));
        if (event.fields.has("this_boot")) heading = 0;
        open.clear();
        continue;
      }
      const std::string& host = event.place.host.empty() ? evidence.host : event.place.host;
      const std::string key = host.empty() ? "\n" + evidence.name() : host;
      NodeLogs& node = nodes[key];
      if (open.insert(key).second) node.logs.push_back({&evidence.name(), heading, {}});
      node.logs.back().events.push_back(&event);
      if (last.utc() > node.newest.utc()) node.newest = last;
    }
  }
  for (auto& entry : nodes) {
    for (NodeLog& log : entry.second.logs) put_oldest_first(log.events);
  }
  return nodes;
}

std::vector<Restart> restarts_in(const NodeLog& log) {
  std::vector<Restart> restarts;
  // The log of one boot opens with that boot, whether or not a line of it says so.
  if (log.boots_ago) restarts.push_back({{}, {}, &log, 0});
  for (std::size_t i = 0; i < log.events.size(); ++i) {
    const PlacedEvent& event = *log.events[i];
    const std::string_view tags = event.meaning->defaults.get("restarts_driver");
    const bool is_boot = event.meaning->defaults.has("reboot") && !is_copy_of_banner(event) && !log.boots_ago;
    if (is_boot || (!tags.empty() && event.stamp)) restarts.push_back({event.time, tags, &log, i});
  }
  return restarts;
}

/// Drops each further sign of one restart, and a driver's first load in a boot.
std::vector<Restart> distinct_restarts(const std::vector<Restart>& signs) {
  std::vector<Restart> restarts;
  const Restart* previous = nullptr;
  for (const Restart& sign : signs) {
    const auto gap = previous != nullptr ? time_between(previous->time, sign.time) : std::nullopt;
    const bool is_repeat = gap && std::chrono::abs(*gap) <= same_restart_within;
    const bool is_first_load =
        !sign.driver_tags.empty() && previous != nullptr && previous->driver_tags.empty();
    if (!is_repeat && !is_first_load) restarts.push_back(sign);
    if (is_repeat && sign.driver_tags.empty()) restarts.back().driver_tags = {};
    previous = &sign;
  }
  return restarts;
}

bool is_restarted_by(const PlacedEvent& event, const Restart& restart) {
  const std::vector<std::string_view> tags = base::words(restart.driver_tags);
  return tags.empty() || std::any_of(tags.begin(), tags.end(), [&](std::string_view tag) {
           return base::contains(event.citation.text, tag);
         });
}

/// Within a log the order of its lines decides, because a node's clock often jumps as it boots.
int later_in_log(const PlacedEvent& event, std::size_t position, const std::vector<Restart>& restarts) {
  return static_cast<int>(std::count_if(restarts.begin(), restarts.end(), [&](const Restart& restart) {
    const auto lead = time_between(event.last_time, restart.time);
    const bool is_part_of_it = lead && std::chrono::abs(*lead) < restart_lead_in &&
                               (!restart.driver_tags.empty() || *lead <= base::Duration::zero());
    return restart.position > position && !is_part_of_it && is_restarted_by(event, restart);
  }));
}

int later_by_clock(const PlacedEvent& event, const std::vector<Restart>& restarts) {
  return static_cast<int>(std::count_if(restarts.begin(), restarts.end(), [&](const Restart& restart) {
    return before(event.last_time, restart.time, restart_lead_in) && is_restarted_by(event, restart);
  }));
}

/// The restarts that the node's other logs and its clock probe can add to what `log` shows, in order of time.
std::vector<Restart> restarts_elsewhere(const NodeLog& log, std::vector<Restart> all) {
  std::erase_if(all, [&](const Restart& restart) {
    const bool is_same_file = restart.log != nullptr && restart.log->file == log.file;
    return restart.log == &log || (is_same_file && log.boots_ago) || !restart.time.nominal;
  });
  std::stable_sort(all.begin(), all.end(), [](const Restart& a, const Restart& b) {
    return std::tie(a.time.frame, a.time.nominal) < std::tie(b.time.frame, b.time.nominal);
  });
  return distinct_restarts(all);
}

struct Occurrence {
  PlacedEvent* event = nullptr;
  const NodeLog* log = nullptr;
  int boots_ago = 0;
};

std::vector<Occurrence> place_in_boots(const std::string& host, const NodeLogs& node,
                                       const Incident& incident) {
  std::vector<Restart> all;
  for (const NodeLog& log : node.logs) base::append(all, restarts_in(log));
  if (const extract::NodeFacts* facts = base::lookup(incident.nodes, host)) {
    for (const extract::ClockReading& clock : facts->clocks) {
      if (clock.boot_time) all.push_back({moment_of(incident, host, base::Stamp::at(*clock.boot_time))});
    }
  }
  std::vector<Occurrence> occurrences;
  for (const NodeLog& log : node.logs) {
    const std::vector<Restart> own = distinct_restarts(restarts_in(log));
    const std::vector<Restart> others = restarts_elsewhere(log, all);
    for (std::size_t i = 0; i < log.events.size(); ++i) {
      PlacedEvent& event = *log.events[i];
      const int by_line = log.boots_ago.value_or(0) + later_in_log(event, i, own);
      occurrences.push_back({&event, &log, std::max(by_line, later_by_clock(event, others))});
    }
  }
  return occurrences;
}

/// One occurrence for each boot, oldest first. `alike` must be in that order too. Two copies of a log can
/// disagree on a boot's number, so a lower number is another boot only if time has passed.
std::vector<Occurrence> one_for_each_boot(const std::vector<Occurrence>& alike) {
  std::vector<Occurrence> boots;
  const PlacedEvent* previous = nullptr;
  for (const Occurrence& occurrence : alike) {
    const PlacedEvent& event = *occurrence.event;
    if (time_between(event.time, alike.back().event->time) > recurrence_memory) continue;
    const auto gap = previous != nullptr ? time_between(previous->time, event.time) : std::nullopt;
    previous = &event;
    if (!boots.empty() && occurrence.boots_ago >= boots.back().boots_ago) continue;
    if (gap && *gap <= same_restart_within && is_dated(event)) boots.pop_back();
    boots.push_back(occurrence);
  }
  return boots;
}

/// Dated lines can be compared across logs, and others only with those that were numbered in the same way.
std::vector<Occurrence> longest_recurrence(const std::vector<Occurrence>& alike) {
  std::vector<Occurrence> dated;
  std::map<std::pair<std::string_view, std::uint64_t>, std::vector<Occurrence>> undated;
  for (const Occurrence& occurrence : alike) {
    const NodeLog& log = *occurrence.log;
    const std::uint64_t first_line = log.boots_ago ? 0 : log.events.front()->citation.line;
    (is_dated(*occurrence.event) ? dated : undated[{*log.file, first_line}]).push_back(occurrence);
  }
  std::stable_sort(dated.begin(), dated.end(), [](const auto& a, const auto& b) {
    return a.event->time.nominal < b.event->time.nominal;
  });
  std::vector<Occurrence> longest = one_for_each_boot(dated);
  for (auto& [log, same_way] : undated) {
    std::stable_sort(same_way.begin(), same_way.end(),
                     [](const auto& a, const auto& b) { return a.boots_ago > b.boots_ago; });
    if (auto boots = one_for_each_boot(same_way); boots.size() > longest.size()) longest = std::move(boots);
  }
  return longest;
}

bool is_cured(const Occurrence& last, const Moment& newest) {
  if (last.boots_ago == 0 || last.boots_ago > most_quiet_boots) return last.boots_ago != 0;
  const auto quiet = time_between(last.event->last_time, newest);
  return last.boots_ago == 1 ? quiet > recurrence_memory : !quiet || *quiet > shortest_cure;
}

void mark_recurrence(const std::vector<Occurrence>& alike, const Moment& newest) {
  const std::vector<Occurrence> boots = longest_recurrence(alike);
  if (boots.size() < 2 || is_cured(boots.back(), newest)) return;
  for (const Occurrence& occurrence : alike) {
    if (occurrence.boots_ago > boots.back().boots_ago) continue;
    occurrence.event->fields.set("recurred_on", std::to_string(boots.size()));
    for (std::size_t i = 0; i + 1 < boots.size(); ++i)
      occurrence.event->support.push_back(boots[i].event->citation);
  }
}

}  // namespace

void number_boots(Evidences& evidences, const Incident& incident) {
  for (const auto& [host, node] : split_node_logs(evidences, incident)) {
    const std::vector<Occurrence> occurrences = place_in_boots(host, node, incident);
    const auto is_current = [](const Occurrence& occurrence) { return occurrence.boots_ago == 0; };
    if (std::all_of(occurrences.begin(), occurrences.end(), is_current)) continue;
    using Message = std::tuple<std::string, std::string, std::optional<base::PciAddress>, std::string>;
    std::map<Message, std::vector<Occurrence>> by_message;
    for (const Occurrence& occurrence : occurrences) {
      PlacedEvent& event = *occurrence.event;
      event.fields.set("boots_ago", std::to_string(occurrence.boots_ago));
      if (role_of(event) == extract::Role::fact) continue;
      by_message[{event.kind, std::string(event.fields.get("code")), event.place.pci, event.place.nic}]
          .push_back(occurrence);
    }
    for (const auto& entry : by_message) mark_recurrence(entry.second, node.newest);
  }
  for (Evidence& evidence : evidences) {
    std::erase_if(evidence.events, [](const PlacedEvent& event) {
      return is_on_node(event) && is_copy_of_banner(event) && event.stamp_before;
    });
  }
}

}  // namespace gpuforensics::incident
