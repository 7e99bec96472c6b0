#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/time.hpp"
#include "fleet/journal.hpp"

namespace gpuforensics::fleet {

/// Host names in natural order, so that neighbours in a rack stay together.
using HostGroup = std::vector<std::string>;
HostGroup as_group(std::vector<std::string> hosts);

/// What a search is about. With the outcomes so far, it decides the next test.
struct SearchSpec {
  HostGroup nodes;
  /// Tested apart from the others first.
  HostGroup first_suspects;
  /// Nodes outside `nodes` that can stand beside a suspect.
  HostGroup known_good;
  /// A group passes only after this many clean runs.
  std::uint64_t repeat = 1;
};

/// What was run, and what failed it. Outcomes are reused only where all of it is the same.
struct TestIdentity {
  /// The command and its bounds. Empty where runs are made by hand.
  std::string description;
  std::string settings;
  /// Empty in a ledger of release 0.1.0, which recorded neither this nor the settings.
  std::optional<base::Duration> timeout;
};

struct TestRun {
  HostGroup nodes;
  std::string purpose;
  bool failed = false;
  std::string reason;  // why it failed, as a clause
  std::optional<base::Time> time;
  // These are empty for an outcome that was entered by hand.
  std::optional<base::Duration> duration;
  std::optional<int> exit_status;
  std::optional<double> measured;
};

base::Json to_json(const TestRun& run);

/// The record of one search, as gpuforensics-isolate(1) describes it. One process at a time has it open.
class Ledger {
 public:
  /// Throws if the file is no ledger, or is in use.
  explicit Ledger(const std::string& path);

  /// Starts the search or changes its settings. Throws if runs are recorded for other nodes or another test.
  void begin(const SearchSpec& spec, const TestIdentity& test);
  void add(const TestRun& run);
  /// Records the result for people who read the file. A resumed search ignores it, and works it out from the
  /// runs.
  void conclude(const std::string& finding, const HostGroup& suspects, const std::string& conclusion);

  const SearchSpec& spec() const { return spec_; }
  const std::vector<TestRun>& runs() const { return runs_; }

 private:
  Journal journal_;
  std::optional<FileLock> lock_;
  SearchSpec spec_;
  TestIdentity test_;
  std::vector<TestRun> runs_;
  bool concluded_ = false;
};

}  // namespace gpuforensics::fleet
