#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Most lines of a log are an earlier line with other numbers.
namespace gpuforensics::scan {

/// Writes `text` to `copy`, which has room for it, with a zero for each digit.
void copy_with_zeros(std::string_view text, char* copy);

/// The same for texts that differ only in which digits they have. Their other bytes then have the same
/// offsets.
std::uint64_t hash_without_digits(std::string_view text);

/// An RE2 expression that matches wherever `expression` could if the text had other digits. It is the same
/// expression if that does not tell one digit from another, and at worst the empty one.
std::string with_any_digits(std::string_view expression);

}  // namespace gpuforensics::scan
