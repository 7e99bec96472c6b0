#include "redact/allow/tags.hpp"

#include "extract/log/line_shape.hpp"
#include "redact/allow/number_masks.hpp"

namespace gpuforensics::redact {

std::string Tags::tag_of(std::string_view text) const {
  std::string tag = cipher_.hmac("tag " + std::string(text)).substr(0, tag_size);
  for (char& c : tag) c = tag_letters[static_cast<unsigned char>(c) % tag_letters.size()];
  return tag;
}

std::string Tags::alias_of(Class what, std::string_view text) const {
  return std::string(label_of(what)) + tag_of(text);
}

std::string Tags::marker_for(std::string_view message) const {
  const std::uint64_t shape = extract::shape_of(shape_of_message(message)).hash;
  return std::string(label_of(Class::text)) + tag_of(std::to_string(shape)) + ")";
}

}  // namespace gpuforensics::redact
