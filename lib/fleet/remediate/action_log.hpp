#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "base/time.hpp"
#include "fleet/journal.hpp"
#include "fleet/shell.hpp"

namespace gpuforensics::fleet {

/// A node that remediation took out, and how far it has come.
struct NodeCase {
  enum class Repair { not_begun, begun, failed, done };

  std::string host;
  std::string id;
  std::string rule;
  std::string summary;
  /// The rule's repair, as it was when the node was drained.
  std::string repair_command;
  /// What the policy's commands may use.
  Placeholders fields;
  /// When its repair ended or, until then, when it was drained.
  std::optional<base::Time> repaired;
  /// The scheduler confirmed the drain. Without that, a run died between logging it and doing it.
  bool drained = false;
  std::string bundle;
  Repair repair = Repair::not_begun;
};

/// The state that results from replaying the whole log.
struct RemediationState {
  std::map<std::string, NodeCase> open;
  /// When each node last came back. An older verdict is about a fault that was dealt with.
  std::map<std::string, base::Time> returned;
  /// When each node was last resumed for passing its certification.
  std::map<std::string, base::Time> certified;
  std::set<std::string> closed;  // the ids of those cases
  std::map<std::string, std::uint64_t> drains;
  /// Why the breaker is tripped; empty if it is not.
  std::string tripped;
};

/// One line of the log. An action that changes something is logged as "started" first.
struct LoggedAction {
  std::string action;  // gpuforensics-remediate(1) lists them
  std::string host;
  std::string result;  // started, done or failed; a plan also has planned and waiting
  std::string detail;
};

/// The record of every action, and the only state that remediation has. Several runs may share it.
class ActionLog {
 public:
  explicit ActionLog(const std::string& path) : journal_{path, "gpuforensics.actions/1", "an action log"} {}

  RemediationState replay() const;
  void add(const LoggedAction& action) const;
  /// Logs that a drain has started.
  void open(const NodeCase& node) const;

  /// Held while counting and draining, so that the caps hold across concurrent runs.
  FileLock lock_decisions() const { return FileLock::take(journal_.path, "decisions"); }
  /// Held while working on a node. Empty if another run is.
  std::optional<FileLock> try_lock_node(const std::string& host) const {
    return FileLock::try_take(journal_.path, "node " + host);
  }

 private:
  Journal journal_;
};

}  // namespace gpuforensics::fleet
