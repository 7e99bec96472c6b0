#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "attribute/verdict/verdict.hpp"
#include "fleet/watch/log_follower.hpp"
#include "fleet/watch/port_watch.hpp"

namespace gpuforensics::fleet {

/// What the monitor keeps across restarts, so that it neither repeats nor misses an event.
struct WatchState {
  struct Fault {
    base::Time time;
    std::string summary;
    /// It can pass by itself, as heat or a flapping link does. Any other stands until a reboot or a repair.
    bool passes = false;
  };

  std::string boot_id;
  std::string kernel_log;  // the path that `cursor` is about
  LogCursor cursor;
  PortStates ports;
  std::string notice;
  /// The kernel's faults that still stand: the latest of each cause.
  std::map<std::string, Fault> faults;
  /// Events so far, by source and severity.
  std::map<std::pair<std::string, std::string>, std::uint64_t> totals;
  /// Verdicts that are still to be handed to remediation.
  std::vector<attribute::Verdict> pending;
  std::optional<base::Time> collected;
};

/// A missing file is a first start. Throws for any other file, and for a newer format.
WatchState load_watch_state(const std::string& path);
std::string watch_state_text(const WatchState& state);

/// Notes that a person has repaired the node, for the monitor that has this state, running or not.
void record_repair(const std::string& state_path);
std::optional<base::Time> recorded_repair(const std::string& state_path);

/// What is wrong with the node now, as sentences.
std::vector<std::string> current_problems(const WatchState& state);

}  // namespace gpuforensics::fleet
