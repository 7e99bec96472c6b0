#include "incident/nodes/versions.hpp"

#include <algorithm>

namespace gpuforensics::incident {

bool is_same_version(std::string_view a, std::string_view b) {
  if (a.size() > b.size()) std::swap(a, b);
  return b.starts_with(a) && (a.size() == b.size() || b[a.size()] == '.' || b[a.size()] == '+');
}

std::map<std::string, std::vector<const extract::Version*>> versions_of(const Incident& incident,
                                                                        const Attempt* attempt,
                                                                        const NodeView& node) {
  const auto is_another_attempts = [&](const std::string& file) {
    return attempt != nullptr && !attempt->files.contains(file) &&
           std::any_of(incident.attempts.begin(), incident.attempts.end(),
                       [&](const Attempt& other) { return other.files.contains(file); });
  };
  std::map<std::string, std::vector<const extract::Version*>> versions;
  for (const extract::Version& version : node.facts->versions) {
    if (is_another_attempts(version.source.citation.file)) continue;
    auto& known = versions[version.component];
    std::erase_if(known, [&](const extract::Version* other) { return other->version == version.version; });
    known.push_back(&version);
  }
  return versions;
}

}  // namespace gpuforensics::incident
