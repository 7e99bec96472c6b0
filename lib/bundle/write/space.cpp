#include "bundle/write/space.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"
#include "bundle/write/staging.hpp"
#include "io/compressor.hpp"
#include "io/file_source.hpp"
#include "io/screen.hpp"

namespace gpuforensics::bundle {
namespace {

std::uint64_t least_stored_size(const PlannedItem& item, Codec codec, const Input& input) {
  FileSource file(item.path, input.limits.stalled_read);
  Buffer head(bytes_to_screen(item.size));
  const bool is_unwanted = screen({item.name, item.size, head.fill_from(file), file.tail(4 * base::kib)}) ||
                           screen_text(input.text_screen, item.name, head.view());
  if (is_unwanted && !item.named) return 0;
  if (codec == Codec::none || codec_of(head.view()) != Codec::none) return item.size;
  // A whole log, among others like it, compresses far better than its start alone.
  constexpr double gain_over_sample = 8;
  return static_cast<std::uint64_t>(static_cast<double>(item.size) * compression_ratio(head.view()) /
                                    gain_over_sample);
}

}  // namespace

std::uint64_t free_space_beside(const std::string& path) {
  std::error_code error;
  const std::filesystem::space_info space = std::filesystem::space(folder_of(path), error);
  return error || space.capacity == 0 ? UINT64_MAX : space.available;
}

void require_space(const InputPlan& plan, const Input& input, Codec codec, const std::string& path,
                   std::uint64_t free) {
  std::uint64_t needed = 0;
  for (const PlannedItem& item : plan.serial) {
    if (item.kind == PlannedItem::Kind::bundle_archive) needed += item.size;
  }
  std::uint64_t at_most = needed;
  for (const PlannedItem& item : plan.files) at_most += item.size;
  if (at_most <= free) return;

  for (const PlannedItem& item : plan.files) {
    if (!input.other_jobs.contains(item.name)) needed += least_stored_size(item, codec, input);
  }
  if (needed <= free) return;
  throw base::Error(path,
                    fmt::format("there is not enough space: it needs at least {}, and {} is free",
                                base::format_size(needed), base::format_size(free)),
                    codec == Codec::none ? "Write a .tar.zst instead, or write to another file system."
                                         : "Free some space, or write to another file system with -o.");
}

}  // namespace gpuforensics::bundle
