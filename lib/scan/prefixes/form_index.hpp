#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "scan/prefixes/prefix_form.hpp"

namespace gpuforensics::scan {

struct KnownPrefix;

struct KnownForm {
  const KnownPrefix* prefix;
  const PrefixForm* form;
};

/// The forms of the known prefixes, by what a text that has one can start with.
class FormIndex {
 public:
  /// Both must outlive it.
  void add(const KnownPrefix& prefix, const PrefixForm& form);

  /// Calls `visit` with each KnownForm that could fit, in the order in which they were added.
  template <typename Visit>
  void for_each(TextStart start, Visit visit) const {
    for (const Group& group : groups_) {
      std::uint64_t bits = group.by_first_byte[start.byte] & group.by_first_mark[start.has_time][start.mark];
      for (; bits != 0; bits &= bits - 1) visit(group.entries[std::countr_zero(bits)]);
    }
  }

 private:
  /// For each byte, a bit for each of the entries.
  using BitsByByte = std::array<std::uint64_t, 256>;
  struct Group {
    std::vector<KnownForm> entries;
    BitsByByte by_first_byte{};
    std::array<BitsByByte, 2> by_first_mark{};
  };

  std::vector<Group> groups_;
};

}  // namespace gpuforensics::scan
