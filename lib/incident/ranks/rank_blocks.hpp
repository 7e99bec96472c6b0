#pragma once

#include <string>
#include <vector>

#include "incident/ranks/ranks.hpp"

namespace gpuforensics::incident {

/// The consecutive ranks that one launcher started on one node.
struct RankBlock {
  int first = 0;
  int size = 0;
  std::string host;  // may be unknown
  /// The log into which these ranks all write, if there is one.
  std::string merged_file;
};

/// Launchers number a node's processes consecutively, so one process whose global and local rank are both
/// known places its neighbours. Completes mentions from that, and returns the blocks that are certain.
std::vector<RankBlock> infer_rank_blocks(const std::vector<Mention>& mentions, Attempt& attempt);

}  // namespace gpuforensics::incident
