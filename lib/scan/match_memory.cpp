#include "scan/match_memory.hpp"

#include <span>

namespace gpuforensics::scan {

std::optional<base::Captured> MatchMemory::placed_in(std::string_view text, const std::vector<Part>& parts) {
  if (parts.empty()) return std::nullopt;
  base::Captured captured{text.substr(parts.front().offset, parts.front().size), {}};
  captured.captures.reserve(parts.size() - 1);
  for (const Part& part : std::span(parts).subspan(1))
    captured.captures.push_back({part.name, text.substr(part.offset, part.size)});
  return captured;
}

void MatchMemory::remember(std::uint64_t key, std::string_view text,
                           const std::optional<base::Captured>& captured) {
  // It starts afresh at this size, which bounds its memory.
  constexpr std::size_t most_remembered = 8192;
  if (parts_.size() == most_remembered) parts_.clear();
  std::vector<Part>& parts = parts_[key];
  if (!captured) return;
  const auto add = [&](std::string_view name, std::string_view value) {
    parts.push_back({name, static_cast<std::size_t>(value.data() - text.data()), value.size()});
  };
  add({}, captured->whole);
  for (const auto& [name, value] : captured->captures) add(name, value);
}

}  // namespace gpuforensics::scan
