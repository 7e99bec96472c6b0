#pragma once

#include <string>

#include "redact/rewrite/outcome.hpp"
#include "render/terminal/terminal.hpp"

namespace gpuforensics::render {

/// What was written and what to do with it; or, for a dry run, each replacement and each suspicious string.
std::string redaction_text(const redact::RedactionOutcome& outcome, const Terminal& terminal);

}  // namespace gpuforensics::render
