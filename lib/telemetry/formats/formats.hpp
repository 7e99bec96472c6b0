#pragma once

#include <string_view>

#include "base/limits.hpp"
#include "io/artifact.hpp"
#include "telemetry/series/file_samples.hpp"

// The formats of metrics, each in a file of its own. Each `is_` function sees the beginning of a file as
// UTF-8, and rejects a log quickly. Each reader records what it cannot understand as a problem of the file,
// and keeps the rest.
namespace gpuforensics::telemetry {

/// Tidy CSV with a row a sample, or a column a metric as `nvidia-smi --query-gpu` writes it.
bool is_table(std::string_view head);
void read_table(bundle::ByteSource& source, const base::Limits& limits, FileSamples& file);

/// Prometheus or OpenMetrics text.
bool is_exposition(std::string_view head);
void read_exposition(bundle::ByteSource& source, const base::Limits& limits, FileSamples& file);

/// One or more answers of Prometheus's query API.
bool is_api_answer(std::string_view head);
void read_api_answers(bundle::ByteSource& source, const base::Limits& limits, FileSamples& file);

}  // namespace gpuforensics::telemetry
