#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpuforensics::collect {

/// As it would be typed into a shell.
std::string command_line(const std::vector<std::string>& argv);
/// The last line of a tool's complaint, short and printable, or `fallback` if it said nothing.
std::string complaint(std::string_view output, std::string fallback);

}  // namespace gpuforensics::collect
