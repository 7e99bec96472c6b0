#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "attribute/analysis.hpp"
#include "collect/transports/probe_hosts.hpp"
#include "fleet/certify/thresholds.hpp"
#include "fleet/isolate/ledger.hpp"
#include "fleet/shell.hpp"

namespace gpuforensics::fleet {

/// Evidence for one check of a suite, about some nodes.
struct CheckEvidence {
  /// Empty if the operator named none, so that the evidence speaks for whichever nodes it shows.
  HostGroup hosts;
  /// Null if nothing could be read.
  std::shared_ptr<const attribute::Analysis> analysis;
  /// Why not, as a clause.
  std::string absence;
  /// How the check's command failed, as a clause.
  std::string failure;
};

struct SuiteEvidence {
  std::vector<CheckEvidence> nodes;  // for triage and drift
  std::vector<CheckEvidence> dcgm_diag;
  std::vector<CheckEvidence> nccl_tests;
  std::vector<CheckEvidence> training;
};

/// Saved output serves every check. It is judged as the same text from a command would be.
SuiteEvidence saved_evidence(const std::function<attribute::Analysis()>& analyse, const HostGroup& hosts);

struct SuiteRun {
  HostGroup hosts;
  /// `hosts` is this machine, which needs no login.
  bool local = false;
  /// Starts commands even on nodes that run other work.
  bool allow_busy = false;
  collect::ProbeOptions probes;
  bundle::Overrides overrides;
  std::shared_ptr<const attribute::Ruleset> ruleset;
  std::string output_folder;
  Cancelled cancelled;
  std::function<void(const std::string&)> on_progress;
};

/// Runs the suite's commands, and probes the nodes last, so that what the load brought out is seen.
SuiteEvidence run_suite(const Thresholds& thresholds, const SuiteRun& run);

}  // namespace gpuforensics::fleet
