#pragma once

#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/json_fwd.hpp"
#include "collect/evidence.hpp"
#include "collect/workload.hpp"

namespace gpuforensics::collect {

/// Nodes that gave nothing, or not all, for one reason.
struct Silence {
  std::vector<std::string> hosts;
  std::string reason;
};

/// How a collection went, for the operator.
struct Summary {
  Workload workload;
  std::vector<std::string> reached;
  std::vector<Silence> silences;
  /// Where the job was still running: those whose live state was taken, and those whose was not.
  std::vector<std::string> sampled;
  std::vector<std::string> not_sampled;
  /// What a login was not allowed to see, and on which hosts.
  std::vector<std::string> withheld;
  std::vector<std::string> withheld_on;
  /// Root was not tried there, and might see it.
  bool sudo_may_help = false;
  /// A signal or the deadline cut it short.
  bool partial = false;

  /// Cancelling the job now would destroy nothing that could still be had.
  bool is_safe_to_cancel() const { return !sampled.empty() && !partial; }
};

/// What a tenant can send to a provider to get what was withheld. Empty if nothing was.
std::string provider_request(const Summary& summary);

base::Json to_json(const Summary& summary);

/// Why a collection that stored nothing did so.
base::Error nothing_collected(const Evidence& evidence);

}  // namespace gpuforensics::collect
