#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "assess/catalogue.hpp"
#include "assess/lock.hpp"
#include "attribute/analysis.hpp"
#include "base/json_fwd.hpp"

namespace gpuforensics::assess {

/// Nodes that share a value which is not the expected one.
struct Difference {
  Section section = Section::versions;
  std::string name;
  /// Each is empty for something that is absent or not set.
  std::string expected;
  std::string value;
  std::vector<std::string> hosts;
  /// Where `expected` was seen. Empty for a lock file.
  std::vector<std::string> expected_hosts;
  extract::Citation source;
  /// As many nodes have `value` as have `expected`, so neither is known to be the right one.
  bool even_split = false;
};

/// Something that could not be compared, which is not the same as unchanged.
struct NotCollected {
  Section section = Section::versions;
  std::vector<std::string> names;  // empty for the whole section
  bool in_baseline = false;
  std::vector<std::string> hosts;  // empty if no node has it
};

struct Unchanged {
  Section section = Section::versions;
  std::string name;
  std::string value;
};

/// A kind of log line that the good run did not print.
struct NewMessage {
  extract::Citation first;
  std::uint64_t count = 0;
};

struct Drift {
  enum class Baseline { majority, run, lock };

  Baseline baseline = Baseline::majority;
  std::vector<std::string> hosts;
  std::vector<Difference> differences;
  std::vector<Unchanged> unchanged;
  std::vector<NotCollected> not_collected;
  /// Only between two runs that both have logs. They are not drift.
  bool messages_compared = false;
  std::vector<NewMessage> new_messages;
  std::uint64_t omitted_messages = 0;
  /// Why the comparison cannot show that nothing drifted: nothing could be compared, or a whole node was not
  /// collected, or a pinned value on some node. A clause, or empty.
  std::string inconclusive;

  /// What --fail-on-drift tests.
  bool passes() const { return differences.empty() && inconclusive.empty(); }
};

/// The nodes that differ from the majority.
Drift drift_between_nodes(const attribute::Analysis& input, const CheckCatalogue& catalogue);
/// A node is compared with itself in the good run or, if it was not there, with that run's nodes.
Drift drift_between_runs(const attribute::Analysis& good, const attribute::Analysis& bad,
                         const CheckCatalogue& catalogue);
Drift drift_from_lock(const Lock& lock, const attribute::Analysis& input, const CheckCatalogue& catalogue);

/// Pins each value that most nodes have. Throws if there is nothing to pin.
Lock pin_stack(const attribute::Analysis& input, const CheckCatalogue& catalogue);

/// "driver is 535.161.08 on gpu03, against 550.90.07 on gpu[01-02]".
std::string describe(const Difference& difference);
/// The gpuforensics.diff/1 document.
base::Json to_json(const Drift& drift);

}  // namespace gpuforensics::assess
