#include "bundle/pooled_compressor.hpp"

#include <utility>

#include "base/file.hpp"

namespace gpuforensics::bundle {

void PooledCompressor::write(std::string_view bytes) {
  while (!bytes.empty()) {
    if (!open_) open_frame();
    const std::size_t taken = bytes.copy(open_->input.data() + open_->size, frame_bytes_ - open_->size);
    open_->size += taken;
    bytes.remove_prefix(taken);
    if (open_->size == frame_bytes_) submit();
  }
}

void PooledCompressor::end_frame() {
  if (open_) submit();
  // The newest frames are those that no other thread has taken yet.
  for (auto frame = submitted_.rbegin(); frame != submitted_.rend(); ++frame) (*frame)->task.wait();
  while (!submitted_.empty()) write_oldest();
}

void PooledCompressor::open_frame() {
  // The other threads each have a frame, and one more waits for them, so this thread takes the newest.
  if (submitted_.size() > pool_.threads() && !submitted_.front()->is_packed) {
    submitted_.back()->task.wait();
    write_oldest();
  }
  while (!submitted_.empty() && submitted_.front()->is_packed) write_oldest();
  if (spare_.empty()) spare_.push_back(std::make_unique<Frame>(pool_, frame_bytes_));
  open_ = std::move(spare_.back());
  spare_.pop_back();
  open_->size = 0;
  open_->is_packed = false;
}

void PooledCompressor::submit() {
  Frame& frame = *submitted_.emplace_back(std::move(open_));
  frame.task.enqueue([this, &frame] {
    frame.packed = pack_frame(codec_, {frame.input.data(), frame.size}, frame.room, name_);
    frame.is_packed = true;
  });
}

void PooledCompressor::write_oldest() {
  Frame& frame = *submitted_.front();
  frame.task.wait();
  base::write_all(fd_, frame.packed, name_);
  spare_.push_back(std::move(submitted_.front()));
  submitted_.pop_front();
}

}  // namespace gpuforensics::bundle
