#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "incident/nodes/node_view.hpp"

namespace gpuforensics::incident {

/// Whether two tools' spellings mean one version: "550.127" and "550.127.05", "2.21.5" and "2.21.5+cuda12.4".
bool is_same_version(std::string_view a, std::string_view b);

/// A node's versions by component, each once, in the order of the evidence. With `attempt`, those that only
/// other attempts logged are left out.
std::map<std::string, std::vector<const extract::Version*>> versions_of(const Incident& incident,
                                                                        const Attempt* attempt,
                                                                        const NodeView& node);

}  // namespace gpuforensics::incident
