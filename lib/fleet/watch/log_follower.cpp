#include "fleet/watch/log_follower.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>

#include "base/error.hpp"
#include "base/sha256.hpp"
#include "base/system/file.hpp"
#include "base/text.hpp"
#include "fleet/watch/kernel_lines.hpp"

namespace gpuforensics::fleet {
namespace {

constexpr std::size_t follow_batch = 4 * base::mib;

struct FollowedFile {
  std::string path;
  base::Fd fd;
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  std::pair<std::int64_t, std::int64_t> modified;

  std::string bytes(std::uint64_t from, std::size_t count) const {
    std::string out(std::min<std::uint64_t>(count, size - std::min(size, from)), '\0');
    const ssize_t got = ::pread(fd.get(), out.data(), out.size(), static_cast<off_t>(from));
    if (got < 0) throw base::system_error(path, "read it", errno);
    out.resize(static_cast<std::size_t>(got));
    return out;
  }

  std::string hash_before(std::uint64_t offset) const {
    const std::size_t count = std::min<std::uint64_t>(offset, base::kib);
    return base::sha256_hex(bytes(offset - count, count));
  }

  bool holds(const LogCursor& cursor) const {
    if (cursor.offset == 0) return inode == cursor.inode;
    return size >= cursor.offset && hash_before(cursor.offset) == cursor.hash;
  }
};

std::optional<FollowedFile> open_log(const std::string& path) {
  base::Fd fd(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat status {};
  if (!fd || ::fstat(fd.get(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FollowedFile{path,
                      std::move(fd),
                      status.st_ino,
                      static_cast<std::uint64_t>(status.st_size),
                      {status.st_mtim.tv_sec, status.st_mtim.tv_nsec}};
}

/// kern.log.2, kern.log.1 or kern.log-20260304, oldest first, and last the log itself.
std::vector<FollowedFile> generations_of(const std::string& path) {
  const std::filesystem::path log = std::filesystem::absolute(path);
  const std::string name = log.filename().string();
  std::vector<FollowedFile> files;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(log.parent_path(), ignored)) {
    const std::string other = entry.path().filename().string();
    if (other == name || !other.starts_with(name)) continue;
    if (other.find_first_not_of("0123456789.-_", name.size()) != std::string::npos && other != name + ".old")
      continue;
    if (auto file = open_log(entry.path().string())) files.push_back(std::move(*file));
  }
  std::sort(files.begin(), files.end(), [](const FollowedFile& a, const FollowedFile& b) {
    return a.modified != b.modified ? a.modified < b.modified : base::natural_less(b.path, a.path);
  });
  if (auto file = open_log(path)) files.push_back(std::move(*file));
  return files;
}

/// Half a line is left for later, unless the file is `finished` or the line fills a whole batch.
NewLines read_from(const FollowedFile& file, std::uint64_t offset, bool finished, LogCursor& cursor) {
  NewLines read{file.bytes(offset, follow_batch)};
  read.more = read.text.size() == follow_batch;
  const std::size_t whole = read.text.rfind('\n') + 1;
  if (read.more ? whole > 0 : !finished) read.text.resize(whole);
  offset += read.text.size();
  cursor = {.inode = file.inode, .offset = offset, .hash = file.hash_before(offset)};
  if (!read.text.empty() && read.text.back() != '\n') read.text += '\n';
  return read;
}

NewLines follow_file(const std::string& path, LogCursor& cursor) {
  const std::optional<FollowedFile> current = open_log(path);
  if (current && (cursor.hash.empty() || current->holds(cursor)))
    return read_from(*current, cursor.offset, false, cursor);

  const std::vector<FollowedFile> files = generations_of(path);
  auto file =
      std::find_if(files.begin(), files.end(), [&](const FollowedFile& old) { return old.holds(cursor); });
  if (file == files.end()) {
    if (!current) return {};
    const bool had_read = cursor.offset > 0;
    NewLines read = read_from(*current, 0, false, cursor);
    read.lost = had_read;
    return read;
  }
  // After a rotation the logger writes to the renamed file until it reopens its log. So reading stays there
  // while the new file is empty.
  const auto next =
      std::find_if(file + 1, files.end(), [](const FollowedFile& later) { return later.size > 0; });
  NewLines read = read_from(*file, cursor.offset, next != files.end(), cursor);
  if (!read.more && next != files.end()) {
    const NewLines start = read_from(*next, 0, false, cursor);
    read.text += start.text;
    read.more = start.more || next + 1 != files.end();
  }
  return read;
}

NewLines follow_kmsg(const std::string& path, LogCursor& cursor) {
  const base::Fd fd = base::open_file(path, O_RDONLY | O_NONBLOCK);
  std::vector<std::string> records;
  std::array<char, 8 * base::kib> buffer{};
  while (records.size() < 1'000'000) {
    const ssize_t got = ::read(fd.get(), buffer.data(), buffer.size());
    if (got == 0 || (got < 0 && errno == EAGAIN)) break;
    // EPIPE says that records were overwritten, which their numbers show too.
    if (got < 0 && errno != EPIPE && errno != EINTR) throw base::system_error(path, "read it", errno);
    if (got > 0) records.emplace_back(buffer.data(), static_cast<std::size_t>(got));
  }
  const auto uptime =
      std::chrono::duration_cast<base::Duration>(std::chrono::steady_clock::now().time_since_epoch());
  return new_kmsg_lines(records, base::now() - uptime, cursor);
}

}  // namespace

NewLines new_kmsg_lines(const std::vector<std::string>& records, base::Time boot, LogCursor& cursor) {
  NewLines read;
  for (const std::string_view record : records) {
    const std::size_t body = record.find(';');
    const auto head = base::split(record.substr(0, body), ',');
    if (body == std::string_view::npos || head.size() < 3) continue;
    const auto sequence = static_cast<std::uint64_t>(base::parse_int(head[1]).value_or(0));
    if (sequence < cursor.sequence) continue;
    read.lost |= cursor.sequence > 0 && sequence > cursor.sequence;
    cursor.sequence = sequence + 1;
    const base::Time time = boot + base::Duration(base::parse_int(head[2]).value_or(0));
    if (!is_kernel_priority(head[0])) continue;
    std::string message(record.substr(body + 1, record.find('\n') - body - 1));
    // NVIDIA's driver writes several lines in one record. In any other record a line feed may come from a
    // user's file name, and splitting there would let that user forge a line.
    if (message.starts_with("NVRM:")) message = base::replace_all(message, "\\x0a", "\n");
    for (const std::string_view line : base::lines(message)) {
      read.text += fmt::format("{} localhost kernel: {}\n", base::format_time(time), line);
    }
  }
  return read;
}

NewLines read_new_lines(const std::string& path, LogCursor& cursor) {
  std::error_code ignored;
  return std::filesystem::is_character_file(path, ignored) ? follow_kmsg(path, cursor)
                                                           : follow_file(path, cursor);
}

}  // namespace gpuforensics::fleet
