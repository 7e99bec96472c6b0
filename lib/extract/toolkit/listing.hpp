#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "extract/reader.hpp"

namespace gpuforensics::extract::node {

struct ListingLine {
  std::uint64_t number = 1;
  /// Without the label that pdsh, clush or srun put before it, and without white space around it.
  std::string_view text;
  /// The last time that stood on a line of its own, as `date` and nvidia-smi print it.
  base::Stamp stamp;
};

/// What one command printed on one host, and where a reader puts what it finds there.
struct Listing {
  std::string_view file;
  Findings* findings = nullptr;
  std::string host;  // "" unless the text names it
  /// What was typed, if a shell prompt shows it.
  std::string_view command;
  std::vector<ListingLine> lines;

  Source source(const ListingLine& line) const;
  /// The host's facts. Marks the artifact as being of `type`.
  NodeFacts& facts(std::string_view type) const;
  void add_version(std::string_view type, const ListingLine& line, std::string_view component,
                   std::string_view version) const;
  /// The reference lasts until the next event is added.
  Event& add_event(std::string_view type, const ListingLine& line, std::string kind, Fields fields) const;
};

/// Splits a transcript at its shell prompts, and the output of a parallel shell by its host labels.
std::vector<Listing> split_listings(const Document& document, Findings& findings);
/// A listing without lines, for a reader that parses the document whole.
Listing whole_listing(const Document& document, Findings& findings);
/// The same with all of its lines, for a format that no prompt or label can be part of.
Listing whole_listing_with_lines(const Document& document, Findings& findings);
/// The line of `document` that holds byte `offset`.
ListingLine line_at(const Document& document, std::size_t offset);

/// Adapts a reader of listings to SectionReader and DocumentReader.
template <void (*Read)(const Listing&)>
void each_listing(const Document& document, Findings& findings) {
  for (const Listing& listing : split_listings(document, findings)) Read(listing);
}

struct KeyValue {
  std::string_view key;
  std::string_view value;
};
/// Splits at the first colon, and trims both sides.
std::optional<KeyValue> key_value(std::string_view text);

/// The number that `text` starts with: "69.85" of "69.85 W". Empty for "N/A" and the like.
std::string leading_number(std::string_view text);
/// Empty unless `text` is a number that can be a device's index or a count of devices.
std::optional<int> small_number(std::string_view text);

/// One tool's word for a reading.
struct Spelling {
  std::string_view theirs;
  std::string_view ours;
};

template <typename Table>
std::string_view translate(const Table& table, std::string_view theirs) {
  for (const Spelling& spelling : table) {
    if (spelling.theirs == theirs) return spelling.ours;
  }
  return {};
}

}  // namespace gpuforensics::extract::node
