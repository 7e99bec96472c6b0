#pragma once

#include <string>

#include "base/json.hpp"
#include "base/text.hpp"

namespace gpuforensics::test {

/// A verdict's commands name its input. This writes "input" there, so that verdicts on two copies compare
/// equal.
inline base::Json with_input_unnamed(const base::Json& verdict, const std::string& path) {
  return base::parse_json(base::replace_all(verdict.dump(), path, "input"), "a verdict");
}

}  // namespace gpuforensics::test
