#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/hash_map.hpp"
#include "redact/allow/line_rules.hpp"

namespace gpuforensics::redact {

/// A LineEdit by its offset, so that it fits any line that differs only in its numbers.
struct PlacedEdit {
  std::size_t begin = 0;
  std::size_t size = 0;
  LineEdit edit;  // without its text
  std::string marker;
};

using PlacedEdits = std::vector<PlacedEdit>;

/// The edits of lines that have been judged, by their text with its numbers masked.
class EditsByShape {
 public:
  using Edits = std::shared_ptr<const PlacedEdits>;

  /// Null if it is not there. `hash` is the `base::Hash` of `shape`.
  const Edits* find(const std::string& shape, std::size_t hash) const;
  void add(const std::string& shape, const Edits& edits);
  std::size_t size() const { return edits_.size(); }
  /// What is here already stays, until it takes so much memory that all of it is dropped.
  void merge(const EditsByShape& later);

 private:
  base::HashMap<std::string, Edits> edits_;
  std::size_t bytes_ = 0;
};

/// What judging some of a file has shown, which spares judging the like of it again.
struct JudgedLines {
  /// By `scan::copy_with_zeros`, which is enough for nearly every line.
  EditsByShape by_digits;
  /// By `mask_numbers`, for lines with addresses and hex counters.
  EditsByShape by_numbers;
  /// Likewise, for the single messages of lines that hold several, such as a progress bar's redrawings.
  EditsByShape messages;

  void merge(const JudgedLines& later);
};

}  // namespace gpuforensics::redact
