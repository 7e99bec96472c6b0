#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/limits.hpp"
#include "extract/findings.hpp"

namespace gpuforensics::extract {

/// An event keeps this much of a tool's own message: a few sentences, which is what a verdict has room for.
constexpr std::size_t longest_tool_message = 300;

/// Text for a reader: UTF-8, without a BOM, colour codes or NULs, though lines may end in CRLF. A binary
/// document is passed unchanged.
struct Document {
  std::string_view name;
  std::string_view text;
  std::uint64_t first_line = 1;
  const base::Limits& limits;
};

/// Reads a file that is all one document: JSON, XML, a pickle, a sysfs value. The line patterns skip it.
/// `read` adds the artifact's types, and throws base::Error for a document that it cannot read; the file
/// is then a gap and, if it is text, is scanned as a log.
struct DocumentReader {
  /// `head` is the first 64 KiB. This runs on every artifact, so it must reject a log quickly.
  bool (*recognises)(std::string_view name, std::string_view head);
  void (*read)(const Document&, Findings&);
};

/// Reads a tool's output wherever it appears: alone, in a terminal transcript, in a job's log or in
/// nvidia-bug-report. The line patterns see the same text.
struct SectionReader {
  /// Literals that only this tool's output contains.
  std::vector<std::string_view> anchors;
  /// `read` gets whole lines, from a few before an anchor to at least `reach` bytes past the last anchor
  /// of a run. It must ignore text that is not its tool's, and adds a type only if it read something.
  /// Each reader sets `reach` to more than its tool prints between one anchor and the next, or the end.
  std::size_t reach = 64 * base::kib;
  void (*read)(const Document&, Findings&) = nullptr;
};

struct Readers {
  std::vector<DocumentReader> documents;
  std::vector<SectionReader> sections;
};

}  // namespace gpuforensics::extract
