#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/limits.hpp"
#include "io/artifact.hpp"
#include "scan/byte_counts.hpp"

namespace gpuforensics::scan {

/// A piece of a stream that can be scanned without the others.
class Block {
 public:
  Block() = default;
  explicit Block(std::string_view text);

  char* data() { return bytes_.get(); }
  std::string_view text() const { return {bytes_.get(), size_}; }
  void truncate(std::size_t size) { size_ = size; }
  /// Of the text as it was read, and taken then: another core would first have to fetch the bytes.
  const ByteCounts& counts() const { return counts_; }

 private:
  friend class BlockReader;

  std::unique_ptr<char[]> bytes_;
  std::size_t size_ = 0;
  ByteCounts counts_;
};

/// Cuts a stream into blocks of whole lines, unchanged. The cuts depend on the content alone, so results
/// do not depend on how the bytes arrived.
///
/// A line too long for a block is cut after a carriage return, as a progress bar has many. Failing that the
/// block grows to `longest_line`, and then the line goes on in the next.
class BlockReader {
 public:
  /// Small enough to stay in a core's cache between the read and the scan.
  static constexpr std::size_t default_block_size = 256 * base::kib;

  BlockReader(bundle::ByteSource& source, std::size_t longest_line,
              std::size_t block_size = default_block_size)
      : source_(source), longest_line_(longest_line), block_size_(block_size) {}

  /// Empty at the end.
  std::optional<Block> next();
  bool at_end() const { return drained_ && carried_.empty(); }

 private:
  bundle::ByteSource& source_;
  std::size_t longest_line_;
  std::size_t block_size_;
  std::string carried_;
  bool drained_ = false;
};

}  // namespace gpuforensics::scan
