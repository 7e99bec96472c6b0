#include "io/pooled_hash.hpp"

#include <utility>

#include "base/limits.hpp"

namespace gpuforensics::bundle {

PooledHash::PooledHash(base::ThreadPool* pool) : pool_(pool) {
  if (pool != nullptr && pool->threads() > 1) task_.emplace(*pool, base::TaskGroup::Helps::own_tasks);
}

void PooledHash::update(std::string_view bytes) {
  if (task_ && hand_over(bytes)) return;
  if (task_) task_->wait();
  hash_.update(bytes);
}

std::string PooledHash::finish() {
  if (task_) task_->wait();
  return hash_.finish();
}

bool PooledHash::hand_over(std::string_view bytes) {
  // More than arrives while the other thread finishes a frame.
  constexpr std::size_t longest_backlog = 32 * base::mib;
  std::unique_lock lock(mutex_);
  if (backlog_.empty() ? pool_->is_behind() : backlog_bytes_ >= longest_backlog) return false;
  lock.unlock();
  std::string copy(bytes);
  lock.lock();
  backlog_.push_back(std::move(copy));
  backlog_bytes_ += bytes.size();
  if (backlog_.size() == 1) task_.value().enqueue([this] { catch_up(); });
  return true;
}

void PooledHash::catch_up() {
  std::unique_lock lock(mutex_);
  while (!backlog_.empty()) {
    const std::string_view piece = backlog_.front();
    lock.unlock();
    hash_.update(piece);
    lock.lock();
    backlog_bytes_ -= piece.size();
    backlog_.pop_front();
  }
}

}  // namespace gpuforensics::bundle
