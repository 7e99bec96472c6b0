#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>
#include <vector>

namespace gpuforensics::base {

template <typename T, typename Less = std::less<>>
void sort_unique(std::vector<T>& values, Less less = {}) {
  std::sort(values.begin(), values.end(), less);
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

/// A linear search, for short sequences.
template <typename Sequence, typename Value>
bool has(const Sequence& sequence, const Value& value) {
  return std::find(std::begin(sequence), std::end(sequence), value) != std::end(sequence);
}

template <typename T>
void append(std::vector<T>& to, std::vector<T> from) {
  if (to.capacity() == 0) {
    to = std::move(from);
    return;
  }
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

/// Empties a vector and frees its memory, which neither `clear()` nor `= {}` does.
template <typename T>
void release(std::vector<T>& values) {
  std::vector<T>().swap(values);
}

/// The mapped value, or null.
template <typename Map, typename Key>
auto* lookup(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

/// The lower median. `values` must not be empty.
template <typename T>
T median(std::vector<T> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>((values.size() - 1) / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace gpuforensics::base
