#pragma once

#include <string>
#include <string_view>

#include "io/artifact.hpp"

namespace gpuforensics::redact {

/// Text in which the lines that PBS's and LSF's tools wrapped are whole again. They wrap in the middle of a
/// name or a token, and neither half would be recognised. Line numbers stay as they were. Any other text
/// passes unchanged.
class JoinedLines : public bundle::ByteSource {
 public:
  explicit JoinedLines(bundle::ByteSource& source) : source_(source) {}

  std::size_t read(char* buffer, std::size_t size) override;

 private:
  void join_next_part();

  bundle::ByteSource& source_;
  /// Read from the source and not joined yet.
  std::string held_;
  std::string joined_;
  std::size_t served_ = 0;
};

}  // namespace gpuforensics::redact
