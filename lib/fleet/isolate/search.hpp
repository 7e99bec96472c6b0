#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fleet/isolate/trials.hpp"

namespace gpuforensics::fleet {

enum class SearchFinding {
  unfinished,      // paused at `next`
  not_reproduced,  // the whole allocation passed
  bad_nodes,       // the failure follows the suspects, and the others pass without them
  scale_boundary,  // it follows the number of nodes
  group_pair,      // it needs nodes from two groups that each pass alone
  inconclusive,
};

struct SearchResult {
  SearchFinding finding = SearchFinding::unfinished;
  /// Each failed twice beside nodes that passed before and after. Under a finding other than `bad_nodes`
  /// they do not explain every failure.
  HostGroup suspects;
  /// The size of the runs that confirmed the suspects.
  std::size_t size = 0;
  /// For `group_pair`, the two groups. Otherwise `left` is the smallest group that failed.
  HostGroup left;
  HostGroup right;
  /// For `group_pair`, the smallest mixed group that failed.
  HostGroup witness;
  bool intermittent = false;
  bool nothing_passed = false;
  std::optional<NextTest> next;
};

/// Bisects to the nodes that a failure follows. The same recorded runs always lead to the same next test,
/// which is how an interrupted search resumes.
SearchResult search(const SearchSpec& spec, const std::vector<TestRun>& recorded, const RunTest& run);

}  // namespace gpuforensics::fleet
