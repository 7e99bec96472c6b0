#pragma once

#include <string>

#include "fleet/fleet_report.hpp"
#include "render/terminal.hpp"

namespace gpuforensics::render {

std::string fleet_text(const fleet::FleetReport& report, const Terminal& terminal);

}  // namespace gpuforensics::render
