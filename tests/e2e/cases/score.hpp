#pragma once

#include <cstddef>
#include <string>

#include "base/json_fwd.hpp"

namespace gpuforensics::test {

/// One in this many cases and faults is tried. A sanitized build is slow, and a sample reaches the same code.
#ifdef GPUFORENSICS_SANITIZED
constexpr std::size_t sample_step = 5;
#else
constexpr std::size_t sample_step = 1;
#endif

/// How a verdict differs from a case's expected.json, or "" if every scored field matches.
std::string misses(const base::Json& verdict, const base::Json& expected);

/// What a verdict concludes, in one line: its state, cause and place.
std::string conclusion(const base::Json& verdict);

}  // namespace gpuforensics::test
