#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/limits.hpp"
#include "base/system/threads.hpp"

namespace gpuforensics::redact {

/// A piece of a stream, with enough of its neighbours around it that a key on one line and its value on the
/// next, or a private key, are seen whole from either side of a cut.
struct TextWindow {
  std::string_view text;
  /// The part of `text` that is this window's own. Those parts, in order, are the stream.
  std::size_t begin = 0;
  std::size_t end = text.size();
  std::uint64_t offset = 0;  // of `text` in the stream
  std::size_t index = 0;
  bool reaches_end = true;  // of the stream

  /// Windows come in rounds, whatever the number of threads. No work on a window starts before the rounds
  /// ahead of it are wholly done, so it may use what those have learned.
  bool ends_round() const {
    constexpr std::size_t longest_round = 16;  // enough windows for every thread
    return std::has_single_bit(index + 1) || (index + 1) % longest_round == 0;
  }
  bool owns(std::size_t at) const { return at >= begin && at < end; }
};

struct WindowSizes {
  std::size_t own = base::mib;
  std::size_t overlap = 32 * base::kib;
  /// A longer line is cut between words.
  std::size_t longest_line = 16 * base::mib;
};

/// Cuts a stream into windows and works on them on all threads, a few at a time. The cuts depend on the
/// content alone.
class WindowRunner {
 public:
  /// Runs on any thread, and returns what is left to do in the stream's order, if anything.
  using Work = std::function<std::function<void()>(const TextWindow&)>;

  WindowRunner(base::ThreadPool& pool, WindowSizes sizes, Work work)
      : pool_(pool), sizes_(sizes), work_(std::move(work)) {}

  void push(std::string_view bytes);
  void finish();

 private:
  /// Where the window that starts at `begin` ends, or npos if that needs more of the stream.
  std::size_t find_cut(std::size_t begin, bool is_finished);
  void run(bool is_finished);
  void work_on(std::span<const TextWindow> windows);

  base::ThreadPool& pool_;
  WindowSizes sizes_;
  Work work_;
  std::string buffer_;
  std::size_t done_ = 0;     // the bytes at the front of the buffer that are only overlap
  std::size_t waiting_ = 0;  // the size at which to try again
  std::uint64_t offset_ = 0;
  std::uint64_t unbroken_until_ = 0;  // in the stream: a long line is searched for its end only once
  std::size_t count_ = 0;
};

}  // namespace gpuforensics::redact
