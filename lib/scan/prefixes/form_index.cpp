#include "scan/prefixes/form_index.hpp"

#include <limits>

namespace gpuforensics::scan {

void FormIndex::add(const KnownPrefix& prefix, const PrefixForm& form) {
  if (groups_.empty() || groups_.back().entries.size() == std::numeric_limits<std::uint64_t>::digits)
    groups_.emplace_back();
  Group& group = groups_.back();
  const std::uint64_t bit = std::uint64_t{1} << group.entries.size();
  group.entries.push_back({&prefix, &form});
  for (std::size_t byte = 0; byte < group.by_first_byte.size(); ++byte) {
    const auto c = static_cast<char>(byte);
    if (form.can_start_with(c)) group.by_first_byte[byte] |= bit;
    for (const bool has_time : {false, true}) {
      if (form.can_have_first_mark(c, has_time)) group.by_first_mark[has_time][byte] |= bit;
    }
  }
}

}  // namespace gpuforensics::scan
