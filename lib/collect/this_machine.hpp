#pragma once

#include <string>

#include "base/time.hpp"

namespace gpuforensics::collect {

/// An environment variable, or "".
std::string variable(const std::string& name);
/// This machine's present offset from UTC, in which an operator types times.
base::Zone local_zone();
/// Its short name.
std::string this_host();
/// The login name of the user who runs this program, or "".
std::string this_user();
/// Whether `program` can be run: by its path if it has a slash, and otherwise through PATH.
bool is_installed(const std::string& program);

}  // namespace gpuforensics::collect
