#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "assess/compatibility/stack_data.hpp"
#include "assess/node_evidence.hpp"
#include "base/json_fwd.hpp"

namespace gpuforensics::assess {

/// What a recipe is for. A member is empty until it is chosen.
struct StackChoice {
  std::string gpu;
  std::string os;
  std::string intent;
  std::string platform;
  std::string fabric;
  /// The GPU is a card, or on a board without NVSwitches.
  bool without_nvswitch = false;
  /// By the name of a member that no flag gave: what it was taken from.
  std::map<std::string, std::string> basis;

  /// "--gpu h100 --os ubuntu-24.04 …".
  std::string flags() const;
};

/// Fills what `choice` leaves empty from the evidence. Throws if its nodes differ in GPU or system.
StackChoice choose_from_evidence(const StackData& data, const NodeEvidence& evidence, StackChoice choice);

/// Fills in the defaults and the data's own spellings. Throws, naming the nearest choice that has a recipe,
/// if this one has none.
StackChoice settle_choice(const StackData& data, StackChoice choice);

/// Whether `condition` holds for a choice whose GPU the data has.
bool holds_for_choice(const attribute::Condition& condition, const StackData& data,
                      const StackChoice& choice);

/// Every choice that has a recipe.
std::vector<StackChoice> covered_choices(const StackData& data);

/// The gpuforensics.stack_list/1 document.
base::Json choices_json(const StackData& data);

}  // namespace gpuforensics::assess
