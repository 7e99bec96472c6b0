#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/hash_map.hpp"
#include "extract/log/scanned_block.hpp"
#include "extract/log_summary.hpp"

// NCCL_DEBUG_SUBSYS=COLL writes a line for every collective, which can be most of a log. They are counted
// by process and communicator without being parsed; opCount itself repeats and cannot be trusted.
namespace gpuforensics::extract {

/// Eight bytes at most, which the scanner confirms in one step.
constexpr std::string_view trace_marker = "opCount ";

/// Finds the runs of traces within one block.
class TraceCounter {
 public:
  explicit TraceCounter(std::string_view text) : text_(text) {}

  /// `marker_end` is the offset just past a `trace_marker`, and grows from call to call.
  void count(std::size_t marker_end);
  std::vector<ScannedBlock::Trace> take() { return std::move(traces_); }

 private:
  /// The last line counted. The next nearly always has its layout, even from another rank, and needs no
  /// parsing.
  struct Previous {
    std::string_view opening;  // from the character before the host to the operation
    std::string_view comm;     // with the word before it and the space after it
    std::size_t comm_end = 0;  // counted from the marker
  };

  void parse(std::size_t marker_end);
  void begin_run(std::string_view process, std::string_view comm, const char* after_marker);

  std::string_view text_;
  Previous previous_;
  std::vector<ScannedBlock::Trace> traces_;
};

/// Adds up the blocks of one file.
class TraceTotals {
 public:
  void add(const ScannedBlock& block);
  std::vector<CollectiveTrace> finish(const std::string& file);

 private:
  struct Total {
    std::string process;
    CollectiveTrace trace;
    std::uint64_t last_block = 0;
  };
  struct GivenHash {
    std::size_t operator()(const ScannedBlock::Tracer& tracer) const { return tracer.hash; }
  };

  /// Null if the file has too many already.
  Total* total_for(const ScannedBlock::Tracer& tracer);

  std::deque<Total> totals_;
  tsl::robin_map<ScannedBlock::Tracer, Total*, GivenHash> index_;  // its keys point into totals_
  std::uint64_t blocks_ = 0;
};

}  // namespace gpuforensics::extract
