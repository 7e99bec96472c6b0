#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace gpuforensics::base {

constexpr std::size_t kib = 1024;
constexpr std::size_t mib = 1024 * kib;
constexpr std::uint64_t gib = 1024 * std::uint64_t{mib};

/// A parsed value takes a hundred bytes or so, however short its text.
constexpr std::uint64_t most_document_values = 4'000'000;

/// Bounds on hostile or broken input. An error that reports one names the flag beside it.
struct Limits {
  std::uint64_t files = 1'000'000;           // --max-files
  std::uint64_t total_bytes = 256 * gib;     // --max-bytes, after decompression
  std::uint64_t archive_depth = 4;           // --max-archive-depth
  std::uint64_t nesting = 128;               // --max-nesting: JSON, XML, YAML and pickle
  std::uint64_t line_bytes = mib;            // --max-line
  std::uint64_t document_bytes = 256 * mib;  // --max-document
  std::uint64_t hosts = 100'000;             // --max-hosts: names from one hostlist
  std::uint64_t ranks = 1'000'000;           // --max-ranks
  std::chrono::microseconds stalled_read = std::chrono::seconds(30);  // --read-timeout
};

}  // namespace gpuforensics::base
