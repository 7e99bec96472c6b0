#include "scan/digitless.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/cursor.hpp"
#include "base/hash_map.hpp"
#include "base/text.hpp"

namespace gpuforensics::scan {
namespace {

using ByteLanes = unsigned char __attribute__((vector_size(16)));

/// Copies `text` with a zero for each digit.
void copy_with_zeros(std::string_view text, char* copy) {
  if (text.size() < sizeof(ByteLanes)) {
    std::transform(text.begin(), text.end(), copy, [](char c) { return base::is_digit(c) ? '0' : c; });
    return;
  }
  for (std::size_t at = 0; at < text.size(); at += sizeof(ByteLanes)) {
    const std::size_t from = std::min(at, text.size() - sizeof(ByteLanes));
    ByteLanes bytes;
    std::memcpy(&bytes, text.data() + from, sizeof bytes);
    const ByteLanes values = bytes - '0';
    bytes -= values < 10 ? values : ByteLanes{};
    std::memcpy(copy + from, &bytes, sizeof bytes);
  }
}

}  // namespace

std::uint64_t hash_without_digits(std::string_view text) {
  // XXH3 has a quick path for up to 240 bytes.
  std::array<char, 240> copy;
  std::uint64_t hash = 0;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, copy.size());
    copy_with_zeros(piece, copy.data());
    hash = XXH3_64bits_withSeed(copy.data(), piece.size(), hash);
    text.remove_prefix(piece.size());
  }
  return hash;
}

bool tells_digits_apart(std::string_view expression) {
  bool is_in_class = false;
  while (!expression.empty()) {
    if (base::take(expression, "\\")) {
      // A character's code, or literal text in which a bracket or a brace means nothing.
      if (expression.empty() || base::is_digit(expression.front()) || base::take_one_of(expression, "xQ"))
        return true;
    } else if (is_in_class && base::take(expression, "0-9")) {
      continue;
    } else if (!is_in_class && base::take(expression, "(?P<")) {
      base::take_while(expression, [](char c) { return c != '>'; });
    } else if (!is_in_class && base::take(expression, "{")) {
      base::take_while(expression, [](char c) { return base::is_digit(c) || c == ','; });
      if (!expression.starts_with('}')) return true;
    } else if (base::is_digit(expression.front())) {
      return true;
    } else if (expression.front() == '[' || expression.front() == ']') {
      is_in_class = expression.front() == '[';
    }
    expression.remove_prefix(std::min<std::size_t>(1, expression.size()));
  }
  return false;
}

}  // namespace gpuforensics::scan
