#include "telemetry/series/source_lines.hpp"

#include <algorithm>

namespace gpuforensics::telemetry {

SourceLines::Id SourceLines::add(std::string_view text) { return add_like(text, 0, {}); }

SourceLines::Id SourceLines::add_like(std::string_view text, Id model, std::string_view model_text) {
  text = text.substr(0, longest_cited_line);
  model_text = model_text.substr(0, longest_cited_line);
  const auto prefix =
      std::mismatch(text.begin(), text.end(), model_text.begin(), model_text.end()).first - text.begin();
  text.remove_prefix(prefix);
  auto suffix =
      std::mismatch(text.rbegin(), text.rend(), model_text.rbegin(), model_text.rend()).first - text.rbegin();
  text.remove_suffix(suffix);
  if (!model_text.empty() && text.size() > longest_difference) {
    text = text.substr(0, longest_difference);
    suffix = 0;
  }

  constexpr std::uint64_t offset_mask = (std::uint64_t{1} << 48) - 1;
  entries_.push_back({bytes_.size() & offset_mask, static_cast<std::uint16_t>(text.size()), model,
                      static_cast<std::uint16_t>(prefix), static_cast<std::uint16_t>(suffix)});
  bytes_.insert(bytes_.end(), text.begin(), text.end());
  return static_cast<Id>(entries_.size() - 1);
}

std::string SourceLines::own_bytes(const Entry& entry) const {
  const auto first = bytes_.begin() + static_cast<std::ptrdiff_t>(entry.offset);
  return {first, first + static_cast<std::ptrdiff_t>(entry.size)};
}

std::string SourceLines::text(Id id) const {
  const Entry& entry = entries_.at(id);
  const std::string model = own_bytes(entries_.at(entry.model));
  return model.substr(0, entry.prefix) + own_bytes(entry) + model.substr(model.size() - entry.suffix);
}

}  // namespace gpuforensics::telemetry
