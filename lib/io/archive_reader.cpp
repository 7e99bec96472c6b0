#include "io/archive_reader.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <clocale>
#include <new>

#include "base/text.hpp"
#include "io/layout.hpp"
#include "io/member.hpp"

namespace gpuforensics::bundle {
namespace {

/// libarchive converts names to the thread's character set, and gives up on those that do not fit.
class Utf8Scope {
 public:
  Utf8Scope() : previous_(::uselocale(utf8())) {}
  ~Utf8Scope() { ::uselocale(previous_); }
  Utf8Scope(const Utf8Scope&) = delete;
  Utf8Scope& operator=(const Utf8Scope&) = delete;

 private:
  static locale_t utf8() {
    static locale_t locale = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return locale;
  }

  locale_t previous_;
};

bool is_tar_format(archive* handle) {
  return (archive_format(handle) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
}

ArchiveEntry describe_entry(archive* handle, archive_entry* header) {
  ArchiveEntry entry;
  if (const char* path = archive_entry_pathname(header)) entry.path = path;
  if (archive_entry_hardlink(header) != nullptr || archive_entry_filetype(header) == AE_IFLNK) {
    entry.kind = ArchiveEntry::Kind::link;
  } else if (archive_entry_filetype(header) != AE_IFREG) {
    entry.kind = ArchiveEntry::Kind::special;
  }
  // A zip's sizes need not be true, and its times are read in this machine's zone.
  if (is_tar_format(handle)) {
    entry.size = static_cast<std::uint64_t>(std::max<la_int64_t>(archive_entry_size(header), 0));
    entry.mtime = mtime_from_seconds(archive_entry_mtime(header));
  }
  return entry;
}

}  // namespace

bool is_archive(std::string_view head) {
  constexpr std::size_t tar_magic_at = 257;
  if (head.starts_with("PK\x03\x04")) return true;
  if (head.size() < tar_magic_at) return false;
  head.remove_prefix(tar_magic_at);
  return head.starts_with(std::string_view("ustar\0", 6)) ||
         head.starts_with(std::string_view("ustar  \0", 8));
}

ArchiveReader::ArchiveReader(ByteSource& source, bool read_ahead)
    : blocks_(source, read_ahead), handle_(archive_read_new(), archive_read_free) {
  if (!handle_) throw std::bad_alloc();
  archive_read_support_format_tar(handle_.get());
  archive_read_support_format_zip_streamable(handle_.get());
  archive_read_set_format_option(handle_.get(), "tar", "read_concatenated_archives", "1");
  if (archive_read_open(handle_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) {
    damage_ = failure();
    broken_ = true;
  }
}

std::ptrdiff_t ArchiveReader::supply(archive* /*handle*/, void* self, const void** block) {
  auto& reader = *static_cast<ArchiveReader*>(self);
  try {
    const std::string_view bytes = reader.blocks_.next();
    reader.supplied_ += static_cast<std::int64_t>(bytes.size());
    *block = bytes.data();
    return static_cast<std::ptrdiff_t>(bytes.size());
  } catch (...) {
    reader.thrown_ = std::current_exception();
    return ARCHIVE_FATAL;
  }
}

std::string ArchiveReader::failure() {
  if (thrown_) std::rethrow_exception(thrown_);
  const char* message = archive_error_string(handle_.get());
  const std::string detail = base::lower(base::printable(base::trim(message != nullptr ? message : "")));
  // libarchive tells these apart only in its messages, which differ between its versions.
  if (detail.empty() || base::contains_any(detail, {"truncated", "end-of-archive"})) return "it is truncated";
  if (base::contains_any(detail, {"encrypt", "passphrase"})) return "it is encrypted";
  // Windows packs a large file as Deflate64.
  if (base::contains(detail, "unsupported zip compression"))
    return "its compression is not supported, so unpack the zip file first";
  return "it is corrupt (" + detail + ")";
}

/// A whole tar ends in blocks of NULs, and a whole zip in a directory, at which libarchive stops.
bool ArchiveReader::lacks_ending() const {
  constexpr std::int64_t shortest_zip_directory = 22;
  const std::int64_t consumed = archive_filter_bytes(handle_.get(), 0);
  return is_tar_format(handle_.get()) ? consumed == archive_read_header_position(handle_.get())
                                      : supplied_ - consumed < shortest_zip_directory;
}

void ArchiveReader::finish() {
  if (thrown_) std::rethrow_exception(thrown_);
  broken_ = true;
  while (!blocks_.next().empty()) {
  }
}

std::optional<ArchiveEntry> ArchiveReader::next() {
  const Utf8Scope utf8;
  block_ = {};
  hole_ = position_ = 0;
  entry_ended_ = true;
  entry_damage_.clear();
  while (!broken_) {
    archive_entry* header = nullptr;
    const int status = archive_read_next_header(handle_.get(), &header);
    if (status == ARCHIVE_EOF) {
      if (damage_.empty() && lacks_ending()) damage_ = "it is truncated";
      break;
    }
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
      if (damage_.empty()) damage_ = failure();
      if (status != ARCHIVE_RETRY) break;
    } else if (archive_entry_filetype(header) != AE_IFDIR) {
      ArchiveEntry entry = describe_entry(handle_.get(), header);
      size_ = entry.size.value_or(0);
      // Holes cost the archive nothing, so they must be counted as they are read, not buffered on trust.
      if (archive_entry_sparse_count(header) > 0 && !is_large(entry.size)) entry.size.reset();
      entry_ended_ = entry.kind != ArchiveEntry::Kind::file;
      return entry;
    }
  }
  finish();
  return std::nullopt;
}

void ArchiveReader::next_block() {
  const void* bytes = nullptr;
  std::size_t size = 0;
  la_int64_t offset = 0;
  const int status = archive_read_data_block(handle_.get(), &bytes, &size, &offset);
  entry_ended_ = status != ARCHIVE_OK;
  if (status == ARCHIVE_EOF) {
    hole_ = size_ - std::min(size_, position_);
    return;
  }
  if (status != ARCHIVE_OK) entry_damage_ = failure();
  if (status == ARCHIVE_FATAL) {
    broken_ = true;
    if (damage_.empty()) damage_ = entry_damage_;
  }
  if (bytes == nullptr || offset < 0 || (status != ARCHIVE_OK && status != ARCHIVE_WARN)) return;
  const auto start = static_cast<std::uint64_t>(offset);
  block_ = {static_cast<const char*>(bytes), size};
  hole_ = start - std::min(start, position_);
  position_ += hole_ + size;
}

std::size_t ArchiveReader::read(char* buffer, std::size_t size) {
  while (block_.empty() && hole_ == 0 && !entry_ended_) next_block();
  if (hole_ > 0) {
    const std::size_t zeros = std::min<std::uint64_t>(size, hole_);
    std::fill_n(buffer, zeros, '\0');
    hole_ -= zeros;
    return zeros;
  }
  const std::size_t copied = block_.copy(buffer, size);
  block_.remove_prefix(copied);
  return copied;
}

}  // namespace gpuforensics::bundle
