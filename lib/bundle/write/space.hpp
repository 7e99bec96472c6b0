#pragma once

#include <cstdint>
#include <string>

#include "bundle/read/plan.hpp"
#include "io/decompressor.hpp"

namespace gpuforensics::bundle {

/// The bytes that are free where `path` would be written. Unlimited where that cannot be told.
std::uint64_t free_space_beside(const std::string& path);

/// Throws if a bundle of `plan` plainly cannot fit into `free` bytes. The estimate is low on purpose: a
/// bundle that is refused wrongly loses evidence, and one that fails later loses only time.
void require_space(const InputPlan& plan, const Input& input, Codec codec, const std::string& path,
                   std::uint64_t free);

}  // namespace gpuforensics::bundle
