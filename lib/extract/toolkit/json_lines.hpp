#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "extract/toolkit/listing.hpp"

namespace gpuforensics::extract::node {

/// Finds the lines of a JSON document's strings, in document order, since parsed JSON keeps no positions.
class JsonLines {
 public:
  explicit JsonLines(const Document& document) : document_(document), line_(document.first_line) {}

  /// The line of the next string that starts with `text`, or of the last one found if there is none.
  ListingLine next(std::string_view text);

 private:
  const Document& document_;
  std::size_t offset_ = 0;
  std::size_t line_start_ = 0;
  std::uint64_t line_;
};

}  // namespace gpuforensics::extract::node
