#pragma once

#include <cstdint>
#include <optional>

#include "base/time.hpp"

namespace gpuforensics::incident {

/// When something happened: an interval, which is open at an end that nothing bounds.
struct Moment {
  /// Moments compare only within one frame. Frame 0 is UTC; any other is a clock that nothing relates to it,
  /// such as one boot of one node.
  std::uint32_t frame = 0;
  std::optional<base::Time> earliest;
  std::optional<base::Time> latest;
  /// The reading itself, corrected, or the nearest neighbour's.
  std::optional<base::Time> nominal;

  /// The best single time in UTC, if anything anchors it.
  std::optional<base::Time> utc() const { return frame == 0 ? nominal : std::nullopt; }

  /// How far the truth can lie from `nominal`. Empty if the interval is open.
  std::optional<base::Duration> uncertainty() const {
    if (!earliest || !latest || !nominal) return std::nullopt;
    return std::max(*nominal - *earliest, *latest - *nominal);
  }
};

/// True only if `a` certainly came more than `margin` before `b`. Overlapping moments have no order.
inline bool before(const Moment& a, const Moment& b, base::Duration margin = {}) {
  return a.frame == b.frame && a.latest && b.earliest && *a.latest + margin < *b.earliest;
}

}  // namespace gpuforensics::incident
