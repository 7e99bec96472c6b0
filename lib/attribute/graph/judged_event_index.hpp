#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "attribute/graph/judged_event.hpp"
#include "attribute/rules/condition.hpp"

namespace gpuforensics::attribute {

/// Finds the items that fit a condition. Most conditions are settled by what all items of a kind have in
/// common, so a rule about Xids never visits a hundred thousand timeouts.
class JudgedEventIndex {
 public:
  using FieldReader = std::function<std::string(const JudgedEvent& item, std::string_view field)>;

  /// `items` must outlive it, and neither grow nor move.
  JudgedEventIndex(std::vector<JudgedEvent>& items, FieldReader field);

  /// The live items for which `condition` holds, in their order.
  std::vector<JudgedEvent*> select(const Condition& condition) const;
  /// Call after any change to an item's role or fields.
  void note_change(const JudgedEvent& item);

 private:
  struct KindGroup {
    const JudgedEvent* first = nullptr;
    /// Fields in which its items may differ, besides their place and what is computed for each.
    std::set<std::string, std::less<>> own_fields;
    extract::Role role = extract::Role::notice;
    extract::Mechanism mechanism = extract::Mechanism::none;
    bool roles_differ = false;
    bool mechanisms_differ = false;

    void note_fields(const extract::Fields& fields);
    bool shares(std::string_view field) const;
  };

  std::vector<JudgedEvent>& items_;
  FieldReader field_;
  std::vector<KindGroup> groups_;
  std::vector<std::uint32_t> group_of_;  // parallel to `items_`
};

}  // namespace gpuforensics::attribute
