#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "attribute/analysis.hpp"

namespace gpuforensics::attribute {

/// Fills a command of `matrix` or `triage`. {input} becomes the input's paths, and {collect} the command that
/// adds the evidence of `hosts`, or of all the job's nodes if none is named. The result is empty if either is
/// needed and cannot be written.
std::string fill_check_command(std::string_view command, const Analysis& analysis,
                               std::vector<std::string> hosts);

}  // namespace gpuforensics::attribute
