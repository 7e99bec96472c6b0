#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "incident/lines/placed_lines.hpp"

namespace gpuforensics::incident {

/// Which lines to show. An empty member lets everything through.
struct LineSelection {
  std::vector<base::Rank> ranks;   // sorted
  std::vector<std::string> hosts;  // sorted
  std::vector<extract::TextType> types;
  int attempt = 0;
  std::optional<base::Time> since;
  std::optional<base::Time> until;
  std::function<bool(std::string_view text)> matches;
  /// How many of the other chosen lines to show on each side of one that `matches`.
  std::uint64_t context = 0;
  /// Of each file, or of all where they are merged.
  std::optional<std::uint64_t> head;
  std::optional<std::uint64_t> tail;
  bool merge = false;

  bool wants(const File& file) const;
  /// Whether the line's writer and time are among those chosen. Its text is not looked at.
  bool wants(const PlacedLine& line) const;
};

/// A line that owns its text, and so can be kept after its file has been read.
struct ShownLine {
  extract::Citation citation;
  std::string host;
  std::optional<base::Rank> rank;
  std::optional<base::Time> time;
  bool is_context = false;
};

ShownLine shown_from(const PlacedLine& line);

using ShowLine = std::function<void(const ShownLine&)>;

/// Lines are shown as they are read, unless they are to be merged.
void select_lines(const PlacedLineReader& reader, const LineSelection& selection, const ShowLine& show);

/// Shows the line that `citation` names, as it is stored, with `context` lines on each side. The citation is
/// "FILE:LINE" as any output prints it. Throws if the input has no such file or line.
void show_cited_line(const bundle::Input& input, std::string_view citation, std::uint64_t context,
                     const ShowLine& show);

}  // namespace gpuforensics::incident
