#pragma once

#include <pugixml.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

#include "extract/toolkit/listing.hpp"

namespace gpuforensics::extract::node {

/// An XML document whose elements can be cited. No DTD or entity is ever loaded.
class XmlDocument {
 public:
  /// Throws if it is nested past the limit. Text that is cut short keeps the elements before the cut, and
  /// adds a problem to `findings`.
  XmlDocument(const Document& document, Findings& findings);

  pugi::xml_node root(const char* name) const { return tree_.child(name); }
  ListingLine line_of(const pugi::xml_node& node) const;

 private:
  const Document& document_;
  pugi::xml_document tree_;
  std::vector<std::size_t> line_starts_;
};

/// Whether `head` is XML whose first element starts with `tag`, such as "<system".
bool starts_with_element(std::string_view head, std::string_view tag);

}  // namespace gpuforensics::extract::node
