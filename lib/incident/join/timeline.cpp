#include "incident/join/timeline.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/collections.hpp"
#include "incident/evidence.hpp"
#include "incident/wording.hpp"

namespace gpuforensics::incident {
namespace {

/// Like events further apart than this are told separately.
constexpr auto fold_window = std::chrono::seconds(60);

bool passes(const TimelineFilter& filter, const extract::Place& place) {
  return (filter.hosts.empty() || std::binary_search(filter.hosts.begin(), filter.hosts.end(), place.host)) &&
         (filter.ranks.empty() ||
          (place.rank && std::binary_search(filter.ranks.begin(), filter.ranks.end(), *place.rank)));
}

bool is_in_time(const TimelineFilter& filter, const PlacedEvent& event) {
  if (filter.attempt && event.attempt && event.attempt != filter.attempt) return false;
  return !before(event.last_time, {0, filter.since, filter.since, {}}) &&
         !before({0, filter.until, filter.until, {}}, event.time);
}

bool is_earlier(const PlacedEvent* a, const PlacedEvent* b) {
  const auto key = [](const PlacedEvent* event) {
    return std::tuple(!event->time.nominal, event->time.frame, event->time.nominal,
                      std::string_view(event->citation.file), event->citation.line);
  };
  return key(a) < key(b);
}

std::string_view says_of(const PlacedEvent& event) {
  return event.fields.has("says") ? event.fields.get("says") : event.meaning->says;
}

std::string summary_of(const PlacedEvent& event, const std::vector<base::Rank>& ranks = {},
                       const std::vector<std::string>& hosts = {}) {
  if (event.meaning == nullptr) return event.kind;
  return describe(
      says_of(event), [&](std::string_view name) { return event_field(event, name); }, ranks, hosts);
}

/// Events fold if their sentences differ only in who they are about.
std::string fold_key(const PlacedEvent& event) {
  const auto field = [&](std::string_view name) {
    return name == "who" || (name == "host" && !is_on_node(event)) ? "*" : event_field(event, name);
  };
  return std::to_string(event.attempt.value_or(0)) +
         (event.meaning != nullptr ? fill_template(says_of(event), field) : "");
}

}  // namespace

std::vector<TimelineEntry> timeline(const Incident& incident, const TimelineFilter& filter) {
  std::vector<const PlacedEvent*> events;
  for (const PlacedEvent& event : incident.events) {
    const bool is_told = event.meaning == nullptr || !event.meaning->says.empty();
    if (is_told && passes(filter, event.place) && is_in_time(filter, event)) events.push_back(&event);
  }
  std::stable_sort(events.begin(), events.end(), is_earlier);

  std::vector<TimelineEntry> entries;
  std::map<std::string, std::size_t> open;
  for (const PlacedEvent* event : events) {
    const auto [slot, is_new] = open.try_emplace(fold_key(*event), entries.size());
    const bool is_apart = !is_new && (entries[slot->second].last.frame != event->time.frame ||
                                      before(entries[slot->second].last, event->time, fold_window));
    if (is_new || is_apart) {
      slot->second = entries.size();
      entries.push_back({.first = event, .last = event->last_time});
    }
    TimelineEntry& entry = entries[slot->second];
    if (event->last_time.nominal > entry.last.nominal) entry.last = event->last_time;
    entry.count += event->count;
    if (!event->place.host.empty()) entry.hosts.push_back(event->place.host);
    if (event->place.rank) entry.ranks.push_back(*event->place.rank);
    base::append(entry.ranks, event->ranks);
  }
  for (TimelineEntry& entry : entries) {
    base::sort_unique(entry.hosts);
    base::sort_unique(entry.ranks);
    entry.summary = summary_of(*entry.first, entry.ranks, entry.hosts);
  }
  return entries;
}

std::vector<FirstRow> first_abnormal(const Incident& incident, const Attempt& attempt,
                                     const TimelineFilter& filter) {
  // Warnings do not count: most ranks print a few at start-up. Nor does what a launcher says of a rank.
  std::map<base::Rank, const PlacedEvent*> first;
  for (const PlacedEvent& event : incident.events) {
    const bool is_own = event.attempt == attempt.number && event.place.rank && event.meaning != nullptr &&
                        !event.meaning->defaults.has("launcher");
    if (!is_own || role_of(event) < extract::Role::symptom || !is_in_time(filter, event)) continue;
    const PlacedEvent*& best = first[event.place.rank.value()];
    if (best == nullptr ||
        (best->citation.file == event.citation.file ? event.citation.line < best->citation.line
                                                    : is_earlier(&event, best)))
      best = &event;
  }
  std::vector<FirstRow> rows;
  for (const auto& [rank, info] : attempt.ranks) {
    if (!passes(filter, info.place)) continue;
    const PlacedEvent* const* event = base::lookup(first, rank);
    const bool is_covered = info.has_log || !info.file.empty();
    rows.push_back({&info, event != nullptr ? *event : nullptr,
                    event != nullptr ? summary_of(**event)
                    : is_covered     ? "logged nothing abnormal"
                                     : "has no log in the evidence"});
  }
  std::stable_sort(rows.begin(), rows.end(), [](const FirstRow& a, const FirstRow& b) {
    const auto key = [](const FirstRow& row) {
      const Moment time = row.event != nullptr ? row.event->time : Moment{};
      return std::tuple(row.event == nullptr, !time.nominal, time.frame, time.nominal);
    };
    return key(a) < key(b);
  });
  return rows;
}

}  // namespace gpuforensics::incident
