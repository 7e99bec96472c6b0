#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <cstdint>
#include <functional>
#include <tuple>
#include <utility>

// Flat hash tables, for what a job has one of for each rank. A tree of 100,000 entries misses the processor's
// cache at most of its levels, which made a large job cost more for each rank than a small one.
//
// An insertion ends every reference into a table, and no result may depend on the order of its entries.
namespace gpuforensics::base {

/// std::hash, also for pairs and tuples, and with every bit mixed into the low ones that pick a bucket.
struct Hash {
  template <typename T>
  std::size_t operator()(const T& value) const {
    std::uint64_t hash = 0;
    const auto add = [&hash]<typename Part>(const Part& part) {
      hash = (hash ^ std::hash<Part>{}(part)) * 0x9e3779b97f4a7c15;
      hash = (hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15;
      hash ^= hash >> 32;
    };
    if constexpr (requires { std::tuple_size<T>::value; }) {
      std::apply([&add](const auto&... parts) { (add(parts), ...); }, value);
    } else {
      add(value);
    }
    return hash;
  }
};

template <typename Key, typename Value>
using HashMap = tsl::robin_map<Key, Value, Hash>;

template <typename Key>
using HashSet = tsl::robin_set<Key, Hash>;

}  // namespace gpuforensics::base
