#pragma once

#include <string>
#include <string_view>

#include "extract/node_facts.hpp"

namespace gpuforensics::assess {

/// `text` with each secret as a placeholder named after its variable or flag: "--api-key ${API_KEY}".
std::string without_secrets(std::string_view text);

/// A setting's value, likewise. Its name counts as the value's context.
std::string setting_without_secrets(const extract::Setting& setting);
extract::Source source_without_secrets(extract::Source source);

}  // namespace gpuforensics::assess
