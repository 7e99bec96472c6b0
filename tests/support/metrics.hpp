#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/time.hpp"

// Synthetic GPU telemetry, shaped like dcgm-exporter's.
namespace gpuforensics::test {

struct MetricRow {
  int sample = 0;
  int gpu = -1;  // -1 for a series of the node
  std::string metric;
  double value = 0;
};

struct MetricSpec {
  std::string host = "gpu07";
  int samples = 60;
  int gpus = 4;
  base::Duration interval = std::chrono::minutes(10);
  base::Time start = *base::parse_time("2026-03-04T00:00:00Z");
  unsigned seed = 1;
  /// Utilisation in percent. Power, clock and temperature follow from it; at 0 only the energy moves.
  std::function<double(int sample, int gpu)> load = [](int /*sample*/, int /*gpu*/) { return 90; };
};

/// One healthy node, until a member function breaks it. Each takes the samples from `first` up to `end`.
struct Metrics {
  explicit Metrics(MetricSpec wanted = {});

  base::Time time(int sample) const { return spec.start + spec.interval * sample; }

  /// `gpu` -1 means every GPU, and `part` is matched within the metric's name.
  Metrics& drop(int gpu, int first, int end, const std::string& part = "DCGM");
  Metrics& change(int gpu, int first, int end, const std::string& part,
                  const std::function<double(const MetricRow&)>& to);
  /// Repeats the values of the sample before `first`.
  Metrics& freeze(int gpu, int first, int end);
  /// As on a real node: memory, energy and error counters vanish, and the rest freeze.
  Metrics& detach(int gpu, int first, int end);
  Metrics& reboot(int sample);

  std::string csv() const;
  std::string exposition() const;
  std::string api_json() const;
  /// nvidia-smi --query-gpu --format=csv in a loop.
  std::string smi_loop() const;

  MetricSpec spec;
  std::vector<MetricRow> rows;
};

}  // namespace gpuforensics::test
