#include "redact/rewrite/content.hpp"

#include <algorithm>
#include <memory>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "extract/pytorch/pickle_ops.hpp"
#include "redact/alias/alias_map.hpp"

namespace gpuforensics::redact {
namespace {

constexpr std::size_t content_chunk = 128 * base::kib;

std::string read_head(bundle::ByteSource& source) {
  std::string head(16 * base::kib, '\0');
  head.resize(source.fill(head.data(), head.size()));
  return head;
}

bool is_flight_recorder_dump(std::string_view head) {
  return extract::job::looks_like_pickle(head) &&
         (base::contains(head, "pg_config") || base::contains(head, "profiling_name") ||
          base::contains(head, "record_id"));
}

}  // namespace

std::size_t TeeSource::read(char* buffer, std::size_t size) {
  const std::size_t got = left_ == 0 ? 0 : source_.read(buffer, std::min<std::uint64_t>(size, left_));
  left_ -= got;
  if (got > 0) sink_({buffer, got});
  return got;
}

void TeeSource::drain() {
  const auto buffer = std::make_unique_for_overwrite<char[]>(content_chunk);
  while (read(buffer.get(), content_chunk) > 0) {
  }
}

Content::Content(bundle::ByteSource& source)
    : decoded_(source), joined_(decoded_), head_(read_head(joined_)), whole_(head_, &joined_) {
  if (is_flight_recorder_dump(head_)) {
    kind_ = Kind::dump;
  } else if (!decoded_.is_text() || head_.starts_with('\x80') || head_.starts_with("%PDF-")) {
    kind_ = Kind::binary;
  } else if (looks_like_alias_map(head_)) {
    kind_ = Kind::alias_map;
  }
}

std::optional<std::string> Content::read_all(std::uint64_t most) {
  std::string bytes;
  TeeSource(
      source(), [&](std::string_view part) { bytes += part; }, most + 1)
      .drain();
  if (bytes.size() > most) return std::nullopt;
  return bytes;
}

}  // namespace gpuforensics::redact
