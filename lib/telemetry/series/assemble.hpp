#pragma once

#include <memory>
#include <vector>

#include "telemetry/series/file_samples.hpp"
#include "telemetry/series/recording.hpp"

namespace gpuforensics::telemetry {

/// Joins files that may overlap into recordings: infers each node's sampling interval, and lines its GPUs
/// up on common samples.
Dataset assemble(std::vector<std::unique_ptr<FileSamples>> files);

}  // namespace gpuforensics::telemetry
