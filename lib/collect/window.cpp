#include "collect/window.hpp"

namespace gpuforensics::collect {

std::int64_t epoch_seconds(base::Time time) {
  return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}

base::Time from_epoch(std::int64_t seconds) {
  return base::Time(base::from_seconds(static_cast<double>(seconds)));
}

}  // namespace gpuforensics::collect
