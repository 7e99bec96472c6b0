#include "extract/toolkit/json_lines.hpp"

#include <string>

namespace gpuforensics::extract::node {

ListingLine JsonLines::next(std::string_view text) {
  constexpr std::size_t longest_lead_in = 200;
  constexpr std::size_t longest_quote = 1000;
  const std::string_view whole = document_.text;
  const std::size_t found = whole.find('"' + std::string(text), offset_);
  for (; found != std::string_view::npos && offset_ <= found; ++offset_) {
    if (whole[offset_] != '\n') continue;
    ++line_;
    line_start_ = offset_ + 1;
  }
  // Far into a long line, as minified documents have, the text that was found says more than the line's
  // start.
  const std::string_view rest =
      whole.substr(offset_ - line_start_ > longest_lead_in ? offset_ - 1 : line_start_, longest_quote);
  return {line_, base::trim(rest.substr(0, rest.find('\n'))), {}};
}

}  // namespace gpuforensics::extract::node
