#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>
// Keys are short, so a call into the shared library would cost more than the hash itself.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstdint>
#include <functional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

// Flat hash tables, for data that has an entry for each rank. A std::map of 100,000 entries misses the
// processor's cache at most of its levels.
//
// An insertion invalidates every reference into a table, and no result may depend on the order of its
// entries.
namespace gpuforensics::base {

/// xxHash's XXH3 of text, of what std::hash takes, and of pairs and tuples of those. It is the same on every
/// machine, but no stored format depends on it.
struct Hash {
  template <typename T>
  std::size_t operator()(const T& value) const {
    if constexpr (requires { std::tuple_size<T>::value; }) {
      std::uint64_t hash = 0;
      std::apply([&hash](const auto&... parts) { ((hash = seeded(parts, hash)), ...); }, value);
      return hash;
    } else {
      return seeded(value, 0);
    }
  }

 private:
  template <typename Part>
  static std::uint64_t seeded(const Part& part, std::uint64_t seed) {
    if constexpr (std::is_convertible_v<Part, std::string_view>) {
      const std::string_view text = part;
      return XXH3_64bits_withSeed(text.data(), text.size(), seed);
    } else {
      const std::uint64_t number = std::hash<Part>{}(part);
      return XXH3_64bits_withSeed(&number, sizeof number, seed);
    }
  }
};

template <typename Key, typename Value>
using HashMap = tsl::robin_map<Key, Value, Hash>;

template <typename Key>
using HashSet = tsl::robin_set<Key, Hash>;

}  // namespace gpuforensics::base
