#pragma once

#include <optional>
#include <string>
#include <vector>

#include "incident/incident.hpp"

namespace gpuforensics::incident {

/// Like events that came close together, folded into the first of them.
struct TimelineEntry {
  const PlacedEvent* first = nullptr;
  Moment last;
  std::string summary;  // "ranks 0-18,20-31 timed out in a collective"
  std::uint64_t count = 0;
  std::vector<std::string> hosts;
  std::vector<base::Rank> ranks;
};

/// One rank's first abnormal line.
struct FirstRow {
  const RankInfo* rank = nullptr;
  const PlacedEvent* event = nullptr;  // null for a rank that logged nothing abnormal
  std::string summary;
};

/// An empty member lets everything through.
struct TimelineFilter {
  std::vector<std::string> hosts;  // sorted
  std::vector<base::Rank> ranks;   // sorted
  std::optional<base::Time> since;
  std::optional<base::Time> until;
  std::optional<int> attempt;
};

/// In order of time. Entries that nothing anchors come last, by file and line. Results point into `incident`.
std::vector<TimelineEntry> timeline(const Incident& incident, const TimelineFilter& filter = {});

/// A row for every rank of `attempt`, earliest first and silent ranks last.
std::vector<FirstRow> first_abnormal(const Incident& incident, const Attempt& attempt,
                                     const TimelineFilter& filter = {});

}  // namespace gpuforensics::incident
