#pragma once

#include "base/system/threads.hpp"
#include "redact/policy/policy.hpp"
#include "redact/rewrite/outcome.hpp"
#include "redact/rewrite/request.hpp"

namespace gpuforensics::redact {

/// Learns from all of the input, rewrites it into a new bundle, and checks that bundle before it gets its
/// name. The alias map is written just before. If this throws, there is no bundle. A dry run writes nothing.
RedactionOutcome sanitize(RedactionRequest request, const Policy& policy, base::ThreadPool& pool);

}  // namespace gpuforensics::redact
