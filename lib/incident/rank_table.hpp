#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "base/collections.hpp"
#include "base/rank.hpp"

namespace gpuforensics::incident {

/// A value for each of a fixed set of ranks, in their order. It reads like a std::map, but a lookup takes one
/// step where no lower rank is missing.
template <typename Value>
class RankTable {
 public:
  RankTable() = default;
  /// `ranks` may repeat, in any order.
  explicit RankTable(std::vector<base::Rank> ranks) {
    base::sort_unique(ranks);
    entries_.reserve(ranks.size());
    for (const base::Rank rank : ranks) entries_.emplace_back(rank, Value{});
  }

  auto begin() { return entries_.begin(); }
  auto begin() const { return entries_.begin(); }
  auto end() { return entries_.end(); }
  auto end() const { return entries_.end(); }
  auto rbegin() const { return entries_.rbegin(); }
  std::size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }

  auto find(base::Rank rank) { return begin() + index_of(rank); }
  auto find(base::Rank rank) const { return begin() + index_of(rank); }
  bool contains(base::Rank rank) const { return find(rank) != end(); }
  Value& at(base::Rank rank) { return entries_.at(index_of(rank)).second; }
  const Value& at(base::Rank rank) const { return entries_.at(index_of(rank)).second; }

 private:
  using Entry = std::pair<base::Rank, Value>;

  /// The size, if it is absent.
  std::ptrdiff_t index_of(base::Rank rank) const {
    const std::ptrdiff_t number = base::number(rank);
    if (number >= 0 && number < std::ssize(entries_) && entries_[number].first == rank) return number;
    const auto found =
        std::partition_point(begin(), end(), [rank](const Entry& e) { return e.first < rank; });
    return (found != end() && found->first == rank ? found : end()) - begin();
  }

  std::vector<Entry> entries_;
};

}  // namespace gpuforensics::incident
