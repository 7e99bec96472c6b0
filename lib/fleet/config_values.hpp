#pragma once

#include <string>

#include "base/time.hpp"
#include "base/yaml.hpp"

// Values in the YAML files that an operator writes: policies and thresholds.
namespace gpuforensics::fleet {

/// A share from 0 to 1, written as 0.25 or 25%.
double share_of(const base::Yaml& value);
/// `path` as seen from the folder that holds `file`.
std::string beside(const std::string& file, const std::string& path);

}  // namespace gpuforensics::fleet
