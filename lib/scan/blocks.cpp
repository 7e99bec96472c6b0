#include "scan/blocks.hpp"

#include "scan/records.hpp"

namespace gpuforensics::scan {
namespace {

/// Where a full buffer can be cut, or 0. A container runtime's fragments stay with the rest of their line.
std::size_t cut_point(std::string_view text) {
  const std::size_t last_line_end = text.rfind('\n') + 1;
  if (last_line_end == 0) return text.rfind('\r') + 1;
  for (std::size_t end = last_line_end; end > 1;) {
    const std::size_t start = text.rfind('\n', end - 2) + 1;
    if (!is_fragment(text.substr(start, end - 1 - start))) return end;
    end = start;
  }
  return last_line_end;
}

}  // namespace

Block::Block(std::string_view text)
    : bytes_(std::make_unique_for_overwrite<char[]>(text.size())),
      size_(text.size()),
      counts_(count_bytes(text)) {
  text.copy(bytes_.get(), size_);
}

std::optional<Block> BlockReader::next() {
  for (std::size_t capacity = carried_.size() + block_size_; !at_end(); capacity *= 2) {
    Block block;
    block.bytes_ = std::make_unique_for_overwrite<char[]>(capacity);
    block.size_ = carried_.copy(block.data(), capacity);
    if (!drained_) block.size_ += source_.fill(block.data() + block.size_, capacity - block.size_);
    drained_ = block.size_ < capacity;

    std::size_t cut = drained_ ? block.size_ : cut_point(block.text());
    if (cut == 0 && block.size_ >= longest_line_) cut = block.size_;
    carried_ = block.text().substr(cut);
    block.size_ = cut;
    block.counts_ = count_bytes(block.text());
    if (cut > 0) return block;
  }
  return std::nullopt;
}

}  // namespace gpuforensics::scan
