#include "io/relay.hpp"

#include <utility>

#include "base/limits.hpp"

namespace gpuforensics::bundle {

Relay::Relay(base::ThreadPool* pool, ByteSink sink) : pool_(pool), sink_(std::move(sink)) {
  if (pool != nullptr && pool->threads() > 1) task_.emplace(*pool, base::TaskGroup::Helps::own_tasks);
}

void Relay::write(std::string_view bytes) {
  if (task_ && hand_over(bytes)) return;
  wait();
  sink_(bytes);
}

bool Relay::has_caught_up() {
  const std::lock_guard lock(mutex_);
  return backlog_.empty();
}

void Relay::wait() {
  if (task_) task_->wait();
}

bool Relay::hand_over(std::string_view bytes) {
  // It bounds the memory, and leaves room for all of a compressed frame.
  constexpr std::size_t longest_backlog = 32 * base::mib;
  std::unique_lock lock(mutex_);
  if (backlog_.empty() ? !pool_->has_idle_thread() : backlog_bytes_ >= longest_backlog) return false;
  lock.unlock();
  std::string copy(bytes);
  lock.lock();
  backlog_.push_back(std::move(copy));
  backlog_bytes_ += bytes.size();
  if (backlog_.size() == 1) task_.value().enqueue([this] { catch_up(); });
  return true;
}

void Relay::catch_up() {
  std::unique_lock lock(mutex_);
  while (!backlog_.empty()) {
    const std::string_view piece = backlog_.front();
    lock.unlock();
    sink_(piece);
    lock.lock();
    backlog_bytes_ -= piece.size();
    backlog_.pop_front();
  }
}

}  // namespace gpuforensics::bundle
