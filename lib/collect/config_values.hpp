#pragma once

#include <string_view>

#include "base/time.hpp"
#include "base/yaml.hpp"

namespace gpuforensics::collect {

base::Duration positive_duration(const base::Yaml& value);
/// Throws unless the file's `version` is absent or 1. `what` names the kind of file.
void require_version(const base::Yaml& file, std::string_view what);

}  // namespace gpuforensics::collect
