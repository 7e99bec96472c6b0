#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "redact/policy/match.hpp"

namespace gpuforensics::redact {

/// What the first pass found to replace in one window, packed small, so that the second need not search
/// again.
class KeptMatches {
 public:
  /// Their offsets must be below 4 GiB.
  explicit KeptMatches(const std::vector<Match>& matches);

  std::vector<Match> unpack() const;
  /// About how much memory it takes.
  std::size_t bytes() const;

 private:
  struct Packed {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    std::uint32_t like = 0;  // an index into `distinct_`
  };

  /// The first of the matches that differ only in where they are.
  std::vector<Match> distinct_;
  std::vector<Packed> packed_;
};

}  // namespace gpuforensics::redact
