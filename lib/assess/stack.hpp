#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "assess/catalogue.hpp"
#include "assess/lock.hpp"
#include "assess/node_evidence.hpp"

namespace gpuforensics::assess {

struct StackValue {
  /// Sorted. A node can have several, as in its container and outside it. None means that it is absent.
  std::vector<std::string> texts;
  extract::Citation source;
  /// The listing that it came from, such as "environment". A node that has that listing and not this value
  /// lacks it; of any other node, nothing is known. Empty for a value that no listing is complete about.
  std::string listing;

  std::string text() const { return base::join(texts, ", "); }
};

/// What one node runs, and how it is built.
struct NodeStack {
  std::map<StackKey, StackValue> values;
  std::set<std::string> listings;
};

/// By host, with an entry for each node of the job, even if it is empty.
using Stack = std::map<std::string, NodeStack>;

Stack stack_of(const NodeEvidence& evidence, const CheckCatalogue& catalogue);

/// The listing of the variables that NCCL logs when it reads them. It is complete only over a whole run,
/// since some are read on one rank alone.
inline constexpr std::string_view logged_variables = "logged variables";

/// Versions agree if the nodes share one, since tools differ in what they see and in how they write it.
bool agree(const StackKey& key, const StackValue& a, const StackValue& b);

}  // namespace gpuforensics::assess
