#pragma once

#include <array>
#include <string>
#include <string_view>

// Log formats that escape or split the text that they carry, and so hide it from a literal scan.
namespace gpuforensics::scan {

/// Text that holds none of these needs no `decode_records`.
constexpr std::array<std::string_view, 8> record_markers{"\"log\":\"",    "\"log\": \"", "\"MESSAGE\":",
                                                         "\"MESSAGE\" :", " stdout P ",  " stderr P ",
                                                         "\\x0aNVRM",     "#012NVRM"};

/// Rewrites Docker's and the journal's JSON records as plain prefixed lines, joins a container runtime's
/// fragments onto the line of the first, and turns line breaks inside a record into carriage returns.
/// Every line keeps its number.
std::string decode_records(std::string_view text);

/// Whether a container runtime goes on with this line's text in a later one.
bool is_fragment(std::string_view line);

}  // namespace gpuforensics::scan
