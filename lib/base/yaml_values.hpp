#pragma once

#include <string>
#include <string_view>

#include "base/json_fwd.hpp"
#include "base/time.hpp"
#include "base/yaml.hpp"

// Values in the YAML files that people write. Each function throws an Error that names the value's line.
namespace gpuforensics::base {

/// A length of time that is not negative, such as 0, 90s or 2h.
Duration duration_of(const Yaml& value);
/// Like `duration_of`, and not zero.
Duration positive_duration(const Yaml& value);

/// Throws unless the file's `version` is absent or from 1 to `newest`.
void require_version(const Yaml& file, int newest = 1);
/// The error for a file of a format that a later release introduced, such as "version 2".
Error newer_format(std::string place, std::string_view found, std::string_view known);

/// Every scalar becomes a string, as YAML does not say which are numbers.
Json json_from_yaml(const Yaml& value);

}  // namespace gpuforensics::base
