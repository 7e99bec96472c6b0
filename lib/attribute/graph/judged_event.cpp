#include "attribute/graph/judged_event.hpp"

#include <algorithm>
#include <tuple>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "extract/log/capture.hpp"
#include "incident/wording.hpp"

namespace gpuforensics::attribute {
namespace {

using extract::Level;
using extract::Mechanism;

constexpr std::string_view hidden_value = "-";

bool reports_on_others(const JudgedEvent& item) {
  return item.kind->defaults.has("launcher") || item.kind->defaults.has("scheduler");
}

auto standing_of(const JudgedEvent& item) {
  const incident::Moment& time = item.event->time;
  const extract::Citation& line = item.event->citation;
  const Mechanism telling = item.level == Level::none ? item.mechanism : Mechanism::none;
  return std::tuple(item.is_bystander, -static_cast<int>(item.level), telling, item.event->is_snapshot,
                    !time.nominal, time.frame, time.nominal, std::string_view(line.file), line.line,
                    std::string_view(item.kind->id), item.place.rank, item.place.pci);
}

Mechanism default_mechanism(const JudgedEvent& item, const Cause* cause) {
  if (item.role < extract::Role::symptom) return Mechanism::none;
  if (cause != nullptr && cause->mechanism != Mechanism::none) return cause->mechanism;
  if (cause == nullptr && item.role == extract::Role::symptom) return Mechanism::consequence;
  const std::string_view domain = cause != nullptr ? cause->domain : std::string_view();
  if (domain == "hardware") return Mechanism::device_fault;
  if (domain == "fabric") return Mechanism::link_fault;
  if (domain == "scheduler") return Mechanism::scheduler_act;
  return item.kind->on_node ? Mechanism::node_fault : Mechanism::job_error;
}

}  // namespace

std::string_view JudgedEvent::stored(std::string_view name) const {
  std::string_view value = fields.get(name);
  if (value.empty() && (event_names & extract::Fields::bit_of(name)) != 0) value = event->fields.get(name);
  if (value.empty()) value = kind->defaults.get(name);
  return value == hidden_value ? std::string_view() : value;
}

std::string JudgedEvent::get(std::string_view name) const {
  if (name == computed("kind")) return kind->id;
  if (name == computed("role")) return std::string(extract::name_of(role));
  if (name == computed("mechanism")) return std::string(extract::name_of(mechanism));
  if (name == computed("weight")) return std::to_string(static_cast<int>(level));
  if (const std::string_view value = stored(name); !value.empty()) return std::string(value);
  if (name == computed("on")) return kind->on_node ? "node" : "job";
  if (name == computed("count")) return std::to_string(event->count);
  if (name == computed("file")) return event->citation.file;
  if (name == computed("snapshot")) return event->is_snapshot ? "true" : "false";
  if (name == computed("ended_process")) return ended_its_process() ? "true" : "false";
  if (name == computed("says")) return kind->says;
  if (name == computed("uptime_s") && event->stamp.kind == base::Stamp::Kind::since_boot) {
    return std::to_string(event->stamp.value.count() / 1'000'000);
  }
  return incident::place_field(place, name).value_or("");
}

void JudgedEvent::set(std::string_view name, std::string value) {
  if (name == "role") {
    for (const auto candidate :
         {extract::Role::fact, extract::Role::notice, extract::Role::symptom, extract::Role::fault}) {
      if (extract::name_of(candidate) == value) role = candidate;
    }
  } else if (!extract::set_place_field(place, name, value)) {
    fields.set(name, value.empty() ? std::string(hidden_value) : std::move(value));
  }
}

void JudgedEvent::settle(const Ruleset& ruleset) {
  const bool is_fault = role == extract::Role::fault;
  level = extract::level_named(stored("weight")).value_or(is_fault ? Level::error : Level::none);
  mechanism = extract::mechanism_named(stored("mechanism"));
  if (mechanism == Mechanism::none)
    mechanism = default_mechanism(*this, base::lookup(ruleset.causes, stored("cause")));
  const bool only_slows = is_fault && stored("fatal") == "false";
  if (only_slows && mechanism != Mechanism::lag && mechanism != Mechanism::stall)
    mechanism = Mechanism::slowdown;
}

bool JudgedEvent::follows_from(const JudgedEvent& other) const {
  const JudgedEvent* link = this;
  while (link != nullptr && link != &other) link = link->explained_by;
  return link != nullptr;
}

bool JudgedEvent::ended_its_process() const {
  return std::any_of(merged.begin(), merged.end(),
                     [](const JudgedEvent* item) { return item->mechanism == Mechanism::exit; });
}

bool outranks(const JudgedEvent& a, const JudgedEvent& b) { return standing_of(a) < standing_of(b); }

void keep_highest_ranked(std::vector<JudgedEvent*>& items, std::size_t most) {
  if (items.size() < 2) return;
  std::vector<std::pair<decltype(standing_of(*items.front())), JudgedEvent*>> ranked;
  ranked.reserve(items.size());
  for (JudgedEvent* item : items) ranked.emplace_back(standing_of(*item), item);
  items.resize(std::min(most, items.size()));
  std::partial_sort(ranked.begin(), ranked.begin() + std::ssize(items), ranked.end());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = ranked[i].second;
}

bool precedes(const JudgedEvent& a, const JudgedEvent& b) {
  if (incident::before(a.event->time, b.event->time)) return true;
  if (incident::before(b.event->time, a.event->time) || a.event->citation.file != b.event->citation.file)
    return false;
  if (a.event->is_snapshot || b.event->is_snapshot || a.event->citation.line >= b.event->citation.line)
    return false;
  const bool hosts_agree = a.place.host.empty() || b.place.host.empty() || a.place.host == b.place.host;
  if (a.kind->on_node && b.kind->on_node) return hosts_agree;
  // Lines of different ranks are buffered apart, so their order in a file proves nothing. A launcher's or
  // scheduler's line is in order with every rank's.
  return reports_on_others(a) || reports_on_others(b) ||
         (hosts_agree && (a.place.rank == b.place.rank || !a.place.rank || !b.place.rank));
}

}  // namespace gpuforensics::attribute
