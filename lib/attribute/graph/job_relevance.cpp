#include "attribute/graph/job_relevance.hpp"

#include <algorithm>

#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"

namespace gpuforensics::attribute {
namespace {

using incident::before;
using incident::Moment;

/// A node's event is outlived only if it is this long before the job's last step, since the two clocks may
/// differ.
constexpr std::chrono::minutes outlived_margin{3};
/// A scheduler's start time is in whole seconds, and from another machine's clock.
constexpr std::chrono::seconds recorded_start_margin{5};
/// This covers the largest offset of a zone. Beyond it, a pid may have been reused.
constexpr std::chrono::hours same_process_within{15};
/// A fault comes shortly before the job's error, though coarse stamps can put it just after.
constexpr std::int64_t most_seconds_before = 45;
constexpr std::int64_t most_seconds_after = 5;
/// No zone is more than 14 hours from UTC. A minute is added for the fault to reach the job.
constexpr std::int64_t seconds_an_hour = 3600;
constexpr std::int64_t most_zone_seconds = 14 * seconds_an_hour + 60;
/// A log may be an excerpt, so its first stamp only bounds the job's start.
constexpr auto excerpt_margin = std::chrono::minutes(5);
/// dmesg's wall times drift, and teardown goes on after the job's last line.
constexpr auto node_clock_margin = std::chrono::minutes(1);

/// "gpu-a" for gpu-a07. Nodes of one cluster share it, while a container's or a pod's name does not.
std::string family_of(const std::string& host) {
  std::string family = host;
  std::erase_if(family, base::is_digit);
  return family.size() == host.size() && host.size() > 2 && host[host.size() - 2] == '-'
             ? host.substr(0, host.size() - 1)
             : family;
}

/// How the attempt looks before any rule has run.
std::string apparent_state(const incident::Attempt& attempt, const std::vector<JudgedEvent>& items) {
  bool completed = attempt.state == TerminalState::completed;
  bool ended_badly =
      attempt.state != TerminalState::unknown && attempt.state != TerminalState::running && !completed;
  bool has_errors = false;
  for (const JudgedEvent& item : items) {
    if (item.kind->on_node || item.event->fields.has("outlived")) continue;
    const std::string_view state = item.stored("state");
    completed |= state == "completed";
    ended_badly |= item.mechanism == extract::Mechanism::exit || item.mechanism == extract::Mechanism::wait ||
                   (!state.empty() && state != "completed");
    ended_badly |= item.event->fields.has("final");
    has_errors |= item.role >= extract::Role::symptom && item.stored("fatal") != "false";
  }
  return ended_badly ? "failed" : completed ? "completed" : has_errors ? "errors" : "running";
}

}  // namespace

JobRelevance::JobRelevance(const incident::Incident& incident, const incident::Attempt* attempt,
                           const std::vector<JudgedEvent>& items)
    : incident_(incident),
      attempt_(attempt),
      state_(attempt != nullptr ? apparent_state(*attempt, items) : "none") {
  if (attempt == nullptr) {
    asked_hosts_ = base::expand_hostlist(incident.overrides.nodes, UINT64_MAX);
    std::ranges::sort(asked_hosts_);
    return;
  }
  if (!attempt->steps.empty()) last_step_ = attempt->steps.back().time;
  for (const JudgedEvent& item : items) {
    const Moment onset = incident::onset_of(*item.event);
    const bool is_trouble = !item.kind->on_node && item.role >= extract::Role::symptom && onset.nominal &&
                            !item.event->fields.has("outlived") && !before(onset, last_step_, excerpt_margin);
    if (is_trouble && (!first_trouble_.nominal || onset.nominal < first_trouble_.nominal))
      first_trouble_ = onset;
  }
  for (const std::string& host : attempt->hosts) host_families_.insert(family_of(host));
  std::set<std::string> with_unknown_gpu;
  knows_every_host_ = attempt->world_size.has_value();
  for (const auto& [rank, info] : attempt->ranks) {
    knows_every_host_ &= !info.place.host.empty();
    if (info.place.pci) {
      gpus_[info.place.host].insert(*info.place.pci);
    } else {
      with_unknown_gpu.insert(info.place.host);
    }
  }
  std::erase_if(
      gpus_, [&](const auto& entry) { return !knows_every_host_ || with_unknown_gpu.contains(entry.first); });
}

std::optional<std::string> JobRelevance::field(const JudgedEvent& item, std::string_view name) const {
  if (name == computed("phase")) return phase(item);
  if (name == computed("in_job")) return host_in_job(item);
  if (name == computed("device_in_job")) return device_in_job(item);
  if (name == computed("outlived")) return is_outlived(item) ? "true" : "false";
  if (name == computed("job_state")) return state_;
  if (name == computed("job_stepped"))
    return attempt_ != nullptr && !attempt_->steps.empty() ? "true" : "false";
  if (name == computed("job_hosts")) return attempt_ != nullptr ? std::to_string(attempt_->hosts.size()) : "";
  if (name == computed("recorded_complete"))
    return attempt_ != nullptr && attempt_->state == TerminalState::completed ? "true" : "false";
  if (name == computed("whole_hours_apart")) return is_whole_hours_apart(item) ? "true" : "false";
  if (name != computed("lead_s")) return std::nullopt;
  const auto seconds = lead_seconds(item.event->last_time);
  return seconds ? std::to_string(*seconds) : "";
}

std::optional<std::int64_t> JobRelevance::lead_seconds(const Moment& last) const {
  const Moment& trouble = first_trouble_.nominal || attempt_ == nullptr ? first_trouble_ : attempt_->end;
  if (!last.nominal || !trouble.nominal || last.frame != trouble.frame) return std::nullopt;
  return std::chrono::duration_cast<std::chrono::seconds>(*trouble.nominal - *last.nominal).count();
}

/// Whether the event lies a whole number of hours from the job's trouble, which suggests that they happened
/// together and were logged in different zones. A container often keeps UTC while its host does not.
bool JobRelevance::is_whole_hours_apart(const JudgedEvent& item) const {
  const auto lead = lead_seconds(item.event->time);
  if (!lead || !incident_.overrides.tz.empty() || std::abs(*lead) > most_zone_seconds) return false;
  const std::int64_t past_the_hour = (*lead % seconds_an_hour + seconds_an_hour) % seconds_an_hour;
  return past_the_hour <= most_seconds_before || past_the_hour >= seconds_an_hour - most_seconds_after;
}

std::string JobRelevance::phase(const JudgedEvent& item) const {
  if (attempt_ == nullptr) return "no_job";
  const incident::PlacedEvent& event = *item.event;
  if (!item.kind->on_node) return "during";
  const bool start_is_exact = attempt_->record && attempt_->record->start;
  const bool has_ended = state_ != "running" || attempt_->number < std::ssize(incident_.attempts);
  // The pid ties this event to the job even if the zone is wrong, so its time may be off by as much as a
  // zone.
  const base::Duration slack = event.fields.has("job_process") ? same_process_within : base::Duration::zero();
  if (before(event.last_time, attempt_->start,
             slack + (start_is_exact ? recorded_start_margin : excerpt_margin)))
    return "before";
  if (attempt_->number < std::ssize(incident_.attempts) &&
      before(incident_.attempts[attempt_->number].start, event.time))
    return "after";
  if (has_ended && before(attempt_->end, event.time, slack + node_clock_margin)) return "after";
  const bool is_comparable =
      event.time.nominal && attempt_->start.nominal && event.time.frame == attempt_->start.frame;
  return is_comparable || event.fields.has("job_process") ? "during" : "unknown";
}

std::string JobRelevance::host_in_job(const JudgedEvent& item) const {
  const std::string& host = item.place.host;
  if (attempt_ == nullptr) {
    return !asked_hosts_.empty() && !host.empty() && !std::ranges::binary_search(asked_hosts_, host)
               ? "false"
               : "unknown";
  }
  if (host.empty()) return "unknown";
  if (std::binary_search(attempt_->hosts.begin(), attempt_->hosts.end(), host)) return "true";
  return attempt_->hosts_complete || (knows_every_host_ && host_families_.contains(family_of(host)))
             ? "false"
             : "unknown";
}

std::string JobRelevance::device_in_job(const JudgedEvent& item) const {
  const std::set<base::PciAddress>* used = item.place.pci ? base::lookup(gpus_, item.place.host) : nullptr;
  return used == nullptr ? "unknown" : used->contains(item.place.pci.value()) ? "true" : "false";
}

/// Whether the job went on working after a node's event. The job's own events are judged earlier, in
/// incident/endings.
bool JobRelevance::is_outlived(const JudgedEvent& item) const {
  return attempt_ != nullptr && item.kind->on_node && !item.event->is_snapshot &&
         before(item.event->last_time, last_step_, outlived_margin);
}

}  // namespace gpuforensics::attribute
