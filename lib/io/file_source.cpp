#include "io/file_source.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <future>
#include <thread>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "io/layout.hpp"
#include "io/sources.hpp"

namespace gpuforensics::bundle {
namespace {

/// Stands for errno when a read was given up.
constexpr int read_stalled = -1;

/// Any other file system may wait for a server that is gone.
bool is_local_file(int fd) {
  constexpr std::uint32_t zfs_magic = 0x2fc12fc1;
  constexpr std::array<std::uint32_t, 6> local = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC,       BTRFS_SUPER_MAGIC,
                                                  TMPFS_MAGIC,      OVERLAYFS_SUPER_MAGIC, zfs_magic};
  struct statfs system {};
  return ::fstatfs(fd, &system) == 0 && base::has(local, static_cast<std::uint32_t>(system.f_type));
}

struct ReadOutcome {
  std::size_t size = 0;
  int error = 0;
};

ReadOutcome read_blocking(int fd, char* buffer, std::size_t size, std::uint64_t offset) {
  for (;;) {
    const ssize_t got = ::pread(fd, buffer, size, static_cast<off_t>(offset));
    if (got >= 0) return {static_cast<std::size_t>(got), 0};
    if (errno != EINTR) return {0, errno};
  }
}

/// A read of a file cannot be interrupted, so it runs on a thread that owns all it touches and can be left.
ReadOutcome read_within(base::Duration timeout, const std::shared_ptr<const base::Fd>& fd, char* buffer,
                        std::size_t size, std::uint64_t offset) {
  const auto own = std::make_shared<Buffer>(std::min(size, 4 * base::mib));
  std::packaged_task<ReadOutcome()> task(
      [fd, own, offset] { return read_blocking(fd->get(), own->data(), own->capacity(), offset); });
  std::future<ReadOutcome> result = task.get_future();
  std::thread(std::move(task)).detach();
  if (result.wait_for(timeout) != std::future_status::ready) return {0, read_stalled};
  const ReadOutcome outcome = result.get();
  std::copy_n(own->data(), outcome.size, buffer);
  return outcome;
}

}  // namespace

FileSource::FileSource(const std::string& path, base::Duration timeout) {
  const bool is_stdin = path == "-";
  // Whatever feeds standard input may be a job that is quiet for long, so it waits unless told otherwise.
  if (timeout.count() > 0 && (!is_stdin || timeout != base::Limits{}.stalled_read)) timeout_ = timeout;
  base::Fd fd(is_stdin ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                       : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  struct stat status {};
  if (!fd || ::fstat(fd.get(), &status) != 0) {
    fail(errno);
    return;
  }
  if (!is_stdin && S_ISREG(status.st_mode)) {
    mtime_ = mtime_from_seconds(status.st_mtime);
    if (status.st_size > 0) size_ = static_cast<std::uint64_t>(status.st_size);
    remote_ = !is_local_file(fd.get());
  }
  fd_ = std::make_shared<const base::Fd>(std::move(fd));
}

void FileSource::fail(int code) {
  ended_ = true;
  if (code == read_stalled) {
    trouble_ = {.status = Record::Status::timed_out,
                .reason = "nothing could be read from it for " + base::format_duration(timeout_.value()),
                .remedy = "Check what it comes from, or allow longer with --read-timeout."};
    return;
  }
  const base::Error error = base::system_error("", "read it", code);
  trouble_ = {.status = Record::Status::unreadable, .reason = error.cause(), .remedy = error.remedy()};
}

std::size_t FileSource::read_at(char* buffer, std::size_t size, std::uint64_t offset) {
  const ReadOutcome outcome = remote_ && timeout_ ? read_within(*timeout_, fd_, buffer, size, offset)
                                                  : read_blocking(fd_->get(), buffer, size, offset);
  if (outcome.error != 0) fail(outcome.error);
  return outcome.size;
}

std::size_t FileSource::read_stream(char* buffer, std::size_t size) {
  const std::int64_t wait_ms =
      timeout_ ? std::chrono::ceil<std::chrono::milliseconds>(*timeout_).count() : -1;
  for (;;) {
    pollfd waiting{fd_->get(), POLLIN, 0};
    const int ready = ::poll(&waiting, 1, static_cast<int>(std::min<std::int64_t>(wait_ms, INT_MAX)));
    const ssize_t got = ready > 0 ? ::read(fd_->get(), buffer, size) : -1;
    if (got >= 0) return static_cast<std::size_t>(got);
    if (ready == 0 || (errno != EINTR && errno != EAGAIN)) {
      fail(ready == 0 ? read_stalled : errno);
      return 0;
    }
  }
}

void FileSource::note_change_of_size() {
  struct stat status {};
  if (trouble_ || ::fstat(fd_->get(), &status) != 0) return;
  const auto now = static_cast<std::uint64_t>(status.st_size);
  if (now == size_.value() || (now < size_.value() && offset_ == size_.value())) return;
  trouble_ = {.reason = fmt::format("it {} while it was read, and its first {} bytes were taken",
                                    offset_ == size_.value() ? "grew" : "shrank", offset_)};
}

std::size_t FileSource::read(char* buffer, std::size_t size) {
  if (ended_ || size == 0) return 0;
  const std::size_t got = size_ ? read_at(buffer, std::min<std::uint64_t>(size, *size_ - offset_), offset_)
                                : read_stream(buffer, size);
  offset_ += got;
  ended_ = got == 0 || offset_ == size_;
  if (ended_ && size_) note_change_of_size();
  return got;
}

std::string FileSource::tail(std::size_t bytes) {
  if (!size_ || trouble_) return {};
  std::string text(std::min<std::uint64_t>(bytes, *size_), '\0');
  text.resize(read_at(text.data(), text.size(), *size_ - text.size()));
  return text;
}

}  // namespace gpuforensics::bundle
