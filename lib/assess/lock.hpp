#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpuforensics::assess {

/// What drift compares, in the order that it reports them.
enum class Section { versions, variables, topology, transport };
inline constexpr Section all_sections[] = {Section::versions, Section::variables, Section::topology,
                                           Section::transport};
std::string_view name_of(Section section);

/// Such as {Section::versions, "driver"}.
using StackKey = std::pair<Section, std::string>;

/// A pinned stack, as gpuforensics-lock(5) describes it.
struct Lock {
  /// The values that each key may have. A value can end in "*", and an empty one means that it must be
  /// absent.
  std::map<StackKey, std::vector<std::string>> pins;
  /// The pinned versions that are compared where the evidence shows them, and are no gap where it does not.
  std::set<StackKey> if_collected;
};

/// Whether `head`, the start of a file, is a lock file's of any version.
bool is_lock(std::string_view head);
/// Throws with the file and line of a mistake.
Lock parse_lock(std::string_view text, const std::string& file);
std::string lock_text(const Lock& lock);

}  // namespace gpuforensics::assess
