#pragma once

#include <array>
#include <cstddef>
#include <optional>

namespace gpuforensics::telemetry {

/// What a temperature should follow from.
struct GpuLoad {
  double utilisation_percent = 0;
  double power_w = 0;
  /// Heat lags power.
  double earlier_power_w = 0;
  /// Degrees above the first ambient reading.
  double ambient_c = 0;
};

/// One sensor's temperature as a linear function of load, fitted by ridge regression to all that it has
/// been shown.
class ThermalModel {
 public:
  /// Degrees above what the past predicts at this load, or nothing while the past is too short. The
  /// reading then becomes part of the past.
  std::optional<double> drift(const GpuLoad& load, double temperature_c);

 private:
  static constexpr std::size_t terms = 5;
  using Vector = std::array<double, terms>;

  Vector solve(Vector right) const;

  std::array<Vector, terms> gram_{};
  Vector moments_{};
  std::size_t count_ = 0;
};

}  // namespace gpuforensics::telemetry
