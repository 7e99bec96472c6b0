#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/hash_map.hpp"
#include "base/regex.hpp"

namespace gpuforensics::scan {

/// What expressions captured in messages, by offset, so that it fits any message that differs only
/// in its digits. It saves time and changes no result. It is for one thread at a time.
class MatchMemory {
 public:
  /// What `capture` gives for `text`, or gave for an earlier text with that `key`.
  template <typename Capture>
  std::optional<base::Captured> recall(std::uint64_t key, std::string_view text, Capture capture) {
    if (const auto known = parts_.find(key); known != parts_.end()) return placed_in(text, known->second);
    std::optional<base::Captured> captured = capture();
    remember(key, text, captured);
    return captured;
  }

 private:
  struct Part {
    std::string_view name;
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  static std::optional<base::Captured> placed_in(std::string_view text, const std::vector<Part>& parts);
  void remember(std::uint64_t key, std::string_view text, const std::optional<base::Captured>& captured);

  /// The whole match and then its captures, or nothing if there was no match.
  base::HashMap<std::uint64_t, std::vector<Part>> parts_;
};

}  // namespace gpuforensics::scan
