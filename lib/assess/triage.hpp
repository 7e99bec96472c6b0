#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "assess/catalogue.hpp"
#include "attribute/analysis.hpp"
#include "base/json_fwd.hpp"

namespace gpuforensics::assess {

/// In order of gravity. Only a check can be `not_applicable`, as NVLink is to a PCIe card.
enum class Health { not_applicable, pass, unknown, warn, fail };

/// A value that a check saw.
struct Observation {
  Health status = Health::pass;
  std::string host;    // empty if the evidence does not name it
  std::string device;  // "GPU 3" or "mlx5_2"; empty for the node or the job
  std::string value;
  extract::Citation source;
};

struct Check {
  std::string id;
  std::string title;
  Health status = Health::unknown;
  /// What was seen, in one line: the gravest observation, or the range of the sound ones.
  std::string value;
  /// The gravest first.
  std::vector<Observation> observations;
  std::uint64_t omitted = 0;
  /// Nodes without the evidence for it, and the command that gets it.
  std::vector<std::string> missing_hosts;
  std::string collect;
  /// What to do, if it warned or failed.
  std::string advice;
};

struct TriageQuestion {
  std::string id;  // hardware, fabric, software or job, and then a site's own
  std::string title;
  Health status = Health::unknown;  // that of its gravest check
  std::vector<Check> checks;
};

struct Triage {
  std::vector<std::string> hosts;
  std::vector<TriageQuestion> questions;
};

/// The same checks in the same order for any evidence. A check passes only if every node passed it.
Triage triage(const attribute::Analysis& analysis, const CheckCatalogue& catalogue);

std::string_view name_of(Health health);
/// The gpuforensics.triage/1 document.
base::Json to_json(const Triage& triage);

}  // namespace gpuforensics::assess
