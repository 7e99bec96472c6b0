#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace gpuforensics::extract {

/// A number in a line that could be counting work.
struct Counter {
  /// What the word before it calls it.
  enum class Unit : char { unnamed, step, epoch };

  double value = 0;
  /// 0 unless the line gives one, as in "3/8" or "3 of 8".
  double total = 0;
  Unit unit = Unit::unnamed;
};

/// A message without its numbers, and those of its numbers that could be counters.
struct LineShape {
  /// What the line's words say of it.
  enum class Topic : char {
    work,
    preparation,  // loading, downloading or building: it shows life, but no step
    idling,       // a retry, a poll or a warning, whose numbers rise while nothing gets done
    listing,      // a stack frame, a process or a device: its number is its place in a list
  };

  /// Of its first words. Lines that differ only in their numbers have the same.
  std::uint64_t hash = 0;
  /// Of the numbers that say who speaks, as in "rank 3", where that is not in the line's prefix.
  std::uint64_t writer_hash = 0;
  Topic topic = Topic::work;
  bool has_words = false;
  /// It holds a number with a fraction, as a measurement is.
  bool has_measurement = false;
  bool has_path = false;

  std::span<const Counter> counters() const { return {counters_.data(), size_}; }
  /// One of its counters is called a step or an epoch.
  bool has_named_counter() const;
  void add(const Counter& counter) {
    if (size_ < counters_.size()) counters_.at(size_++) = counter;
  }

 private:
  std::array<Counter, 4> counters_;
  std::size_t size_ = 0;
};

/// `message` is without its prefixes.
LineShape shape_of(std::string_view message);

}  // namespace gpuforensics::extract
