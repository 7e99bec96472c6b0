#include "extract/log/repeat_collapser.hpp"

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "base/collections.hpp"

namespace gpuforensics::extract {
namespace {

constexpr std::size_t kept_earliest = 16;
constexpr std::size_t kept_in_all = 64;
constexpr auto burst_gap = std::chrono::seconds(60);

template <typename T>
void append_to_key(std::string& key, const std::optional<T>& value) {
  const std::int64_t number = value ? static_cast<std::int64_t>(*value) : -1;
  key.append(reinterpret_cast<const char*>(&number), sizeof number);
}

/// What an event is about. A job has as many subjects as ranks and devices, however long its log.
std::string subject_key(const Pattern& pattern, const Event& event) {
  const Place& place = event.place;
  std::string key = pattern.kind.id + '\n' + place.host + '\n';
  if (pattern.per_host) return key;
  append_to_key(key, place.rank);
  append_to_key(key, place.local_rank);
  append_to_key(key, place.task);
  append_to_key(key, place.cuda_device);
  append_to_key(key, event.fields.number("group_rank"));
  append_to_key(key, event.fields.number("code"));
  if (place.pci) key += place.pci->text();
  return key;
}

std::string repeat_key(const Pattern& pattern, const Event& event, std::string key) {
  if (!pattern.per_host && !base::has(pattern.varying_fields, "pid")) append_to_key(key, event.place.pid);
  append_to_key(key, event.place.gpu);
  key.append(event.place.peer).append("\n").append(event.place.nic).append(event.place.gpu_uuid);
  for (const auto& [name, value] : event.fields) {
    if (!base::has(pattern.varying_fields, name)) key.append("\n").append(value);
  }
  return key;
}

bool is_same_burst(const Event& earlier, const Event& later) {
  const base::Stamp& last = earlier.last_stamp;
  const base::Stamp& next = later.stamp ? later.stamp : later.stamp_before;
  return !last || last.kind != next.kind || std::chrono::abs(next.value - last.value) <= burst_gap;
}

void fold_into(Event& first, const Event& repeat) {
  first.count += repeat.count;
  first.last_line = repeat.last_line;
  if (repeat.last_stamp) first.last_stamp = repeat.last_stamp;
  if (!first.place.pid) first.place.pid = repeat.place.pid;
}

/// Stable. Events are large, so each is moved once and no second list is needed.
void sort_by_line(std::vector<Event>& events) {
  std::vector<std::pair<std::uint64_t, std::size_t>> order;
  order.reserve(events.size());
  for (const Event& event : events) order.emplace_back(event.citation.line, order.size());
  std::sort(order.begin(), order.end());
  for (std::size_t start = 0; start < order.size(); ++start) {
    if (order[start].second == start) continue;
    Event first = std::move(events[start]);
    std::size_t to = start;
    for (; order[to].second != start; to = std::exchange(order[to].second, to))
      events[to] = std::move(events[order[to].second]);
    events[to] = std::move(first);
    order[to].second = to;
  }
}

}  // namespace

bool RepeatCollapser::add(const Pattern& pattern, Event event) {
  // What repeats in another boot, or in another copy of the kernel's log, is another event.
  const Kind& kind = pattern.kind;
  if (kind.on_node && (kind.defaults.has("opens_log") || kind.defaults.has("reboot"))) start_afresh();
  event.last_line = event.citation.line;
  event.last_stamp = event.stamp ? event.stamp : event.stamp_before;
  const std::string subject = subject_key(pattern, event);
  const base::Hash hash;
  const Key key = hash(repeat_key(pattern, event, subject));
  if (const std::size_t* known = base::lookup(by_key_, key)) {
    Event& first = events_[*known];
    // A fact that no timeline shows is the same whenever it is repeated.
    const bool is_silent = pattern.kind.says.empty();
    if (is_silent) {
      for (const std::string& name : pattern.varying_fields) first.fields.set(name, event.fields.get(name));
    }
    if (is_silent || is_same_burst(first, event)) {
      fold_into(first, event);
      return false;
    }
    // The repeats that were counted without being read came before the quiet minute.
    first.count += std::exchange(event.count, 1) - 1;
    slots_[*known].key = 0;
  }
  std::vector<std::size_t>& siblings = by_subject_[hash(subject)];
  const bool is_full = siblings.size() >= kept_in_all;
  const std::size_t index = is_full ? make_room(siblings) : slots_.size();
  if (!is_full) {
    events_.emplace_back();
    slots_.emplace_back();
  }
  siblings.push_back(index);
  if (!slots_[index].is_awaiting_stamp) awaiting_stamp_.push_back(index);
  by_key_[key] = index;
  slots_[index] = {key, true};
  event.fields.shrink_to_fit();
  events_[index] = std::move(event);
  return !is_full;
}

std::size_t RepeatCollapser::make_room(std::vector<std::size_t>& siblings) {
  const std::size_t index = siblings[kept_earliest];
  siblings.erase(siblings.begin() + kept_earliest);
  events_[siblings[kept_earliest - 1]].count += events_[index].count;
  by_key_.erase(slots_[index].key);
  return index;
}

void RepeatCollapser::note_stamp(const base::Stamp& stamp) {
  for (const std::size_t index : awaiting_stamp_) {
    events_[index].stamp_after = stamp;
    slots_[index].is_awaiting_stamp = false;
  }
  awaiting_stamp_.clear();
}

void RepeatCollapser::start_afresh() {
  by_key_ = {};
  by_subject_ = {};
  awaiting_stamp_.clear();
}

std::vector<Event> RepeatCollapser::finish() {
  start_afresh();
  slots_.clear();
  std::vector<Event> events = std::exchange(events_, {});
  sort_by_line(events);
  return events;
}

}  // namespace gpuforensics::extract
