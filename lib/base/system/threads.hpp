#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace gpuforensics::base {

/// The cores this process may use, within its affinity and cgroup quota, and at most eight: login nodes
/// are shared.
unsigned default_thread_count();

/// Worker threads shared by nested TaskGroups. The caller counts as one of `threads`.
class ThreadPool {
 public:
  explicit ThreadPool(unsigned threads = default_thread_count());
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  unsigned threads() const { return threads_; }
  /// Whether a task would start at once. That can change at any moment.
  bool has_idle_thread() const;

 private:
  friend class TaskGroup;
  struct Job {
    class TaskGroup* group;
    std::function<void()> work;
  };

  void serve();
  void execute(Job job, std::unique_lock<std::mutex>& lock);

  unsigned threads_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Job> queue_;
  unsigned idle_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

/// Tasks that run on spare threads, or on the caller's when there is none, so work in flight is bounded
/// and groups can nest without deadlock.
class TaskGroup {
 public:
  /// Which tasks a thread may run while it waits. If it holds a lock that other tasks take, it must run only
  /// this group's.
  enum class Helps { any_task, own_tasks };

  explicit TaskGroup(ThreadPool& pool, Helps helps = Helps::any_task) : pool_(pool), helps_(helps) {}
  /// Waits, and drops any exception that `wait` has not reported.
  ~TaskGroup();
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;

  void run(std::function<void()> work);
  /// Leaves `work` for the next thread that is free, or for `wait`. The caller bounds what is in flight.
  void enqueue(std::function<void()> work);
  /// Gives `work` to an idle thread. False if there is none, and then it is not run.
  bool offer(std::function<void()> work);
  /// Helps until every task has ended, then rethrows the first exception.
  void wait();
  /// Helps until every task has ended, or until one has called `wake`. It leaves exceptions to `wait`.
  void wait_until_woken();
  void wake();

 private:
  friend class ThreadPool;
  bool execute_next(std::unique_lock<std::mutex>& lock);
  void drain(bool can_be_woken = false);

  ThreadPool& pool_;
  Helps helps_;
  std::size_t pending_ = 0;  // guarded by the pool's mutex, like what follows
  std::exception_ptr failure_;
  bool is_woken_ = false;
};

/// Calls `work` for each index below `count`, on all of the pool's threads. Stops early at an exception.
void parallel_for(ThreadPool& pool, std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace gpuforensics::base
