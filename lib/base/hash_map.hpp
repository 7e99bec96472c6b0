#pragma once

#include <tsl/robin_map.h>
#include <tsl/robin_set.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

// Flat hash tables, for what a job has one of for each rank. A tree of 100,000 entries misses the processor's
// cache at most of its levels, which made a large job cost more for each rank than a small one.
//
// An insertion ends every reference into a table, and no result may depend on the order of its entries.
namespace gpuforensics::base {

/// A hash for text, for what std::hash takes, and for pairs and tuples of those. Every bit is mixed into the
/// low ones that pick a bucket.
struct Hash {
  template <typename T>
  std::size_t operator()(const T& value) const {
    std::uint64_t hash = 0;
    if constexpr (requires { std::tuple_size<T>::value; }) {
      std::apply([&hash](const auto&... parts) { (add(hash, parts), ...); }, value);
    } else {
      add(hash, value);
    }
    mix(hash, 0);
    return hash;
  }

 private:
  static void mix(std::uint64_t& hash, std::uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }

  template <typename Part>
  static void add(std::uint64_t& hash, const Part& part) {
    if constexpr (std::is_convertible_v<Part, std::string_view>) {
      add_text(hash, part);
    } else {
      mix(hash, std::hash<Part>{}(part));
    }
  }

  /// Keys are short, and std::hash would cost a call into the library for each.
  static void add_text(std::uint64_t& hash, std::string_view text) {
    std::uint64_t word = 0;
    mix(hash, text.size());
    if (text.size() < sizeof word) {
      for (const char c : text) word = word << 8 | static_cast<unsigned char>(c);
      return mix(hash, word);
    }
    for (std::size_t at = 0; at < text.size(); at += sizeof word) {
      std::memcpy(&word, text.data() + std::min(at, text.size() - sizeof word), sizeof word);
      mix(hash, word);
    }
  }
};

template <typename Key, typename Value>
using HashMap = tsl::robin_map<Key, Value, Hash>;

template <typename Key>
using HashSet = tsl::robin_set<Key, Hash>;

}  // namespace gpuforensics::base
