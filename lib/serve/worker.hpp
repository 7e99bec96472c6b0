#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "base/json_fwd.hpp"
#include "base/system/file.hpp"
#include "serve/deadline.hpp"

namespace gpuforensics::serve {

/// Runs each task in a process of its own, a worker. A worker can be ended wherever it has got to, its memory
/// goes with it, and its crash takes no other request down.
///
/// A process that forks while it has threads may leave a lock held for good in the child. So the constructor
/// forks one process that never starts a thread, and that process forks the workers.
class Workers {
 public:
  using Work = std::function<std::string(const base::Json& task)>;

  /// Must come before this process starts a thread. `work` sees the process's memory as it is now.
  explicit Workers(const Work& work);
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  /// Returns what `work` returns for `task`, or throws its Refusal. The worker is ended at `deadline`, or
  /// once `is_abandoned`. Safe from any number of threads.
  std::string run(const base::Json& task, Deadline deadline, const std::function<bool()>& is_abandoned) const;

  /// False once the process that forks the workers has been killed.
  bool can_start() const;

 private:
  base::Fd to_parent_of_workers_;
  pid_t parent_of_workers_ = -1;
};

}  // namespace gpuforensics::serve
