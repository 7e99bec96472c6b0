#include "base/system/threads.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <string>
#include <utility>

namespace gpuforensics::base {
namespace {

constexpr unsigned most_default_threads = 8;

unsigned cores_in_quota(std::istream& quota_file, std::istream& period_file) {
  long long quota = 0;
  long long period = 0;
  if (!(quota_file >> quota) || !(period_file >> period) || quota <= 0 || period <= 0)
    return most_default_threads;
  return static_cast<unsigned>(std::min<long long>((quota + period - 1) / period, most_default_threads));
}

/// The tightest quota on this process's cgroup or any above it.
unsigned cgroup_cores() {
  std::ifstream v1_quota("/sys/fs/cgroup/cpu/cpu.cfs_quota_us");
  std::ifstream v1_period("/sys/fs/cgroup/cpu/cpu.cfs_period_us");
  unsigned cores = cores_in_quota(v1_quota, v1_period);
  std::ifstream membership("/proc/self/cgroup");
  for (std::string line; std::getline(membership, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::string path = line.substr(3);; path.erase(path.rfind('/'))) {
      std::ifstream limit("/sys/fs/cgroup" + path + "/cpu.max");
      cores = std::min(cores, cores_in_quota(limit, limit));
      if (path.empty()) break;
    }
  }
  return cores;
}

}  // namespace

unsigned default_thread_count() {
  cpu_set_t allowed;
  const unsigned cores = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0
                             ? static_cast<unsigned>(CPU_COUNT(&allowed))
                             : std::thread::hardware_concurrency();
  return std::clamp(cores, 1U, cgroup_cores());
}

ThreadPool::ThreadPool(unsigned threads) : threads_(std::max(threads, 1U)), idle_(threads_ - 1) {
  for (unsigned i = 1; i < threads_; ++i) workers_.emplace_back([this] { serve(); });
}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

bool ThreadPool::has_idle_thread() const {
  const std::lock_guard lock(mutex_);
  return queue_.size() < idle_;
}

void ThreadPool::serve() {
  std::unique_lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
    if (queue_.empty()) return;
    Job job = std::move(queue_.front());
    queue_.pop_front();
    --idle_;
    execute(std::move(job), lock);
    ++idle_;
  }
}

void ThreadPool::execute(Job job, std::unique_lock<std::mutex>& lock) {
  lock.unlock();
  std::exception_ptr failure;
  try {
    job.work();
  } catch (...) {
    failure = std::current_exception();
  }
  job.work = nullptr;
  lock.lock();
  if (!job.group->failure_) job.group->failure_ = std::move(failure);
  if (--job.group->pending_ == 0) changed_.notify_all();
}

TaskGroup::~TaskGroup() { drain(); }

void TaskGroup::run(std::function<void()> work) {
  std::unique_lock lock(pool_.mutex_);
  // Work is queued if a thread is idle. A group that already has helpers may queue more, so that they do not
  // run dry while the caller produces the next task.
  const auto queued = static_cast<std::size_t>(
      std::count_if(pool_.queue_.begin(), pool_.queue_.end(),
                    [this](const ThreadPool::Job& job) { return job.group == this; }));
  const std::size_t helpers = pending_ - queued;
  ++pending_;
  if (pool_.queue_.size() < pool_.idle_ + 2 * helpers) {
    pool_.queue_.push_back({this, std::move(work)});
    pool_.changed_.notify_all();
  } else {
    pool_.execute({this, std::move(work)}, lock);
  }
}

void TaskGroup::enqueue(std::function<void()> work) {
  const std::lock_guard lock(pool_.mutex_);
  pool_.queue_.push_back({this, std::move(work)});
  ++pending_;
  pool_.changed_.notify_all();
}

bool TaskGroup::offer(std::function<void()> work) {
  if (!pool_.has_idle_thread()) return false;
  enqueue(std::move(work));
  return true;
}

bool TaskGroup::execute_next(std::unique_lock<std::mutex>& lock) {
  const auto next = std::find_if(
      pool_.queue_.begin(), pool_.queue_.end(),
      [this](const ThreadPool::Job& job) { return helps_ == Helps::any_task || job.group == this; });
  if (next == pool_.queue_.end()) return false;
  ThreadPool::Job job = std::move(*next);
  pool_.queue_.erase(next);
  pool_.execute(std::move(job), lock);
  return true;
}

void TaskGroup::drain(bool can_be_woken) {
  std::unique_lock lock(pool_.mutex_);
  const unsigned available = helps_ == Helps::any_task ? 1 : 0;
  while (pending_ > 0 && !(can_be_woken && std::exchange(is_woken_, false))) {
    if (execute_next(lock)) continue;
    pool_.idle_ += available;
    pool_.changed_.wait(lock);
    pool_.idle_ -= available;
  }
}

void TaskGroup::wait() {
  drain();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void TaskGroup::wait_until_woken() { drain(true); }

void TaskGroup::wake() {
  const std::lock_guard lock(pool_.mutex_);
  is_woken_ = true;
  pool_.changed_.notify_all();
}

void parallel_for(ThreadPool& pool, std::size_t count, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto claim_and_work = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) work(index);
    } catch (...) {
      next = count;
      throw;
    }
  };
  TaskGroup group(pool);
  for (std::size_t i = 1; i < std::min<std::size_t>(pool.threads(), count); ++i)
    group.enqueue(claim_and_work);
  claim_and_work();
  group.wait();
}

}  // namespace gpuforensics::base
