#include "fleet/journal.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/sha256.hpp"
#include "base/system/output.hpp"
#include "base/text.hpp"
#include "fleet/stored.hpp"

namespace gpuforensics::fleet {
namespace {

/// A name's lock is one byte, far past the end of the file.
base::Fd lock_byte(const std::string& path, std::string_view name, int command) {
  // A file with content is read before anything is added to it, and must be of the right kind.
  if (std::error_code missing; std::filesystem::file_size(path, missing) == 0 || missing)
    base::require_writable({.path = path});
  base::Fd fd = base::open_file(path, O_RDWR | O_CREAT, 0600);
  struct flock range {};
  range.l_type = F_WRLCK;
  range.l_start = static_cast<off_t>(base::parse_hex("1" + base::sha256_hex(name).substr(0, 14)).value());
  range.l_len = 1;
  while (::fcntl(fd.get(), command, &range) != 0) {
    if (errno == EAGAIN || errno == EACCES) return {};
    if (errno != EINTR) throw base::system_error(path, "lock it", errno);
  }
  return fd;
}

bool is_torn_entry(std::string_view last_line) {
  constexpr std::string_view start = R"({"schema":"gpuforensics.)";
  return (last_line.starts_with(start) || start.starts_with(last_line)) && !base::try_parse_json(last_line);
}

}  // namespace

FileLock FileLock::take(const std::string& path, std::string_view name) {
  return FileLock(lock_byte(path, name, F_OFD_SETLKW));
}

std::optional<FileLock> FileLock::try_take(const std::string& path, std::string_view name) {
  base::Fd fd = lock_byte(path, name, F_OFD_SETLK);
  if (!fd) return std::nullopt;
  return FileLock(std::move(fd));
}

std::vector<base::Json> Journal::read() const {
  std::vector<base::Json> entries;
  if (::access(path.c_str(), F_OK) != 0 && errno == ENOENT) return entries;
  const std::string text = base::decode_saved_text(base::read_file(path));
  const auto lines = base::split(text, '\n');
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (base::trim(lines[i]).empty() || (i + 1 == lines.size() && is_torn_entry(lines[i]))) continue;
    const std::string place = fmt::format("{}:{}", path, i + 1);
    auto entry = base::try_parse_json(lines[i]);
    if (!entry && !entries.empty()) {
      throw base::Error(place, "this line is damaged", "Repair it, or restore the file from a copy.");
    }
    entries.push_back(std::move(entry).value_or(base::Json()));
    require_schema(entries.back(), schema, noun, place);
  }
  return entries;
}

void Journal::append(const base::Json& entry) const {
  base::Json line{{"schema", schema}};
  line.update(entry);
  std::string bytes = base::dump_json_line(line);

  const FileLock lock = FileLock::take(path, "append");
  const std::string old = base::read_file(path);
  if (base::contains(old.substr(0, 4), std::string_view("\0", 1))) {
    throw base::Error(path, "it was saved as UTF-16, so nothing can be added", "Save it as UTF-8.");
  }
  const base::Fd fd = base::open_file(path, O_WRONLY | O_APPEND);
  if (const std::size_t whole = old.rfind('\n') + 1; whole < old.size()) {
    if (!is_torn_entry(std::string_view(old).substr(whole))) {
      bytes.insert(0, "\n");
    } else if (::ftruncate(fd.get(), static_cast<off_t>(whole)) != 0) {
      throw base::system_error(path, "write it", errno);
    }
  }
  base::write_all(fd.get(), bytes, path);
  if (::fdatasync(fd.get()) != 0) throw base::system_error(path, "write it", errno);
}

}  // namespace gpuforensics::fleet
