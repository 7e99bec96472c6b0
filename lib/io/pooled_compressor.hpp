#pragma once

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/system/threads.hpp"
#include "io/compressor.hpp"
#include "io/relay.hpp"

namespace gpuforensics::bundle {

/// Cuts a stream into frames, and writes them in order. Each is compressed by the caller or by an idle thread
/// of `pool`, so as many are under way as it takes to keep up.
///
/// It is for a writer that shares the pool with other work, as when one large file is also hashed and
/// scanned. libzstd's threads would come on top of the pool's.
class PooledCompressor : public Compressor {
 public:
  /// Each frame starts with no history. At this size that costs a log a few percent.
  static constexpr std::size_t default_frame_bytes = 16 * base::mib;

  /// `codec` is zstd or gzip. `name` is for error messages.
  PooledCompressor(Codec codec, int fd, std::string name, base::ThreadPool& pool,
                   std::size_t frame_bytes = default_frame_bytes)
      : codec_(codec), fd_(fd), name_(std::move(name)), pool_(pool), frame_bytes_(frame_bytes) {}

  void write(std::string_view bytes) override;
  void flush() override { end_frame(); }
  void end_frame() override;

 private:
  struct Frame {
    Frame(Codec codec, const std::string& name, base::ThreadPool& pool);

    std::size_t size = 0;
    std::string packed;
    std::unique_ptr<Compressor> compressor;
    Relay relay;  // last, so that it ends before what it writes to
  };

  /// Writes the closed frames that are ready, and more until at most this many are left.
  void write_until(std::size_t most_closed);

  Codec codec_;
  int fd_;
  std::string name_;
  base::ThreadPool& pool_;
  std::size_t frame_bytes_;
  std::unique_ptr<Frame> open_;
  std::vector<std::unique_ptr<Frame>> spare_;
  std::deque<std::unique_ptr<Frame>> closed_;
};

}  // namespace gpuforensics::bundle
