#pragma once

#include <string>
#include <string_view>

// Ways to write a line so that lines which differ only in their numbers come out equal.
namespace gpuforensics::redact {

/// Sets `out` to `line` with decimal numbers made of '0' and hex numbers of '1'. Every byte keeps its offset.
void mask_numbers(std::string_view line, std::string& out);

/// What messages have in common that differ only in their numbers and spacing.
std::string shape_of_message(std::string_view message);

}  // namespace gpuforensics::redact
