#include "redact/allow/judged_lines.hpp"

#include <utility>

#include "base/limits.hpp"

namespace gpuforensics::redact {

const EditsByShape::Edits* EditsByShape::find(const std::string& shape, std::size_t hash) const {
  const auto found = edits_.find(shape, hash);
  return found == edits_.end() ? nullptr : &found->second;
}

void EditsByShape::add(const std::string& shape, const Edits& edits) {
  constexpr std::size_t bytes_per_entry = 160;  // the table's slots, and two allocations
  const std::size_t bytes = shape.size() + edits->size() * sizeof(PlacedEdit) + bytes_per_entry;
  if (edits_.try_emplace(shape, edits).second) bytes_ += bytes;
}

void EditsByShape::merge(const EditsByShape& later) {
  // Room for some 40,000 shapes. A log with more is free text, whose lines do not come again.
  constexpr std::size_t most_bytes = 16 * base::mib;
  if (bytes_ > most_bytes) *this = {};
  // Entries come in the order of their hashes, which a table that grows meanwhile would cluster.
  if (const std::size_t size = edits_.size() + later.edits_.size(); 2 * size > edits_.bucket_count())
    edits_.reserve(size);
  for (const auto& [shape, edits] : later.edits_) add(shape, edits);
}

void JudgedLines::merge(const JudgedLines& later) {
  by_digits.merge(later.by_digits);
  by_numbers.merge(later.by_numbers);
  messages.merge(later.messages);
}

}  // namespace gpuforensics::redact
