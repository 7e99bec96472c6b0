#pragma once

#include <string>

#include "fleet/certify.hpp"
#include "render/terminal.hpp"

namespace gpuforensics::render {

/// The first line is the whole answer, since `remediate` logs only that.
std::string certification_text(const fleet::Certification& certification, const Terminal& terminal);

}  // namespace gpuforensics::render
