#include "telemetry/formats/store.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "base/cursor.hpp"
#include "base/encoding.hpp"
#include "base/text.hpp"
#include "telemetry/formats/formats.hpp"
#include "telemetry/series/assemble.hpp"

namespace gpuforensics::telemetry {
namespace {

using FormatReader = void (*)(bundle::ByteSource&, const base::Limits&, FileSamples&);

/// UTF-16, or lines that end in a bare carriage return.
bool needs_decoding(std::string_view head) {
  return base::is_utf16(base::detect_encoding(head)) ||
         (!base::contains(head, "\n") && base::contains(head, "\r"));
}

FormatReader reader_for(std::string_view text) {
  if (is_api_answer(text)) return read_api_answers;
  if (is_exposition(text)) return read_exposition;
  return is_table(text) ? read_table : nullptr;
}

FormatReader reader_for_head(std::string_view head) {
  return needs_decoding(head) ? reader_for(base::decode_saved_text(head))
                              : reader_for(base::without_bom(head));
}

/// Reads a file that begins with `head`. Only one that needs decoding is held whole.
void read_into(FileSamples& file, FormatReader reader, std::string head, bundle::ByteSource& rest,
               const base::Limits& limits) {
  if (!needs_decoding(head)) {
    bundle::PrefixedSource source(base::without_bom(head), &rest);
    reader(source, limits, file);
  } else {
    std::string block(head_bytes, '\0');
    while (const std::size_t got = rest.read(block.data(), block.size())) {
      head.append(block, 0, got);
      if (head.size() <= limits.document_bytes) continue;
      file.problems.emplace_back("it is not UTF-8 with line feeds, and is larger than --max-document allows");
      return;
    }
    head = base::decode_saved_text(head);
    bundle::PrefixedSource source(head);
    reader(source, limits, file);
  }
  file.close();
}

}  // namespace

bool recognises(std::string_view name, std::string_view head) {
  const FormatReader reader = reader_for_head(head);
  if (reader == nullptr) return false;
  FileSamples file(bundle::Artifact{.name = std::string(name)});
  bundle::PrefixedSource nothing_more({});
  read_into(file, reader, std::string(head), nothing_more, {});
  // A job's log can begin with nvidia-smi's output. The head's last line may be cut.
  if (file.rejected > (head.size() >= head_bytes ? 1 : 0) + file.rows / 50) return false;
  const bool repeats = std::any_of(file.gpus.begin(), file.gpus.end(),
                                   [](const auto& entry) { return entry.second.readings.size() > 1; });
  // A large file may get to its GPUs, or to its second sample, only later.
  const bool goes_on = head.size() >= head_bytes && (file.rows > 0 || reader == read_api_answers);
  return repeats || goes_on || (file.gpus.empty() && !file.node_points.empty() && file.first < file.last);
}

Store::Store(const base::Limits& limits) : limits_(limits) {}

Store::~Store() = default;

bool Store::read(const bundle::Artifact& artifact, bundle::ByteSource& source) {
  std::string head(head_bytes, '\0');
  head.resize(source.fill(head.data(), head.size()));
  const FormatReader reader = reader_for_head(head);
  if (reader == nullptr) return false;
  auto file = std::make_unique<FileSamples>(artifact);
  read_into(*file, reader, std::move(head), source, limits_);
  const std::lock_guard lock(mutex_);
  files_.push_back(std::move(file));
  return true;
}

void Store::for_each_gpu_series(
    const std::function<void(const std::string&, const GpuId&, const std::string&)>& visit) {
  const std::lock_guard lock(mutex_);
  for (const auto& file : files_) {
    for (const auto& [key, rows] : file->gpus) {
      SeriesSet seen;
      for (const GpuReading& reading : rows.readings) seen |= reading.present;
      for (std::size_t i = 0; i < file->series_names.size(); ++i) {
        if (seen[i]) visit(key.target.host, key.id, file->series_names[i]);
      }
    }
  }
}

Dataset Store::finish(const base::Zone& zone) {
  const std::lock_guard lock(mutex_);
  for (const auto& file : files_) file->apply_zone(zone);
  return assemble(std::exchange(files_, {}));
}

}  // namespace gpuforensics::telemetry
