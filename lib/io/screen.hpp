#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "base/limits.hpp"
#include "io/record.hpp"

namespace gpuforensics::bundle {

/// Up to this size, a file of an unknown kind costs little and is kept.
constexpr std::uint64_t small_file_bytes = base::mib;

/// How much of the start of a file `screen` wants.
std::size_t bytes_to_screen(std::optional<std::uint64_t> size);

struct FileHead {
  std::string_view name;
  /// Where it is unknown, `head` shows whether the file is small.
  std::optional<std::uint64_t> size;
  std::string_view head;
  /// The file's last bytes, where they can be had. They tell a log that starts with a hole from filler.
  std::string_view tail;
};

/// Tells evidence from checkpoints, binary datasets, core files and other large binaries, and returns the
/// record for a file that is to be skipped. It looks through one layer of compression.
std::optional<Record> screen(const FileHead& file);

/// Judges what `screen` lets through by its name and its first bytes after decompression. It returns the
/// record for a text that is to be skipped.
using TextScreen = std::function<std::optional<Record>(std::string_view name, std::string_view head)>;

/// Text is skipped only if this much of it, or all, shows no evidence.
constexpr std::size_t screened_text_bytes = base::mib;

/// Applies `judge` through one layer of compression.
std::optional<Record> screen_text(const TextScreen& judge, std::string_view name, std::string_view head);

}  // namespace gpuforensics::bundle
