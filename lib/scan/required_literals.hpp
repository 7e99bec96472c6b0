#pragma once

#include <string_view>
#include <vector>

#include "scan/scanner.hpp"

namespace gpuforensics::scan {

/// Literals of which every match of an RE2 expression contains at least one: the most selective such set
/// that its syntax shows. Empty if there is none.
///
/// RE2's own FilteredRE2 would have to compile every expression at start-up, and it reports each literal
/// of an expression, including common ones such as "NCCL INFO", where the scan wants only the rarest.
std::vector<Literal> required_literals(std::string_view expression);

}  // namespace gpuforensics::scan
