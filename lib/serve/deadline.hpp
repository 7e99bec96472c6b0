#pragma once

#include <algorithm>
#include <chrono>

#include "base/time.hpp"

namespace gpuforensics::serve {

using Deadline = std::chrono::steady_clock::time_point;

/// How often a wait looks whether its client has left or the server is to stop. Nobody notices this delay.
constexpr std::chrono::milliseconds check_interval{100};

/// The timeout for a poll(2) that must end by `deadline` and within `most`.
inline int milliseconds_until(Deadline deadline, std::chrono::milliseconds most) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  return static_cast<int>(std::clamp(left, std::chrono::milliseconds(0), most).count());
}

}  // namespace gpuforensics::serve
