#pragma once

#include <cstdint>

#include "base/time.hpp"

namespace gpuforensics::collect {

struct Window {
  base::Time since;
  base::Time until;
};

/// To and from whole seconds since 1970, as probes, schedulers and servers give times.
std::int64_t epoch_seconds(base::Time time);
base::Time from_epoch(std::int64_t seconds);

}  // namespace gpuforensics::collect
