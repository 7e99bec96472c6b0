#pragma once

#include <functional>
#include <map>
#include <string>

#include "incident/evidence.hpp"

namespace gpuforensics::incident {

/// How far a host's stamps run ahead of the others' for things that happen on all hosts at once.
struct ClockLead {
  base::Duration amount{};
  base::Duration spread{};
  std::size_t samples = 0;
  base::Time when;
  bool zoneless = false;
  std::string basis;
};

/// The reference is the trusted hosts if there are any, and otherwise the median host.
std::map<std::string, ClockLead> clock_leads(
    const Evidences& evidences,
    const std::function<std::optional<base::Time>(const std::string&, const base::Stamp&)>& read,
    const std::function<bool(const std::string&)>& is_trusted);

}  // namespace gpuforensics::incident
