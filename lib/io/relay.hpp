#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/system/threads.hpp"
#include "io/artifact.hpp"

namespace gpuforensics::bundle {

/// Passes a stream, in order, to work that no two threads can share, such as a hash. Whenever `pool` has an
/// idle thread, that one takes over from the caller until it has caught up. Only then are bytes copied.
class Relay {
 public:
  /// With no pool, the caller does it all.
  Relay(base::ThreadPool* pool, ByteSink sink);

  void write(std::string_view bytes);
  /// Whether the sink has had all that was written.
  bool has_caught_up();
  /// Waits for that, and throws what the sink threw.
  void wait();

 private:
  /// False if the caller must do the work.
  bool hand_over(std::string_view bytes);
  void catch_up();

  base::ThreadPool* pool_;
  ByteSink sink_;
  std::mutex mutex_;
  /// A piece stays until the sink is done with it, so there is one task exactly while this is not empty.
  std::deque<std::string> backlog_;
  std::size_t backlog_bytes_ = 0;
  std::optional<base::TaskGroup> task_;  // last, so that it ends first
};

}  // namespace gpuforensics::bundle
