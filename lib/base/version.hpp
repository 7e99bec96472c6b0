#pragma once

#include <string_view>

namespace gpuforensics::base {

/// The product's version, such as "0.1.0".
std::string_view version();

}  // namespace gpuforensics::base
