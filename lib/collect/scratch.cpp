#include "collect/scratch.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "base/error.hpp"

namespace gpuforensics::collect {

Extent Scratch::append(std::string_view bytes) {
  constexpr std::size_t most_in_memory = 256 * base::kib;
  if (!file_ && memory_.size() + bytes.size() > most_in_memory) {
    std::string name = folder_ + "/.gpuforensics-XXXXXX";
    file_.reset(::mkostemp(name.data(), O_CLOEXEC));
    if (!file_) throw base::system_error(folder_, "create a temporary file there", errno);
    ::unlink(name.c_str());
    base::write_all(file_.get(), std::exchange(memory_, {}), folder_);
  }
  if (file_) {
    base::write_all(file_.get(), bytes, folder_);
  } else {
    memory_ += bytes;
  }
  size_ += bytes.size();
  return {size_ - bytes.size(), bytes.size()};
}

std::string Scratch::read(Extent extent) const {
  if (!file_) return memory_.substr(extent.offset, extent.size);
  std::string bytes(extent.size, '\0');
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t got =
        ::pread(file_.get(), &bytes[done], bytes.size() - done, static_cast<off_t>(extent.offset + done));
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) throw base::system_error(folder_, "read a temporary file there", got < 0 ? errno : EIO);
    done += static_cast<std::size_t>(got);
  }
  return bytes;
}

std::size_t ScratchSource::read(char* buffer, std::size_t size) {
  while (next_ < extents_.size() && extents_[next_].size == 0) ++next_;
  if (next_ == extents_.size()) return 0;
  Extent& extent = extents_[next_];
  const std::size_t count = std::min<std::uint64_t>({size, extent.size, base::mib});
  scratch_.read({extent.offset, count}).copy(buffer, count);
  extent = {extent.offset + count, extent.size - count};
  return count;
}

}  // namespace gpuforensics::collect
