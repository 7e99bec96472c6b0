#include "collect/transports/login_gate.hpp"

#include <algorithm>

namespace gpuforensics::collect {

bool LoginGate::enter(const Context& context) {
  // A trial that hangs says nothing about logins, so it holds up the next only briefly.
  constexpr std::chrono::milliseconds patience(750);
  std::unique_lock lock(mutex_);
  while (!worked_ && refused_ < most_trials && trying_ + refused_ >= most_trials &&
         Clock::now() < last_entry_ + patience && !context.stopped()) {
    changed_.wait_for(lock, std::chrono::milliseconds(50));
  }
  if (!worked_ && refused_ >= most_trials) return false;
  if (trying_ + refused_ >= most_trials) trying_ = 0;
  ++trying_;
  last_entry_ = Clock::now();
  return true;
}

void LoginGate::leave(Outcome outcome, const std::string& reason) {
  const std::lock_guard lock(mutex_);
  trying_ = std::max(0, trying_ - 1);
  worked_ |= outcome == Outcome::worked;
  if (outcome == Outcome::refused) {
    ++refused_;
    refusal_ = reason;
  }
  changed_.notify_all();
}

std::string LoginGate::refusal() const {
  const std::lock_guard lock(mutex_);
  return refusal_;
}

}  // namespace gpuforensics::collect
