#pragma once

#include <string>

#include "telemetry/series/report.hpp"

namespace gpuforensics::telemetry {

/// Whole sentences about an event of `node`.
std::string describe(const MetricEvent& event, const NodePlot& node);

/// The clause that says what shows it, such as "7 series vanished and the rest froze".
std::string signs_of(const MetricEvent& event);

}  // namespace gpuforensics::telemetry
