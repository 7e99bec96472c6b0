#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/hash_map.hpp"
#include "extract/log_summary.hpp"
#include "extract/matcher.hpp"

// NCCL_DEBUG_SUBSYS=COLL writes a line for every collective, which can be most of a log. They are counted
// by process and communicator without being parsed; opCount itself repeats and cannot be trusted.
namespace gpuforensics::extract {

/// Eight bytes at most, which the scanner confirms in one step.
constexpr std::string_view trace_marker = "opCount ";

/// Counts within one block.
class TraceCounter {
 public:
  explicit TraceCounter(std::string_view text) : text_(text) {}

  /// `marker_end` is the offset just past a `trace_marker`.
  void count(std::size_t marker_end);
  std::vector<ScannedBlock::Trace> take();

 private:
  /// The last line counted. In one rank's log the next is nearly always alike, and needs no parsing.
  struct Previous {
    ScannedBlock::Trace* trace = nullptr;
    std::string_view opening;  // from the character before the host to the operation
    std::string_view comm;     // with the word before it and the space after it
    std::size_t comm_end = 0;  // counted from the marker
  };

  void parse(std::size_t marker_end);
  ScannedBlock::Trace& trace_for(std::string_view process, std::string_view comm);

  std::string_view text_;
  Previous previous_;
  std::vector<ScannedBlock::Trace> traces_;  // until `take`, each `last` stops at its marker
  base::HashMap<std::pair<std::string_view, std::string_view>, std::size_t> index_;  // by process and comm
};

/// Adds up the blocks of one file.
class TraceTotals {
 public:
  void add(const ScannedBlock& block, std::uint64_t first_line);
  std::vector<CollectiveTrace> finish(const std::string& file);

 private:
  std::unordered_map<std::string, CollectiveTrace> totals_;
  std::string key_;
};

}  // namespace gpuforensics::extract
