#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "attribute/analysis.hpp"
#include "base/json_fwd.hpp"
#include "bundle/write/documents.hpp"
#include "bundle/write/writer.hpp"
#include "cli/shared/input_flags.hpp"
#include "redact/rewrite/outcome.hpp"

// The steps of `collect`, whatever the evidence comes from.
namespace gpuforensics::cli {

struct CaptureFlags {
  InputFlags input;
  std::string output;
  bool force = false;
  std::string signing_key;
  bool redact = false;
  bool json = false;
};

/// Adds evidence that is not in files, after those of INPUT. Whatever it stores, it also shows to the
/// consumer, which never throws. Returns false if it was cut short.
using Gather = std::function<bool(bundle::Writer&, const bundle::Consumer&)>;

struct CaptureResult {
  bundle::Receipt receipt;
  /// Empty if the analysis failed, which has been reported. The bundle is sealed all the same.
  std::optional<attribute::Analysis> analysis;
  /// The second bundle, under --redact.
  std::optional<redact::RedactionOutcome> sanitized;
};

/// Writes one bundle and analyses it on the way. Throws, and leaves no bundle, if it cannot be written or if
/// files are all there is and none of them is recognised.
CaptureResult capture(const CaptureFlags& flags, const Gather& gather = nullptr);

/// The gpuforensics.collect/1 document.
base::Json capture_json(const CaptureResult& captured);
/// The receipt, then the verdict and its gaps.
std::string capture_text(const CaptureResult& captured);

}  // namespace gpuforensics::cli
