#pragma once

#include <string>
#include <string_view>

namespace gpuforensics::collect {

/// One part of a file name, made of letters, digits, dots, dashes and underscores.
std::string safe_name(std::string_view text);
/// A relative path that cannot lead upwards.
std::string confined_path(std::string_view path);

}  // namespace gpuforensics::collect
