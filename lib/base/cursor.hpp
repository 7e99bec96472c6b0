#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text.hpp"

// Steps for hand-written parsers on the hot path. Each consumes from the front of `text` when it
// succeeds, and leaves `text` alone when it fails.
namespace gpuforensics::base {

// Inlining lets the compiler compare with the literal directly. In a large unity build it does not inline
// these unless it is forced to.
[[gnu::always_inline]] constexpr bool take(std::string_view& text, std::string_view literal) {
  if (text.size() < literal.size() ||
      std::string_view::traits_type::compare(text.data(), literal.data(), literal.size()) != 0)
    return false;
  text.remove_prefix(literal.size());
  return true;
}

[[gnu::always_inline]] constexpr bool take_one_of(std::string_view& text, std::string_view characters) {
  for (const char c : characters) {
    if (text.empty() || text.front() != c) continue;
    text.remove_prefix(1);
    return true;
  }
  return false;
}

template <typename Predicate>
constexpr std::string_view take_while(std::string_view& text, Predicate accepts) {
  std::size_t size = 0;
  while (size < text.size() && accepts(text[size])) ++size;
  const std::string_view taken = text.substr(0, size);
  text.remove_prefix(size);
  return taken;
}

constexpr std::size_t take_spaces(std::string_view& text) {
  return take_while(text, [](char c) { return c == ' ' || c == '\t'; }).size();
}

/// A whole run of `fewest` to `most` decimal digits.
constexpr std::optional<std::int64_t> take_number(std::string_view& text, std::size_t fewest = 1,
                                                  std::size_t most = 18) {
  std::string_view rest = text;
  const std::string_view digits = take_while(rest, is_digit);
  if (digits.size() < fewest || digits.size() > most) return std::nullopt;
  std::int64_t value = 0;
  for (const char c : digits) value = value * 10 + (c - '0');
  text = rest;
  return value;
}

}  // namespace gpuforensics::base
