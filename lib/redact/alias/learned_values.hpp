#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "redact/policy/match.hpp"

namespace gpuforensics::redact {

/// Where a value was found. Whoever reads the file keeps its name alive.
struct FoundAt {
  std::string_view file;
  std::uint64_t offset = 0;

  auto operator<=>(const FoundAt&) const = default;
};

/// Every sensitive value in the input. It is the same in whatever order the parts were learned and merged.
class LearnedValues {
 public:
  struct Value {
    FoundAt first;
    /// As the input writes it, in lower case if it ever does.
    std::string spelling;
    /// Every place where it was found leaves some doubt, so it is not looked for in others.
    bool is_guess = false;
  };
  using Values = std::unordered_map<std::string, Value>;

  /// `match` was found in `text`, which starts at `start`.
  void learn(const Match& match, std::string_view text, FoundAt start = {});
  void add(Class what, const std::string& value, Value seen);
  void merge(LearnedValues other);
  /// Every rank may print the job's host list, so `learn` only notes a list. This adds the members of each,
  /// once.
  void expand_hostlists();
  /// How many names that would make of lists which are longer than any usual one.
  std::uint64_t hosts_in_long_lists() const;
  /// Of a file that does not go out. Its secrets may stand bare in one that does, but its names say nothing.
  void keep_only_secrets();
  /// Forgets each guess that the rest explains otherwise: an address that is a version elsewhere, and a host
  /// that is a known one behind the last letters of a torn line. Call it once all files are merged. It
  /// expands the host lists first.
  void settle_guesses();
  /// Notes each host that is only one of `real` with its start cut off, or with the start of a name before
  /// it, as lines that two processes wrote at once have.
  void find_torn_hosts(const std::set<std::string>& real);

  const Values& values(Class what) const { return values_[index_of(what)]; }
  /// The names and uids under which the job ran.
  const std::set<std::string>& owners() const { return owners_; }
  /// Aliases that the input already holds.
  const std::set<std::string>& reserved() const { return reserved_; }
  /// What `settle_guesses` forgot.
  const std::set<std::string>& dismissed() const { return dismissed_; }
  /// From the torn name to the real one, whose alias it shares.
  const std::map<std::string, std::string>& torn_hosts() const { return torn_hosts_; }
  std::size_t size() const;

 private:
  void add_hostlist(const std::string& list, FoundAt found);

  std::array<Values, class_count> values_;
  std::set<std::string> owners_;
  std::set<std::string> reserved_;
  std::set<std::string> versions_;
  std::set<std::string> dismissed_;
  std::map<std::string, std::string> torn_hosts_;
  std::map<std::string, FoundAt> hostlists_;  // those not yet expanded
};

/// Empty if `list` is malformed or absurdly long.
std::vector<std::string> hosts_in(std::string_view list);
/// How many those are, without the cost of making them.
std::uint64_t count_hosts_in(std::string_view list);

}  // namespace gpuforensics::redact
