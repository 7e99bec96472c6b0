#include "attribute/graph/judged_event_index.hpp"

#include <optional>
#include <unordered_map>
#include <utility>

#include "base/collections.hpp"
#include "incident/wording.hpp"

namespace gpuforensics::attribute {

void JudgedEventIndex::KindGroup::note_fields(const extract::Fields& fields) {
  for (const auto& [name, value] : fields) {
    if (!own_fields.contains(name)) own_fields.emplace(name);
  }
}

bool JudgedEventIndex::KindGroup::shares(std::string_view field) const {
  if (field == "kind") return true;
  if (field == "role") return !roles_differ;
  if (field == "mechanism") return !mechanisms_differ;
  if (field == "weight") return false;
  if (own_fields.contains(field)) return false;
  if (field == "on" || !first->stored(field).empty()) return true;
  return !base::has(computed_fields, field) && !incident::place_field({}, field);
}

JudgedEventIndex::JudgedEventIndex(std::vector<JudgedEvent>& items, FieldReader field)
    : items_(items), field_(std::move(field)) {
  std::unordered_map<const extract::Kind*, std::uint32_t> numbers;
  group_of_.reserve(items.size());
  for (const JudgedEvent& item : items) {
    const auto [entry, is_new] = numbers.try_emplace(item.kind, static_cast<std::uint32_t>(groups_.size()));
    if (is_new) groups_.push_back({.first = &item, .role = item.role, .mechanism = item.mechanism});
    group_of_.push_back(entry->second);
    groups_[entry->second].note_fields(item.event->fields);
    note_change(item);
  }
}

void JudgedEventIndex::note_change(const JudgedEvent& item) {
  KindGroup& group = groups_[group_of_[&item - items_.data()]];
  group.note_fields(item.fields);
  group.roles_differ |= item.role != group.role;
  group.mechanisms_differ |= item.mechanism != group.mechanism;
}

std::vector<JudgedEvent*> JudgedEventIndex::select(const Condition& condition) const {
  std::vector<std::optional<bool>> outcomes;
  outcomes.reserve(groups_.size());
  for (const KindGroup& group : groups_) {
    outcomes.push_back(condition.settled_by([&](std::string_view name) {
      return group.shares(name) ? std::optional(field_(*group.first, name)) : std::nullopt;
    }));
  }
  std::vector<JudgedEvent*> selected;
  for (std::size_t i = 0; i < items_.size(); ++i) {
    const std::optional<bool> outcome = outcomes[group_of_[i]];
    JudgedEvent& item = items_[i];
    if (outcome == false || !item.is_live()) continue;
    if (outcome || condition.holds([&](std::string_view name) { return field_(item, name); }))
      selected.push_back(&item);
  }
  return selected;
}

}  // namespace gpuforensics::attribute
