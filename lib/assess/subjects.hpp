#pragma once

#include <map>
#include <string>
#include <vector>

#include "assess/node_evidence.hpp"

namespace gpuforensics::assess {

/// Something that a check can test, as named values. gpuforensics-checks(5) lists them.
struct Subject {
  std::string host;
  std::string device;
  extract::Readings fields;
};

/// By kind: gpu, port, interface, node and job. Every wanted host has a node, whatever is known of it.
std::map<std::string, std::vector<Subject>> subjects_of(const NodeEvidence& evidence);

}  // namespace gpuforensics::assess
