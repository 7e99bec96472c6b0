#pragma once

#include <cstddef>
#include <vector>

#include "base/hash_map.hpp"
#include "extract/catalogue.hpp"
#include "extract/event.hpp"

namespace gpuforensics::extract {

/// Keeps a file's events in bounded memory. A repeat is folded into its first occurrence, unless a quiet
/// minute lies between them. Where one subject has too many different events of a kind, the earliest and the
/// latest stay, and those between are counted into the last of the earliest.
class RepeatCollapser {
 public:
  /// True if it was kept as an event of its own.
  bool add(const Pattern& pattern, Event event);
  /// Gives `stamp` to the events since the last call, as the bound that follows them.
  void note_stamp(const base::Stamp& stamp);
  /// No later event folds into an earlier one.
  void start_afresh();
  /// In order of line.
  std::vector<Event> finish();

 private:
  /// Keys are 64-bit hashes: kept as text, they would outweigh the events.
  using Key = std::size_t;
  struct Slot {
    Key key = 0;
    bool is_awaiting_stamp = false;
  };

  std::size_t make_room(std::vector<std::size_t>& siblings);

  std::vector<Event> events_;
  std::vector<Slot> slots_;  // parallel to `events_`
  base::HashMap<Key, std::size_t> by_key_;
  base::HashMap<Key, std::vector<std::size_t>> by_subject_;
  std::vector<std::size_t> awaiting_stamp_;
};

}  // namespace gpuforensics::extract
