#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "extract/dispatch/extractor.hpp"
#include "incident/incident.hpp"

namespace gpuforensics::incident {

/// A line of the evidence, with what the incident says of who wrote it and when. The views last only while it
/// is being visited. A line that holds several messages is visited once for each.
struct PlacedLine {
  std::string_view file;
  std::uint64_t number = 0;
  std::string_view text;
  /// `text` without its prefixes.
  std::string_view message;
  std::string_view host;
  std::optional<base::Rank> rank;
  /// Of its own stamp, or else of the last stamp before it.
  std::optional<base::Time> time;
  /// 0 for a node's line.
  int attempt = 0;
};

/// Reads an input again, one file after another, in memory that does not grow with a file's length.
struct PlacedLineReader {
  const bundle::Input& input;
  const extract::Matcher& matcher;
  /// An empty incident places nothing, and leaves out no file.
  const Incident& incident;

  /// `visit` returns false when it needs no more of a file. `end_of_file` follows each file that is wanted.
  void read(const std::function<bool(const File&)>& is_wanted,
            const std::function<bool(const PlacedLine&)>& visit,
            const std::function<void()>& end_of_file = {}) const;
};

/// Visits a text file's lines as they are stored, until `visit` returns false. Colour codes are removed.
void for_each_stored_line(bundle::ByteSource& text, std::size_t longest_line,
                          const std::function<bool(std::uint64_t number, std::string_view line)>& visit);

}  // namespace gpuforensics::incident
