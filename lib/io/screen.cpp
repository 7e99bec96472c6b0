#include "io/screen.hpp"

#include <algorithm>
#include <string>

#include "base/cursor.hpp"
#include "base/encoding.hpp"
#include "base/text.hpp"
#include "io/archive_reader.hpp"
#include "io/decompressor.hpp"

namespace gpuforensics::bundle {
namespace {

/// What a file that is not evidence is, completing "it is …". Empty for evidence.
using NonEvidenceKind = std::string_view;
constexpr NonEvidenceKind checkpoint = "a checkpoint";
constexpr NonEvidenceKind dataset = "a dataset";
constexpr NonEvidenceKind core_file = "a core file";
constexpr NonEvidenceKind binary_journal = "a journal in systemd's binary form";
constexpr NonEvidenceKind large_binary = "a large binary file";

/// Enough to judge text by. The rest of a long head only serves to look through compression.
constexpr std::size_t judged_bytes = 16 * base::kib;

bool is_all_nul(std::string_view bytes) { return bytes.find_first_not_of('\0') == std::string_view::npos; }

NonEvidenceKind nature_by_name(std::string_view name) {
  const std::string leaf = base::lower(base::base_name(name));
  if (base::ends_with_any(leaf,
                          {".pt", ".pth", ".ckpt", ".safetensors", ".distcp", ".gguf", ".onnx", ".nemo"})) {
    return checkpoint;
  }
  if (leaf.ends_with(".bin") && base::contains_any(leaf, {"model", "optimizer"})) return checkpoint;
  if (base::ends_with_any(leaf, {".parquet", ".arrow", ".npy", ".npz", ".tfrecord", ".h5", ".mds"}))
    return dataset;
  std::string_view rest = leaf;
  const bool is_core = leaf == "core" || leaf == "vmcore" || leaf.ends_with(".core") ||
                       (base::take(rest, "core.") && base::take_number(rest) && rest.empty());
  return is_core ? core_file : NonEvidenceKind();
}

NonEvidenceKind nature_by_magic(std::string_view head) {
  constexpr std::size_t elf_type_at = 16;
  constexpr char elf_core = 4;
  if (head.starts_with("\177ELF") && head.size() > elf_type_at) {
    return head[elf_type_at] == elf_core ? core_file : "a program or library";
  }
  if (head.starts_with("LPKSHHRH")) return binary_journal;
  if (head.starts_with("PAR1\x15") || head.starts_with(std::string_view("ARROW1\0", 7)) ||
      head.starts_with("\x93NUMPY") || head.starts_with("\x89HDF\r\n")) {
    return dataset;
  }
  // Safetensors: the length of a JSON header in 64 bits, then the header.
  const bool is_safetensors = head.size() > 10 && is_all_nul(head.substr(4, 4)) &&
                              !is_all_nul(head.substr(0, 4)) && head.substr(8, 2) == "{\"";
  // torch.save's first format: a pickle of this number.
  const bool is_torch =
      head.starts_with('\x80') &&
      base::contains(head.substr(0, 32), "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19");
  const bool is_gguf = head.starts_with("GGUF") && head.size() > 8 && is_all_nul(head.substr(5, 3));
  return is_safetensors || is_torch || is_gguf ? checkpoint : NonEvidenceKind();
}

/// By its first members: torch.save and numpy write zips, and WebDataset shards are tars of media files.
NonEvidenceKind nature_of_archive(std::string_view head, bool large) {
  constexpr int members_judged = 4;
  PrefixedSource source(head);
  ArchiveReader archive(source, false);
  int media = 0;
  for (int i = 0; i < members_judged; ++i) {
    const auto entry = archive.next();
    if (!entry) break;
    const std::string path = base::lower(entry->path);
    if (i == 0 && head.starts_with("PK")) {
      if (base::ends_with_any(path, {"/data.pkl", "/.format_version", "/data/0"})) return checkpoint;
      if (path.ends_with(".npy")) return dataset;
    }
    if (base::ends_with_any(path, {".jpg", ".jpeg", ".webp", ".cls", ".wav", ".flac", ".mp3", ".mp4"}))
      ++media;
  }
  return large && media > 1 ? dataset : NonEvidenceKind();
}

bool is_pickle(std::string_view head) {
  return head.size() > 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 5;
}

NonEvidenceKind nature_of_pickle(std::string_view head, bool large) {
  if (base::contains_any(head,
                         {"pg_config", "pg_status", "profiling_name", "collective_seq_id", "record_id"})) {
    return {};  // a Flight Recorder dump
  }
  if (base::contains(head, "_rebuild_tensor")) return checkpoint;
  return large && !base::contains(head, "entries") ? large_binary : NonEvidenceKind();
}

bool is_named_like_log(std::string_view name) {
  return base::contains_any(base::base_name(name), {"log", ".out", ".err", ".txt", "messages", "std"});
}

NonEvidenceKind nature_of(const FileHead& file, bool large) {
  if (is_archive(file.head)) {
    return nature_by_name(file.name) == checkpoint ? checkpoint : nature_of_archive(file.head, large);
  }
  const std::string_view head = file.head.substr(0, judged_bytes);
  if (const NonEvidenceKind nature = nature_by_magic(head); !nature.empty()) return nature;
  if (is_pickle(head)) {
    const NonEvidenceKind nature = nature_of_pickle(head, large);
    return nature == large_binary && !nature_by_name(file.name).empty() ? nature_by_name(file.name) : nature;
  }
  const NonEvidenceKind named = nature_by_name(file.name);
  if (named.empty() && !large) return {};
  // A log can start with binary junk or a hole, so its end and its name have a say too.
  const bool no_text_at_start = !head.empty() && (base::looks_binary(head) || is_all_nul(head));
  const bool text_at_end = !is_all_nul(file.tail) && !base::looks_binary(file.tail);
  if (!named.empty()) return no_text_at_start || large ? named : NonEvidenceKind();
  if (!no_text_at_start || text_at_end) return {};
  return is_named_like_log(file.name) && (is_all_nul(head) || file.tail.empty()) ? NonEvidenceKind()
                                                                                 : large_binary;
}

}  // namespace

std::size_t bytes_to_screen(std::optional<std::uint64_t> size) {
  if (!size) return small_file_bytes + 1;
  // A zstd block of up to 128 KiB decodes only as a whole.
  return *size > small_file_bytes ? 160 * base::kib : std::min<std::size_t>(*size, judged_bytes);
}

std::optional<Record> screen(const FileHead& file) {
  const bool large = file.size.value_or(file.head.size()) > small_file_bytes;
  NonEvidenceKind nature;
  if (const Codec codec = codec_of(file.head); codec == Codec::none) {
    nature = nature_of(file, large);
  } else {
    PrefixedSource packed(file.head);
    Decompressor decompressor(codec, packed);
    Buffer content(judged_bytes);
    const std::string_view name = file.name.substr(0, file.name.rfind('.'));
    if (codec_of(content.fill_from(decompressor)) == Codec::none) {
      nature = nature_of({.name = name, .head = content.view()}, large);
    }
  }
  if (nature.empty()) return std::nullopt;
  Record record{.name = std::string(file.name),
                .status = Record::Status::skipped,
                .size = file.size,
                .reason = "it is " + std::string(nature)};
  if (nature == binary_journal) {
    record.remedy =
        "journalctl -o short-iso-precise --file " + base::shell_quote(file.name) + " > journal.txt";
  }
  return record;
}

std::optional<Record> screen_text(const TextScreen& judge, std::string_view name, std::string_view head) {
  if (!judge) return std::nullopt;
  const Codec codec = codec_of(head);
  if (codec == Codec::none) return is_archive(head) ? std::nullopt : judge(name, head);
  PrefixedSource packed(head);
  Decompressor decompressor(codec, packed);
  Buffer content(screened_text_bytes);
  return is_archive(content.fill_from(decompressor)) ? std::nullopt : judge(name, content.view());
}

}  // namespace gpuforensics::bundle
