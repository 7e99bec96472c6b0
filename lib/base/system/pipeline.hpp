#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "base/system/threads.hpp"

namespace gpuforensics::base {

/// What is still to be done with one piece of a stream.
struct PipelineItem {
  /// Runs beside that of other items.
  std::function<void()> work;
  /// Runs after `work`, for one item at a time and in their order.
  std::function<void()> finish;
};

/// Calls `next`, one call at a time, until it gives nothing, and takes each item through its two steps.
///
/// `next` and `work` may run on any thread that the pool has to spare, so reading goes on while an item is
/// finished. `finish` runs on the caller's: malloc keeps freed memory for the thread that took it, so a
/// step that moved from thread to thread would hold its peak once on each.
///
/// At most `most_items` are under way. The first exception stops it, and is thrown from here.
void run_pipeline(ThreadPool& pool, std::size_t most_items,
                  const std::function<std::optional<PipelineItem>()>& next);

}  // namespace gpuforensics::base
