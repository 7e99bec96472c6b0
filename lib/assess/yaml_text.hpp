#pragma once

#include <string>
#include <string_view>

#include "base/yaml.hpp"

namespace gpuforensics::assess {

/// `text` as a YAML scalar that reads back the same, quoted only where it must be. Empty text is null.
std::string yaml_scalar(std::string_view text);

/// Throws unless `document` declares `schema`, with its own message for a newer version.
void require_yaml_schema(const base::Yaml& document, std::string_view schema);

}  // namespace gpuforensics::assess
