#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

namespace gpuforensics::telemetry {

/// Input lines, kept so that any sample can be cited after the input has streamed past. Lines of one series
/// differ in a few bytes, and only those are stored.
class SourceLines {
 public:
  using Id = std::uint32_t;

  Id add(std::string_view text);
  /// `model` is an earlier line that was added whole, and `model_text` is its text.
  Id add_like(std::string_view text, Id model, std::string_view model_text);
  std::string text(Id id) const;

 private:
  struct Entry {
    std::uint64_t offset : 48;
    std::uint64_t size : 16;
    Id model;
    std::uint16_t prefix;
    std::uint16_t suffix;
  };

  std::string own_bytes(const Entry& entry) const;

  std::deque<char> bytes_;
  std::deque<Entry> entries_;
};

/// In bytes. Of a line that is longer, or that differs more from its series' first line, only the start is
/// kept.
constexpr std::size_t longest_difference = 128;
constexpr std::size_t longest_cited_line = 1000;

}  // namespace gpuforensics::telemetry
