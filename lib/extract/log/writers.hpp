#pragma once

#include <memory>
#include <unordered_map>
#include <vector>

#include "base/hash_map.hpp"
#include "base/limits.hpp"
#include "extract/findings.hpp"
#include "extract/log/even_sampler.hpp"
#include "extract/log/matched_event.hpp"
#include "extract/log/progress.hpp"
#include "extract/log/traceback.hpp"

namespace gpuforensics::extract {

/// What is held about one writer while its run is being read.
struct WriterState {
  /// Its position among the log's `writers`.
  std::size_t index = 0;
  EvenSampler steps;
  /// The series of progress lines that its steps are taken from, and how far that has come.
  std::uint64_t step_series = 0;
  std::uint64_t step_moves = 0;
  std::unique_ptr<Traceback> traceback;
  std::unique_ptr<OpenEvent> open_event;
};

/// The writers of one log, told apart by the prefixes of their lines. Their number is bounded, however long
/// the log. A reference to a state lasts until `end_run`, and one to a summary until the next writer is
/// added.
class WriterTable {
 public:
  WriterTable(const base::Limits& limits, Findings& findings) : limits_(limits), findings_(findings) {}

  /// These two add a writer that first writes on `line`, if there is none yet.
  WriterState& writer_of(const scan::Line& source, std::uint64_t line);
  WriterState& writer_at(const Place& place, std::uint64_t line);

  WriterSummary& summary_of(const WriterState& state) const { return findings_.log.writers[state.index]; }
  /// In the present run.
  std::size_t size() const { return states_.size(); }

  void note_last_line(const WriterState& state, std::uint64_t line, std::string_view text,
                      const base::Stamp& stamp) const;
  /// Samples a progress line. `declared` is the match of a rule that knows it, or null.
  void note_step(WriterState& state, const Advance& advance, const PatternMatch* declared,
                 const scan::Line& source, std::uint64_t line) const;

  /// In the order of those events' lines.
  std::vector<WriterState*> with_open_events();
  /// The next run has writers of its own.
  void end_run();
  /// Completes the summaries.
  void finish();

 private:
  struct PlaceHash {
    std::size_t operator()(const Place& place) const;
  };

  /// Drops what would make the number of writers grow with the log.
  Place admit(Place place);

  const base::Limits& limits_;
  Findings& findings_;
  std::unordered_map<Place, WriterState, PlaceHash> states_;
  /// The same states by a hash of what the prefixes say, which is quicker to come by than a Place.
  base::HashMap<std::uint64_t, WriterState*> states_by_prefix_;
  std::unordered_map<Place, std::uint64_t, PlaceHash> pids_in_;
};

}  // namespace gpuforensics::extract
