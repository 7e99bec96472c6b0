#pragma once

#include <string_view>

namespace gpuforensics::extract::node {

/// A DCGM metric by the name and unit that it had before dcgm-exporter 4.9.
struct DcgmField {
  std::string_view name;
  /// What to multiply its values by.
  double scale = 1;
};

/// Any other name stays as it is.
DcgmField dcgm_field(std::string_view metric);

/// Whether `value` is one of the numbers that DCGM gives in place of a value that it could not read.
bool is_dcgm_blank(double value);

}  // namespace gpuforensics::extract::node
