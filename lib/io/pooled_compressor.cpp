#include "io/pooled_compressor.hpp"

#include <utility>

#include "base/system/file.hpp"

namespace gpuforensics::bundle {

PooledCompressor::Frame::Frame(Codec codec, const std::string& name, base::ThreadPool& pool)
    : compressor(make_large_file_compressor(
          codec, [this](std::string_view bytes) { packed += bytes; }, name)),
      relay(&pool, [this](std::string_view bytes) { compressor->write(bytes); }) {}

void PooledCompressor::write(std::string_view bytes) {
  while (!bytes.empty()) {
    if (!open_) {
      write_until(pool_.threads() - 1);
      if (spare_.empty()) spare_.push_back(std::make_unique<Frame>(codec_, name_, pool_));
      open_ = std::move(spare_.back());
      spare_.pop_back();
    }
    const std::string_view piece = bytes.substr(0, frame_bytes_ - open_->size);
    open_->relay.write(piece);
    open_->size += piece.size();
    bytes.remove_prefix(piece.size());
    if (open_->size == frame_bytes_) closed_.push_back(std::move(open_));
  }
}

void PooledCompressor::end_frame() {
  if (open_) closed_.push_back(std::move(open_));
  write_until(0);
}

void PooledCompressor::write_until(std::size_t most_closed) {
  while (!closed_.empty() && (closed_.size() > most_closed || closed_.front()->relay.has_caught_up())) {
    Frame& oldest = *closed_.front();
    oldest.relay.wait();
    oldest.compressor->end_frame();
    base::write_all(fd_, oldest.packed, name_);
    oldest.packed.clear();
    oldest.size = 0;
    spare_.push_back(std::move(closed_.front()));
    closed_.pop_front();
  }
}

}  // namespace gpuforensics::bundle
