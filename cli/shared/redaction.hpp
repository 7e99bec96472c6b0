#pragma once

#include <string>

#include "cli/shared/capture.hpp"
#include "cli/shared/input_flags.hpp"
#include "redact/policy/policy.hpp"
#include "redact/rewrite/outcome.hpp"
#include "redact/rewrite/request.hpp"

namespace gpuforensics::cli {

/// Sanitizes what `flags` name, showing progress and warnings on stderr. `request` says where to and how.
redact::RedactionOutcome sanitize(const InputFlags& flags, redact::RedactionRequest request,
                                  const redact::Policy& policy);

/// For `collect --redact`: sanitizes the bundle that was just sealed at `raw`, under a name like its own.
redact::RedactionOutcome sanitize_collected(const CaptureFlags& flags, const std::string& raw);

}  // namespace gpuforensics::cli
