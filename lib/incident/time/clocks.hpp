#pragma once

#include <map>
#include <string>

#include "incident/evidence.hpp"

namespace gpuforensics::incident {

/// Relates each host's stamps to UTC. No stamp moves without a recorded reason.
class Clocks {
 public:
  /// From the flags, clock probes and lines that carry two clocks.
  Clocks(const Evidences& evidences, const Incident& incident);

  /// Corrects hosts whose clocks nothing measured by what all ranks of a job do at once: finishing a step,
  /// or entering the collective that timed out. True if anything moved.
  bool align(const Evidences& evidences);

  /// `line` tells a file's boots apart.
  Moment moment(const Evidence& evidence, const std::string& host, const base::Stamp& stamp,
                std::uint64_t line) const;
  Moment moment(const std::string& host, const base::Stamp& stamp) const;
  /// Sets every event's `time` and `last_time`.
  void place_events(Evidences& evidences) const;

  /// The zone in which to read a time that the operator typed.
  const base::Zone& common_zone() const { return common_.zone; }
  /// A row for each host that has stamps.
  std::vector<HostClock> describe(const Evidences& evidences, const std::string& year_note) const;

 private:
  struct Entry {
    base::Zone zone;
    HostClock clock;
  };

  const Entry& entry_for(const std::string& host) const;
  Entry& own_entry(const std::string& host);
  void find_zones(const Evidences& evidences, const Incident& incident);
  void find_offsets(const Evidences& evidences, const Incident& incident);

  Entry common_;
  std::map<std::string, Entry> hosts_;
};

/// That of `host`, or the one for all hosts without their own. The incident must have clocks.
const HostClock& clock_of(const Incident& incident, const std::string& host);

}  // namespace gpuforensics::incident
