#pragma once

#include <string>

#include "base/time.hpp"

namespace gpuforensics::collect {

/// An environment variable, or "".
std::string variable(const std::string& name);
/// This machine's present offset from UTC, in which an operator types times.
base::Zone local_zone();
/// strftime, in this machine's zone.
std::string local_time_text(base::Time time, const std::string& format);
/// Its short name.
std::string this_host();
/// The login name of the user who runs this program, or "".
std::string this_user();

}  // namespace gpuforensics::collect
