#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "attribute/analysis.hpp"

namespace gpuforensics::assess {

/// Fills a check's command. {input} becomes the input's paths, and {collect} the command that adds the
/// evidence of `hosts`, or of all the job's nodes if none is named. Empty if either is needed and cannot be
/// written.
std::string fill_command(std::string_view command, const attribute::Analysis& analysis,
                         std::vector<std::string> hosts);

}  // namespace gpuforensics::assess
