#pragma once

#include <optional>

#include "base/hash_map.hpp"

namespace gpuforensics::incident {

/// A map that forgets a key once it has been given two different values.
template <typename Key, typename Value>
class Unambiguous {
 public:
  void add(const Key& key, const Value& value) {
    auto [entry, is_new] = entries_.try_emplace(key, value);
    if (!is_new && entry->second != value) entry.value().reset();
  }

  std::optional<Value> find(const Key& key) const {
    const auto entry = entries_.find(key);
    return entry == entries_.end() ? std::nullopt : entry->second;
  }

  /// In no order.
  const base::HashMap<Key, std::optional<Value>>& entries() const { return entries_; }

 private:
  base::HashMap<Key, std::optional<Value>> entries_;
};

}  // namespace gpuforensics::incident
