#pragma once

#include <string>
#include <string_view>

#include "attribute/analysis.hpp"
#include "attribute/rules/ruleset.hpp"

namespace gpuforensics::test {

/// What the product makes of one file: its own choice of reader, with the built-in rules.
inline extract::Findings extract_text(std::string_view name, std::string_view text) {
  static const auto ruleset = attribute::load_ruleset();
  base::ThreadPool pool(1);
  bundle::PrefixedSource source(text);
  return ruleset->extractor->extract({.name = std::string(name)}, source, {}, pool);
}

}  // namespace gpuforensics::test
