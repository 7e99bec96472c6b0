#pragma once

#include <nlohmann/json_fwd.hpp>

namespace gpuforensics::base {

/// Headers include this file, and only sources include base/json.hpp, which is slow to compile.
using Json = nlohmann::ordered_json;

}  // namespace gpuforensics::base
