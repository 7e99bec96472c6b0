#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "fleet/history/suspicion.hpp"

namespace gpuforensics::fleet {

/// A host or a part, with the failures held against it.
struct Offender {
  std::string name;
  std::string host;    // where it last failed
  std::string serial;  // of a GPU
  std::uint64_t failures = 0;
  std::map<std::string, std::uint64_t> causes;
  double gpu_hours_lost = 0;
  std::optional<base::Time> last;
};

/// Worst first.
struct Ranking {
  std::vector<Offender> top;
  std::uint64_t total = 0;
  std::uint64_t repeating = 0;  // those with more than one failure
};

struct CauseTotal {
  std::string domain;
  std::string sub_domain;
  std::uint64_t count = 0;
  double gpu_hours_lost = 0;
};

/// gpuforensics-fleet-report(1) defines each figure.
struct FleetReport {
  std::uint64_t incidents = 0;
  std::uint64_t interruptions = 0;
  std::optional<base::Time> first;
  std::optional<base::Time> last;
  double gpu_hours_lost = 0;
  /// Interruptions whose size or length is unknown, which `gpu_hours_lost` therefore lacks.
  std::uint64_t unmeasured = 0;
  std::optional<base::Duration> checkpoint_interval;
  std::optional<base::Duration> mean_between;
  std::optional<base::Duration> median_between;
  std::vector<CauseTotal> causes;  // commonest first
  Ranking hosts;
  Ranking gpus;
  Ranking nics;
  Ranking switch_ports;
  std::vector<Suspect> suspects;
  /// Where the report is about one host: that host, and its incidents in order of time.
  std::string host;
  std::vector<IncidentRecord> on_host;
};

struct ReportSettings {
  std::uint64_t top = 10;
  std::optional<base::Duration> checkpoint_interval;
  /// Only the incidents of jobs that ran on this host, or that blame or suspect it.
  std::string host;
};

/// `records` are in order of time, as History::read gives them.
FleetReport summarise(const std::vector<IncidentRecord>& records, const ReportSettings& settings = {});

/// "blamed", "suspected" or "in the job".
std::string_view part_of_host(const IncidentRecord& record, const std::string& host);

/// The gpuforensics.fleet/1 document.
base::Json to_json(const FleetReport& report);

}  // namespace gpuforensics::fleet
