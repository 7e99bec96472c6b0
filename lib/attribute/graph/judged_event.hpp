#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "attribute/rules/ruleset.hpp"
#include "extract/vocabulary.hpp"
#include "incident/incident.hpp"

namespace gpuforensics::attribute {

/// An event while the rules judge it, called an item in this folder. The event itself never changes: what the
/// rules decide is kept here.
struct JudgedEvent {
  enum class State : char { live, dismissed, merged };

  const incident::PlacedEvent* event = nullptr;
  const extract::Kind* kind = nullptr;
  /// A copy of the event's `name_bits()`. Most tests are for a field that is absent, and this answers those
  /// without loading the event.
  std::uint64_t event_names = ~std::uint64_t{0};
  extract::Place place;
  /// Fields that rules have set, which override the event's own. The value "-" hides the event's.
  extract::Fields fields;
  extract::Role role = extract::Role::notice;
  State state = State::live;
  /// What its fields say, or their defaults. `settle` keeps them current.
  extract::Level level = extract::Level::none;
  extract::Mechanism mechanism = extract::Mechanism::none;
  /// A real fault that did not end the job. It ranks below every other fault, and explains nothing.
  bool is_bystander = false;
  /// The last rule that changed its standing.
  const Rule* rule = nullptr;
  std::vector<const JudgedEvent*> merged;
  /// The item that it is a symptom of, or was merged into.
  const JudgedEvent* explained_by = nullptr;

  bool is_live() const { return state == State::live; }
  bool is_live_fault() const { return is_live() && role == extract::Role::fault; }

  /// A field as rules see it, or "".
  std::string get(std::string_view name) const;
  std::string_view stored(std::string_view name) const;
  void set(std::string_view name, std::string value);
  /// Must follow any change to its fields or a promotion.
  void settle(const Ruleset& ruleset);

  bool follows_from(const JudgedEvent& other) const;
  /// A launcher's report of its process's exit was merged into it.
  bool ended_its_process() const;
  /// It describes a node as somebody found it, and not a moment.
  bool is_state() const { return event->is_snapshot || stored("state_now") == "true"; }
  extract::Blame blame() const { return extract::blame_named(stored("blames")); }
};

/// Fields that no pattern captures: the engine, the traceback reader and the join supply them.
inline constexpr std::array computed_fields{"mechanism",
                                            "ended_process",
                                            "whole_hours_apart",
                                            "recorded_complete",
                                            "kind",
                                            "role",
                                            "on",
                                            "count",
                                            "file",
                                            "snapshot",
                                            "uptime_s",
                                            "boots_ago",
                                            "recurred_on",
                                            "domain",
                                            "weight",
                                            "cause",
                                            "says",
                                            "phase",
                                            "outlived",
                                            "in_job",
                                            "lead_s",
                                            "job_state",
                                            "job_stepped",
                                            "job_hosts",
                                            "chain",
                                            "stack",
                                            "exception",
                                            "message",
                                            "ignored",
                                            "shape",
                                            "words",
                                            "raised",
                                            "final",
                                            "lines_after",
                                            "work_elsewhere",
                                            "job_process",
                                            "netdev",
                                            "peer_address",
                                            "device_in_job"};

/// `name`, which fails to compile unless it is listed above. The index relies on that list being whole.
consteval std::string_view computed(std::string_view name) {
  return *std::find(computed_fields.begin(), computed_fields.end(), name);
}

/// Whether `a` makes a better root cause than `b`: by level, then by time, then by place in the files.
/// Of two symptoms, the one whose mechanism tells more comes first.
bool outranks(const JudgedEvent& a, const JudgedEvent& b);

/// Keeps the `most` items that outrank the others, best first. All must lie in one array, whose order decides
/// among equals.
void keep_highest_ranked(std::vector<JudgedEvent*>& items, std::size_t most);

/// Whether `a` certainly came first: by their times, or by their lines where one writer wrote both.
bool precedes(const JudgedEvent& a, const JudgedEvent& b);

}  // namespace gpuforensics::attribute
