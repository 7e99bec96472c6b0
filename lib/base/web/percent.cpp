#include "base/web/percent.hpp"

#include <fmt/core.h>

#include "base/collections.hpp"
#include "base/text.hpp"

namespace gpuforensics::base {

std::string percent_encoded(std::string_view text, std::string_view kept) {
  std::string encoded;
  for (const char c : text) {
    if (is_alnum(c) || has(std::string_view("-._~"), c) || has(kept, c)) {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return encoded;
}

}  // namespace gpuforensics::base
