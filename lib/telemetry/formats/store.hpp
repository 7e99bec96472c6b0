#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "base/limits.hpp"
#include "io/artifact.hpp"
#include "telemetry/series/recording.hpp"

namespace gpuforensics::telemetry {

class FileSamples;

constexpr std::size_t head_bytes = 64 * base::kib;

/// Whether a file that begins with `head`, its first `head_bytes`, holds metrics over time. One sample in
/// time, such as a single scrape, does not. It rejects a log quickly.
bool recognises(std::string_view name, std::string_view head);

/// Collects time series as they stream past.
class Store {
 public:
  explicit Store(const base::Limits& limits = {});
  ~Store();

  /// Safe from several threads. Returns false, having read only its beginning, for a file in no format of
  /// metrics. What cannot be understood becomes a problem of the dataset.
  bool read(const bundle::Artifact& artifact, bundle::ByteSource& source);

  /// Calls `visit` with the host, the GPU and the metric of each GPU series that has a sample so far.
  void for_each_gpu_series(
      const std::function<void(const std::string&, const GpuId&, const std::string&)>& visit);

  /// Joins all that was read, whatever its order, and leaves the store empty. `zone` is for stamps that
  /// state none.
  Dataset finish(const base::Zone& zone = {});

 private:
  base::Limits limits_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<FileSamples>> files_;
};

}  // namespace gpuforensics::telemetry
