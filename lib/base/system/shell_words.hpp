#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpuforensics::base {

/// Splits a command where a POSIX shell would, and leaves each word as it was written: with its quotes,
/// escapes and expansions. A semicolon between commands is a word of its own. Nothing is run or expanded.
std::vector<std::string> shell_words(std::string_view command);

}  // namespace gpuforensics::base
