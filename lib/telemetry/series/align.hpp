#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "telemetry/series/file_samples.hpp"
#include "telemetry/series/recording.hpp"

namespace gpuforensics::telemetry {

/// One GPU's readings in one file. There is at least one until `align` has moved them out.
struct GpuSeries {
  const FileSamples* file = nullptr;
  std::uint32_t source = 0;
  const GpuRows::Key* key = nullptr;
  std::vector<GpuReading>* readings = nullptr;
};

/// The usual time between two samples of one series. Empty if no series has two.
std::optional<base::Duration> infer_interval(const std::vector<GpuSeries>& all_series);

/// Moves the readings up to `recording.end` out of `all_series` and into the recording's `times`, `gpus` and
/// `series_names`. Rows within half an interval of each other are one sample.
void align(const std::vector<GpuSeries>& all_series, Recording& recording);

}  // namespace gpuforensics::telemetry
