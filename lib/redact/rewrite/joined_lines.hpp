#pragma once

#include <string>
#include <string_view>

#include "base/limits.hpp"
#include "io/sources.hpp"

namespace gpuforensics::redact {

/// Text in which the lines that PBS's and LSF's tools wrapped are whole again. They wrap in the middle of a
/// name or a token, and neither half would be recognised. Line numbers stay as they were. Any other text
/// passes unchanged.
class JoinedLines : public bundle::ByteSource {
 public:
  explicit JoinedLines(bundle::ByteSource& source) : source_(source) {}

  std::size_t read(char* buffer, std::size_t size) override;

 private:
  /// Half of it holds the record of a job on thousands of nodes.
  static constexpr std::size_t part_bytes = base::mib;

  void join_next_part();

  bundle::ByteSource& source_;
  bundle::Buffer buffer_{part_bytes};
  /// The present part as it was read, and the start of the next.
  std::string_view held_;
  std::size_t part_size_ = 0;
  /// The present part, if anything in it was joined.
  std::string joined_;
  /// What is still to be served of it.
  std::string_view ready_;
};

}  // namespace gpuforensics::redact
