#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace gpuforensics::extract {

/// Named values that rules can test and templates can print. An empty value is the same as none.
///
/// A large job has a million of these, so each is packed into one buffer, and `set` ends all views of it.
class Fields {
 public:
  using Entry = std::pair<std::string_view, std::string_view>;

  /// Visits the entries in the order in which they were first set.
  class Iterator {
   public:
    explicit Iterator(const char* at) : at_(at) {}
    Entry operator*() const;
    Iterator& operator++();
    bool operator==(const Iterator&) const = default;

   private:
    const char* at_;
  };

  Fields() = default;
  Fields(std::initializer_list<Entry> entries);

  std::string_view get(std::string_view name) const;
  std::optional<std::int64_t> number(std::string_view name) const;
  bool has(std::string_view name) const { return !get(name).empty(); }
  void set(std::string_view name, std::string_view value);
  void shrink_to_fit() { packed_.shrink_to_fit(); }

  /// A name whose bit is not among `name_bits()` is certainly absent.
  std::uint64_t name_bits() const { return name_bits_; }
  static std::uint64_t bit_of(std::string_view name) {
    return name.empty() ? 1
                        : std::uint64_t{1} << ((name.size() * 11 + name.front() * 5UL + name.back()) & 63);
  }

  Iterator begin() const { return Iterator(packed_.data()); }
  Iterator end() const { return Iterator(packed_.data() + packed_.size()); }
  bool operator==(const Fields& other) const { return packed_ == other.packed_; }

 private:
  /// For each entry: the sizes of its name and its value, and then both.
  std::string packed_;
  std::uint64_t name_bits_ = 0;
};

}  // namespace gpuforensics::extract
