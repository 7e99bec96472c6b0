#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text.hpp"

// Steps for hand-written parsers on the hot path. Each consumes from the front of `text` when it
// succeeds, and leaves `text` alone when it fails.
namespace gpuforensics::base {

constexpr bool take(std::string_view& text, std::string_view literal) {
  if (!text.starts_with(literal)) return false;
  text.remove_prefix(literal.size());
  return true;
}

constexpr bool take_one_of(std::string_view& text, std::string_view characters) {
  if (text.empty() || characters.find(text.front()) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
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
