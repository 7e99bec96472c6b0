#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "collect/context.hpp"
#include "collect/transports/shell.hpp"
#include "collect/workload.hpp"

namespace gpuforensics::collect {

/// One way to get a shell on a node.
struct Route {
  std::string via;  // "local", "ssh", "srun" or "kubectl"
  std::vector<std::string> argv;
};

Route local_route();

/// The routes to try, in order. `wants_job` prefers one that sees the job's processes to one that sees the
/// whole node. There are none for a name that could be mistaken for an option or for shell syntax.
std::vector<Route> routes_to(const std::string& host, const Workload& workload, const Config& config,
                             bool wants_job);

/// Holds back ssh logins until one has worked, so that a missing key is refused a few times and not once a
/// node, which could lock the account.
class LoginGate {
 public:
  /// Waits for a turn. False if logins are being refused.
  bool enter(const Context& context);
  enum class Outcome { worked, refused, unknown };
  void leave(Outcome outcome, const std::string& reason);
  std::string refusal() const;

 private:
  static constexpr int most_trials = 3;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Clock::time_point last_entry_;
  int trying_ = 0;
  int refused_ = 0;
  bool worked_ = false;
  std::string refusal_;
};

struct Connection {
  std::unique_ptr<Shell> shell;  // null if no route worked
  /// The route that worked or, failing that, the last one tried and why none did.
  bundle::Record record;
};

/// Tries `routes` in turn. The host timeout starts with the first attempt.
Connection connect_to(const std::string& host, const std::vector<Route>& routes, const std::string& preamble,
                      LoginGate& gate, const Context& context, base::Duration host_timeout);

}  // namespace gpuforensics::collect
