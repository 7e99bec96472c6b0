#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "fleet/journal.hpp"
#include "fleet/watch/node_condition.hpp"
#include "fleet/watch/watch_settings.hpp"
#include "fleet/watch/watch_state.hpp"

namespace gpuforensics::fleet {

/// The monitor of one node.
class Watcher {
 public:
  using Emit = std::function<void(const WatchEvent&)>;

  /// Throws if the log or the state cannot be read, or another monitor has the state.
  Watcher(WatchSettings settings, Emit emit);

  /// Looks once, reports what is new, saves the state and then reacts. A source or a reaction that fails is
  /// reported once, as an event, and tried again.
  void poll();

 private:
  void poll_kernel_log();
  void judge_boot(std::string lines);
  void forget_cured_faults();
  void poll_ports();
  void poll_maintenance();
  void write_metrics();
  void publish_condition();
  void hand_over();
  void collect_evidence();

  void attempt(const std::string& name, void (Watcher::*step)());
  void report(WatchEvent event);
  void queue(attribute::Verdict verdict);
  void save();

  WatchSettings settings_;
  Emit emit_;
  std::optional<FileLock> lock_;
  WatchState state_;
  std::string saved_;
  base::Time now_;
  std::optional<base::Time> last_poll_;
  std::optional<base::Time> maintenance_polled_;
  NodeCondition condition_;
  bool wants_evidence_ = false;
  /// For each step that keeps failing, the time of its last failure.
  std::map<std::string, base::Time> failing_;
};

}  // namespace gpuforensics::fleet
