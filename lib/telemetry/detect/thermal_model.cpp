#include "telemetry/detect/thermal_model.hpp"

#include <cmath>
#include <numeric>

namespace gpuforensics::telemetry {
namespace {

constexpr std::size_t fewest_readings = 12;
/// Weak: it only decides the terms that the data has not yet varied.
constexpr double ridge = 0.01;

}  // namespace

ThermalModel::Vector ThermalModel::solve(Vector right) const {
  // The matrix is positive definite, so elimination needs no pivoting.
  auto matrix = gram_;
  for (std::size_t i = 1; i < terms; ++i) matrix[i][i] += ridge;
  for (std::size_t pivot = 0; pivot < terms; ++pivot) {
    for (std::size_t row = 0; row < terms; ++row) {
      if (row == pivot) continue;
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (std::size_t column = pivot; column < terms; ++column) {
        matrix[row][column] -= factor * matrix[pivot][column];
      }
      right[row] -= factor * right[pivot];
    }
  }
  for (std::size_t i = 0; i < terms; ++i) right[i] /= matrix[i][i];
  return right;
}

std::optional<double> ThermalModel::drift(const GpuLoad& load, double temperature_c) {
  const Vector x{1, load.utilisation_percent / 100, load.power_w / 100, load.earlier_power_w / 100,
                 load.ambient_c / 10};
  // Until the data says otherwise, a degree in the room is a degree on the chip.
  const double rise = temperature_c - load.ambient_c;
  const auto dot = [&](const Vector& other) {
    return std::inner_product(x.begin(), x.end(), other.begin(), 0.0);
  };

  std::optional<double> drift;
  if (count_ >= fewest_readings) {
    // At a load unlike any seen, the prediction is a guess, and its error counts for less.
    drift = (rise - dot(solve(moments_))) / std::sqrt(1 + dot(solve(x)));
  }
  for (std::size_t row = 0; row < terms; ++row) {
    for (std::size_t column = 0; column < terms; ++column) gram_[row][column] += x[row] * x[column];
    moments_[row] += x[row] * rise;
  }
  ++count_;
  return drift;
}

}  // namespace gpuforensics::telemetry
