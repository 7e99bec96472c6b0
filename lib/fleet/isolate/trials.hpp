#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fleet/isolate/ledger.hpp"

namespace gpuforensics::fleet {

struct NextTest {
  HostGroup nodes;
  std::string purpose;  // "halve", "confirm", …: gpuforensics-isolate(1) lists them
};

/// Makes a run and says whether it failed, or returns nothing to pause the search.
using RunTest = std::function<std::optional<bool>(const NextTest&)>;

/// Answers a search's questions from recorded runs, and makes new ones when those are used up. Once paused
/// it answers "passed" to everything, so that the search unwinds; that search's result means nothing.
class Trials {
 public:
  Trials(const std::vector<TestRun>& recorded, std::uint64_t repeat, RunTest run);

  /// A new trial: up to `repeat` runs, which ends at the first failure.
  bool fails(const HostGroup& group, const std::string& purpose);
  /// The same, but a group that was tried before keeps its answer.
  bool has_failed(const HostGroup& group, const std::string& purpose);
  /// Stops offering `group` as healthy.
  void distrust(const HostGroup& group);

  /// Groups that passed every run, in the order they were tried.
  const std::vector<HostGroup>& passed() const { return passed_; }
  /// Trials that failed, so far.
  std::size_t failures() const { return failures_; }
  /// The same nodes both passed and failed.
  bool intermittent() const { return intermittent_; }
  /// The test that the search paused at.
  const std::optional<NextTest>& pending() const { return pending_; }

 private:
  struct Outcomes {
    std::vector<bool> recorded;
    std::size_t used = 0;
    bool passed = false;
    bool failed = false;
  };

  std::uint64_t repeat_;
  RunTest run_;
  std::map<HostGroup, Outcomes> outcomes_;
  std::vector<HostGroup> passed_;
  std::size_t failures_ = 0;
  bool intermittent_ = false;
  std::optional<NextTest> pending_;
};

// Set operations that keep a HostGroup's order.
HostGroup joined(HostGroup a, const HostGroup& b);
HostGroup without(const HostGroup& a, const HostGroup& b);

}  // namespace gpuforensics::fleet
