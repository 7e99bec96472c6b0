#include "bundle/read/budget.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace gpuforensics::bundle {

base::Error too_many_files(const std::string& place, const base::Limits& limits) {
  return {place, "the input has more than the limit of " + base::counted(limits.files, "file"),
          "Name a smaller part of it, or raise --max-files."};
}

void Budget::refuse(const base::Error& error) {
  const std::lock_guard lock(mutex_);
  if (!refusal_) refusal_ = std::make_exception_ptr(error);
  std::rethrow_exception(refusal_);
}

void Budget::refuse_bytes(const std::string& name) {
  refuse({name,
          fmt::format("with this file the input is past the limit of {} after decompression",
                      base::format_size(input_.limits.total_bytes)),
          "Name a smaller part of it, or raise --max-bytes."});
}

void Budget::count_file(const std::string& name) {
  if (++files_ > input_.limits.files) refuse(too_many_files(name, input_.limits));
}

void Budget::charge(const std::string& name, std::uint64_t bytes) {
  const std::uint64_t most = input_.limits.total_bytes;
  if (bytes > most || content_.fetch_add(bytes) + bytes > most) refuse_bytes(name);
}

void Budget::charge_packaging(const std::string& name, std::uint64_t bytes) {
  // Each level of nesting sees the content again, with headers, and reads some way ahead.
  const std::uint64_t per_level = (packaging_ += bytes) / (input_.limits.archive_depth + 1);
  const std::uint64_t overhead = 16 * base::mib + files_ * 8 * base::kib;
  if (per_level > overhead && per_level - overhead > input_.limits.total_bytes) refuse_bytes(name);
}

void Budget::enter_archive(const std::string& name, std::uint64_t depth) {
  if (depth <= input_.limits.archive_depth) return;
  refuse({name, fmt::format("archives are nested deeper than the limit of {}", input_.limits.archive_depth),
          "Unpack the outer ones, or raise --max-archive-depth."});
}

void Budget::report_progress(std::uint64_t bytes) {
  if (!input_.on_progress) return;
  ReadProgress progress{.bytes = progress_ += bytes};
  // A log that is still being written can be longer than it was.
  if (stored_total_ > 0)
    progress.percent =
        static_cast<unsigned>(std::min(stored_done_.load(), stored_total_) * 100 / stored_total_);
  input_.on_progress(progress);
}

void Budget::check() {
  const std::lock_guard lock(mutex_);
  if (refusal_) std::rethrow_exception(refusal_);
}

}  // namespace gpuforensics::bundle
