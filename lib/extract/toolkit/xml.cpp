#include "extract/toolkit/xml.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "base/error.hpp"

namespace gpuforensics::extract::node {
namespace {

class DepthLimit : public pugi::xml_tree_walker {
 public:
  explicit DepthLimit(std::uint64_t most) : most_(most) {}
  bool for_each(pugi::xml_node& /*node*/) override { return static_cast<std::uint64_t>(depth()) <= most_; }

 private:
  std::uint64_t most_;
};

}  // namespace

XmlDocument::XmlDocument(const Document& document, Findings& findings)
    : document_(document), line_starts_{0} {
  const std::string_view text = document.text;
  for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) {
    line_starts_.push_back(at + 1);
  }
  const auto result = tree_.load_buffer(text.data(), text.size(),
                                        pugi::parse_default | pugi::parse_trim_pcdata, pugi::encoding_utf8);
  if (DepthLimit limit(document.limits.nesting); !tree_.traverse(limit)) {
    throw base::Error(std::string(document.name),
                      fmt::format("its XML is nested more than {} deep", document.limits.nesting),
                      "Raise the limit with --max-nesting.");
  }
  if (!result) {
    findings.problems.push_back(
        fmt::format("its XML is cut short or malformed at line {}",
                    line_at(document, static_cast<std::size_t>(result.offset)).number));
  }
}

ListingLine XmlDocument::line_of(const pugi::xml_node& node) const {
  // The offset is that of the element's name, just after its "<".
  const auto offset = static_cast<std::size_t>(std::max<std::ptrdiff_t>(node.offset_debug() - 1, 0));
  const auto line = std::upper_bound(line_starts_.begin(), line_starts_.end(), offset) - line_starts_.begin();
  const std::string_view rest = document_.text.substr(std::min(offset, document_.text.size()), 200);
  return {document_.first_line + line - 1, base::trim(rest.substr(0, rest.find('\n'))), {}};
}

bool starts_with_element(std::string_view head, std::string_view tag) {
  for (head = base::trim(head); head.starts_with("<?") || head.starts_with("<!");) {
    const std::string_view close = head.starts_with("<!--") ? "-->" : ">";
    const std::size_t end = head.find(close);
    if (end == std::string_view::npos) return false;
    head = base::trim(head.substr(end + close.size()));
  }
  return head.starts_with(tag);
}

}  // namespace gpuforensics::extract::node
