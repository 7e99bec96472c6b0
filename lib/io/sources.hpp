#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>

#include "base/limits.hpp"
#include "io/artifact.hpp"

// Small adaptors over ByteSource.
namespace gpuforensics::bundle {

/// The unit in which bytes move between stages: few system calls, and still within a core's cache.
constexpr std::size_t transfer_bytes = 256 * base::kib;

/// Room for bytes that are about to be read. Unlike a string, it is not zeroed first.
class Buffer {
 public:
  explicit Buffer(std::size_t capacity) : bytes_(new char[capacity]), capacity_(capacity) {}

  /// Replaces the content with the next bytes of `source`. Less than the capacity means that it ended.
  std::string_view fill_from(ByteSource& source) {
    size_ = source.fill(bytes_.get(), capacity_);
    return view();
  }
  std::string_view view() const { return {bytes_.get(), size_}; }
  char* data() { return bytes_.get(); }
  std::size_t capacity() const { return capacity_; }

 private:
  std::unique_ptr<char[]> bytes_;
  std::size_t capacity_;
  std::size_t size_ = 0;
};

/// All of `source`, with its first bytes open to inspection.
class PeekedSource : public ByteSource {
 public:
  PeekedSource(ByteSource& source, std::size_t bytes)
      : head_(bytes), all_(head_.fill_from(source), &source) {}

  std::string_view head() const { return head_.view(); }
  std::size_t read(char* buffer, std::size_t size) override { return all_.read(buffer, size); }

 private:
  Buffer head_;
  PrefixedSource all_;
};

/// Shows `observe` every byte that is read.
class ObservedSource : public ByteSource {
 public:
  ObservedSource(ByteSource& source, ByteSink observe) : source_(source), observe_(std::move(observe)) {}

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t got = source_.read(buffer, size);
    if (got > 0) observe_({buffer, got});
    return got;
  }

 private:
  ByteSource& source_;
  ByteSink observe_;
};

/// At most the first `bytes` of `source`.
class BoundedSource : public ByteSource {
 public:
  BoundedSource(ByteSource& source, std::uint64_t bytes) : source_(source), left_(bytes) {}

  std::size_t read(char* buffer, std::size_t size) override {
    const std::size_t got = left_ == 0 ? 0 : source_.read(buffer, left_ < size ? left_ : size);
    left_ -= got;
    return got;
  }
  std::uint64_t left() const { return left_; }

 private:
  ByteSource& source_;
  std::uint64_t left_;
};

/// Reads what is left, for the sake of whatever hashes, checks or stores it on the way.
inline void drain(ByteSource& source) {
  if (char byte = 0; source.read(&byte, 1) == 0) return;
  Buffer buffer(transfer_bytes);
  while (!buffer.fill_from(source).empty()) {
  }
}

}  // namespace gpuforensics::bundle
