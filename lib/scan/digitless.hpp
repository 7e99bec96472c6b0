#pragma once

#include <cstdint>
#include <string_view>

// Most lines of a log are an earlier line with other numbers.
namespace gpuforensics::scan {

/// The same for texts that differ only in which digits they have. Their other bytes then have the same
/// offsets.
std::uint64_t hash_without_digits(std::string_view text);

/// False if it is certain that an RE2 expression matches a text in the same way whatever its digits are.
bool tells_digits_apart(std::string_view expression);

}  // namespace gpuforensics::scan
