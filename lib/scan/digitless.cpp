#include "scan/digitless.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/hash_map.hpp"
#include "base/text.hpp"
#include "scan/lanes.hpp"

namespace gpuforensics::scan {
namespace {

/// Takes an escape, a class, a count, a group's name or else one character.
std::string_view take_part(std::string_view& expression) {
  std::size_t size = 1;
  if (expression.starts_with('\\')) {
    size = expression.starts_with("\\x") ? 4 : 2;
  } else if (expression.starts_with("(?P<")) {
    size = expression.find('>');
  } else if (expression.starts_with('{')) {
    const std::size_t end = expression.find_first_not_of("0123456789,", 1);
    if (end != std::string_view::npos && expression[end] == '}') size = end + 1;
  } else if (expression.starts_with('[')) {
    // The first member may be a bracket.
    size = expression.starts_with("[^") ? 2 : 1;
    do size += expression.substr(size, 1) == "\\" ? 2 : 1;
    while (size < expression.size() && expression[size] != ']');
    ++size;
  }
  const std::string_view part = expression.substr(0, size);
  expression.remove_prefix(part.size());
  return part;
}

/// Whether a class such as "[1-9]" may hold some digits and not others.
bool splits_digits(std::string_view members) {
  const std::string others = base::replace_all(members, "0-9", "");
  return std::any_of(others.begin(), others.end(), base::is_digit);
}

}  // namespace

void copy_with_zeros(std::string_view text, char* copy) {
  if (text.size() < lane_count) {
    std::transform(text.begin(), text.end(), copy, [](char c) { return base::is_digit(c) ? '0' : c; });
    return;
  }
  for (std::size_t at = 0; at < text.size(); at += lane_count) {
    const std::size_t from = std::min(at, text.size() - lane_count);
    ByteLanes bytes = lanes_at(text.data() + from);
    const ByteLanes values = bytes - '0';
    bytes -= values < 10 ? values : ByteLanes{};
    std::memcpy(copy + from, &bytes, sizeof bytes);
  }
}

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

std::string with_any_digits(std::string_view expression) {
  // In literal text a bracket or a brace means nothing, and an octal or a long code may be a digit's.
  if (base::contains_any(expression, {"\\Q", "\\0", "\\1", "\\x{"})) return {};
  std::string loose;
  while (!expression.empty()) {
    const std::string_view part = take_part(expression);
    // A class that holds a named one, as [[:alpha:]] does, has been cut short.
    if (part.starts_with('[') && base::contains(part.substr(1), "[:")) return {};
    const bool spells_digit = std::any_of(part.begin(), part.end(), base::is_digit);
    if (spells_digit && part.size() == 1) {
      loose += "\\d";
    } else if (part.starts_with("\\x3") || (spells_digit && part.starts_with('[') && splits_digits(part))) {
      loose.append("(?:").append(part).append("|\\d)");
    } else {
      loose += part;
    }
  }
  return loose;
}

}  // namespace gpuforensics::scan
