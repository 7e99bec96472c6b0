#pragma once

#include <string>
#include <vector>

#include "assess/node_evidence.hpp"

namespace gpuforensics::assess {

/// An abnormal event or a cause, in words.
struct DescribedEvent {
  std::string host;
  std::string device;
  std::string summary;
  extract::Citation source;
  /// Its `kind` and, if the verdict blames it, its `domain` and `cause`.
  extract::Fields fields;
};

/// The verdict's causes, then what the node detectors and the logs show, whether or not it failed the job.
std::vector<DescribedEvent> describe_events(const NodeEvidence& evidence);

}  // namespace gpuforensics::assess
