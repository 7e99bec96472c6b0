#pragma once

#include <condition_variable>
#include <mutex>
#include <string>

#include "collect/context.hpp"
#include "collect/transports/shell.hpp"

namespace gpuforensics::collect {

/// Holds back logins until one has worked, so that a missing key is refused a few times and not once a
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

}  // namespace gpuforensics::collect
