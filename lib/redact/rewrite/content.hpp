#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "io/artifact.hpp"
#include "io/text_source.hpp"
#include "redact/rewrite/joined_lines.hpp"

namespace gpuforensics::redact {

using bundle::ByteSink;

/// Shows `sink` every byte that is read through it, up to `most`.
class TeeSource : public bundle::ByteSource {
 public:
  TeeSource(bundle::ByteSource& source, ByteSink sink, std::uint64_t most = UINT64_MAX)
      : source_(source), sink_(std::move(sink)), left_(most) {}

  std::size_t read(char* buffer, std::size_t size) override;
  /// Reads what is left.
  void drain();

 private:
  bundle::ByteSource& source_;
  ByteSink sink_;
  std::uint64_t left_;
};

/// An artifact, recognised by its first bytes.
class Content {
 public:
  enum class Kind {
    text,
    dump,  // a Flight Recorder's pickle
    alias_map,
    binary
  };

  explicit Content(bundle::ByteSource& source);

  Kind kind() const { return kind_; }
  std::string_view head() const { return head_; }
  /// From its first byte. Like the head, text is in UTF-8 however it was saved.
  bundle::ByteSource& source() { return whole_; }

  /// The rest of `source()`, or nothing if that is more than `most` bytes.
  std::optional<std::string> read_all(std::uint64_t most);

 private:
  bundle::TextSource decoded_;
  JoinedLines joined_;
  std::string head_;
  bundle::PrefixedSource whole_;
  Kind kind_ = Kind::text;
};

}  // namespace gpuforensics::redact
