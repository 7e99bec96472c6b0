#include "attribute/verdict/attempt_events.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "base/collections.hpp"

namespace gpuforensics::attribute {
namespace {

/// Each side of all attempts together gets this many events from other times, which take 0.1 s to judge.
constexpr std::size_t distant_events_shared_out = 4096;
/// But no attempt gets fewer than this.
constexpr std::size_t fewest_distant_events = 8;
/// No less than any margin by which JobRelevance still takes an event for one of the attempt's time.
constexpr auto attempt_margin = std::chrono::minutes(5);

}  // namespace

AttemptEvents::AttemptEvents(const incident::Incident& incident)
    : incident_(incident),
      reach_(std::max(fewest_distant_events,
                      distant_events_shared_out / std::max<std::size_t>(incident.attempts.size(), 1))),
      own_(incident.attempts.size()) {
  for (std::size_t i = 0; i < incident.events.size(); ++i) {
    const incident::PlacedEvent& event = incident.events[i];
    const bool is_in_utc = event.time.frame == 0 && event.last_time.frame == 0;
    if (event.attempt) {
      own_.at(*event.attempt - 1).push_back(i);
    } else if (!event.is_snapshot && is_in_utc && event.time.earliest && event.last_time.latest) {
      timed_.push_back({*event.time.earliest, *event.last_time.latest, {}, i});
    } else {
      timeless_.push_back(i);
    }
  }
  std::ranges::stable_sort(timed_, {}, &Span::first);
  const auto add = [](Spans& spans, Span span) {
    span.last_so_far = spans.empty() ? span.last : std::max(span.last, spans.back().last_so_far);
    spans.push_back(span);
  };
  for (const Span& span : std::exchange(timed_, {})) {
    add(timed_, span);
    add(timed_by_host_[incident.events[span.event].place.host], span);
  }
}

AttemptEvents::Events AttemptEvents::events_at(std::vector<std::size_t> picked) const {
  base::append(picked, timeless_);
  base::sort_unique(picked);
  Events events;
  events.reserve(picked.size());
  for (const std::size_t index : picked) events.push_back(&incident_.events[index]);
  return events;
}

AttemptEvents::Events AttemptEvents::all(const incident::Attempt* attempt) const {
  std::vector<std::size_t> picked;
  if (attempt != nullptr) picked = own_.at(attempt->number - 1);
  for (const Span& span : timed_) picked.push_back(span.event);
  return events_at(std::move(picked));
}

void AttemptEvents::add_near(const Spans& spans, const incident::Attempt& attempt,
                             std::vector<std::size_t>& picked) const {
  const bool has_start = attempt.start.frame == 0 && attempt.start.earliest;
  // The last attempt may still be running after its last line.
  const bool has_end = attempt.end.frame == 0 && attempt.end.latest && attempt.number < std::ssize(own_);
  const base::Time start = has_start ? *attempt.start.earliest - attempt_margin : base::Time::min();
  const base::Time end = has_end ? *attempt.end.latest + attempt_margin : base::Time::max();
  const auto count_while = [&spans](auto holds) {
    return static_cast<std::size_t>(std::partition_point(spans.begin(), spans.end(), holds) - spans.begin());
  };
  const std::size_t over_by_start = count_while([&](const Span& span) { return span.last_so_far < start; });
  const std::size_t begun_by_start = count_while([&](const Span& span) { return span.first < start; });
  const std::size_t begun_by_end = count_while([&](const Span& span) { return span.first <= end; });
  const std::size_t nearest = begun_by_start - std::min(begun_by_start, reach_);
  for (std::size_t i = over_by_start; i < nearest; ++i) {
    if (spans[i].last >= start) picked.push_back(spans[i].event);
  }
  for (std::size_t i = nearest; i < std::min(spans.size(), begun_by_end + reach_); ++i)
    picked.push_back(spans[i].event);
}

AttemptEvents::Events AttemptEvents::near(const incident::Attempt& attempt) const {
  std::vector<std::size_t> picked = own_.at(attempt.number - 1);
  base::HashSet<std::string_view> troubled_hosts;
  for (const std::size_t index : picked) {
    const incident::PlacedEvent& event = incident_.events[index];
    if (event.meaning != nullptr && event.meaning->role >= extract::Role::symptom)
      troubled_hosts.insert(event.place.host);
  }
  add_near(timed_, attempt, picked);
  for (const std::string_view host : troubled_hosts) {
    if (const Spans* spans = base::lookup(timed_by_host_, host)) add_near(*spans, attempt, picked);
  }
  return events_at(std::move(picked));
}

}  // namespace gpuforensics::attribute
