#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

// Sixteen bytes at a time, in the vector type that GCC and Clang have on every processor.
namespace gpuforensics::scan {

using ByteLanes = unsigned char __attribute__((vector_size(16)));
/// What a comparison gives: all bits are set in each lane where it holds.
using LaneMask = signed char __attribute__((vector_size(16)));
constexpr std::size_t lane_count = sizeof(ByteLanes);

inline ByteLanes lanes_at(const char* bytes) {
  ByteLanes lanes;
  std::memcpy(&lanes, bytes, sizeof lanes);
  return lanes;
}

inline LaneMask digits_in(ByteLanes lanes) { return lanes - '0' < 10; }

inline bool any_lane(LaneMask mask) {
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(mask);
  return (halves[0] | halves[1]) != 0;
}

}  // namespace gpuforensics::scan
