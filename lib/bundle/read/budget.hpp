#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>
#include <string>

#include "base/error.hpp"
#include "bundle/read/input.hpp"

namespace gpuforensics::bundle {

/// Enforces the limits on one reading of an input, from any thread.
class Budget {
 public:
  explicit Budget(const Input& input) : input_(input) {}

  void count_file(const std::string& name);
  /// Bytes of content. Where a size is known it is charged at once, so that a refusal is quick.
  void charge(const std::string& name, std::uint64_t bytes);
  /// Output of a decompressor that feeds an archive. Its members are charged as content; this bounds the
  /// rest, such as endless padding.
  void charge_packaging(const std::string& name, std::uint64_t bytes);
  void enter_archive(const std::string& name, std::uint64_t depth);
  /// Bytes of content that have been read.
  void report_progress(std::uint64_t bytes);
  /// The size of all the input's files as they are stored, and how much of that has been read or passed over.
  void expect_stored(std::uint64_t bytes) { stored_total_ = bytes; }
  void note_stored(std::uint64_t bytes) { stored_done_ += bytes; }

  /// Throws the refusal again, in case a consumer has swallowed it.
  void check();

 private:
  [[noreturn]] void refuse(const base::Error& error);
  [[noreturn]] void refuse_bytes(const std::string& name);

  const Input& input_;
  std::atomic<std::uint64_t> files_ = 0;
  std::atomic<std::uint64_t> content_ = 0;
  std::atomic<std::uint64_t> packaging_ = 0;
  std::atomic<std::uint64_t> progress_ = 0;
  std::atomic<std::uint64_t> stored_done_ = 0;
  std::uint64_t stored_total_ = 0;
  std::mutex mutex_;
  std::exception_ptr refusal_;
};

base::Error too_many_files(const std::string& place, const base::Limits& limits);

}  // namespace gpuforensics::bundle
