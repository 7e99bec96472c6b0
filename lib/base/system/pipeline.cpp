#include "base/system/pipeline.hpp"

#include <deque>
#include <mutex>
#include <thread>
#include <utility>

namespace gpuforensics::base {
namespace {

/// A thread that finds nothing to do here goes back to the pool, since a step may have tasks of its own for
/// it. Whichever ends a step takes the next, and calls for help if there are more.
class Pipeline {
 public:
  Pipeline(ThreadPool& pool, std::size_t most_items, const std::function<std::optional<PipelineItem>()>& next)
      : most_items_(most_items), next_(next), helpers_(pool) {}

  void run() {
    while (take_steps()) {
      helpers_.wait_until_woken();
      const Lock lock(mutex_);
      ++threads_;
    }
    helpers_.wait();
  }

 private:
  struct Slot {
    PipelineItem item;
    bool is_worked = false;
  };
  using Lock = std::unique_lock<std::mutex>;

  bool can_finish() const { return !slots_.empty() && slots_.front().is_worked; }
  bool can_fetch() const { return !is_fetching_ && !has_ended_ && slots_.size() < most_items_; }

  /// False once there will be no more.
  bool take_steps() {
    // While the caller waits, it may get one of its own calls for help.
    const bool is_caller = std::this_thread::get_id() == caller_;
    Lock lock(mutex_);
    while (!has_failed_) {
      if (is_caller && can_finish()) {
        finish(lock);
      } else if (can_fetch() && unworked_ < threads_) {
        fetch(lock);
      } else if (unworked_ > 0) {
        work(lock);
      } else {
        break;
      }
    }
    --threads_;
    return !has_failed_ && !(has_ended_ && slots_.empty());
  }

  void fetch(Lock& lock) {
    is_fetching_ = true;
    std::optional<PipelineItem> item;
    unlocked(lock, [&] { item = next_(); });
    is_fetching_ = false;
    has_ended_ = !item;
    if (!item) return;
    slots_.push_back({std::move(*item)});
    ++unworked_;
  }

  void work(Lock& lock) {
    Slot& slot = slots_[slots_.size() - unworked_--];
    unlocked(lock, slot.item.work);
    slot.is_worked = true;
    if (&slot == &slots_.front() && std::this_thread::get_id() != caller_) helpers_.wake();
  }

  void finish(Lock& lock) {
    slots_.front().is_worked = false;  // in case the step itself waits for the pool
    unlocked(lock, [&item = slots_.front().item] { std::exchange(item, {}).finish(); });
    slots_.pop_front();
  }

  void unlocked(Lock& lock, const std::function<void()>& step) {
    if ((can_fetch() || unworked_ > 0) && helpers_.offer([this] { take_steps(); })) ++threads_;
    lock.unlock();
    try {
      step();
    } catch (...) {
      lock.lock();
      has_failed_ = true;
      throw;
    }
    lock.lock();
  }

  std::size_t most_items_;
  const std::function<std::optional<PipelineItem>()>& next_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::mutex mutex_;  // for what follows
  std::deque<Slot> slots_;
  /// The last so many of `slots_` wait for a thread.
  std::size_t unworked_ = 0;
  std::size_t threads_ = 1;
  bool is_fetching_ = false;
  bool has_ended_ = false;
  bool has_failed_ = false;
  TaskGroup helpers_;  // last, so that it ends first
};

}  // namespace

void run_pipeline(ThreadPool& pool, std::size_t most_items,
                  const std::function<std::optional<PipelineItem>()>& next) {
  Pipeline(pool, most_items, next).run();
}

}  // namespace gpuforensics::base
