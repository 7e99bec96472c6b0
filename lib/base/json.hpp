#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/limits.hpp"
#include "base/time.hpp"

namespace gpuforensics::base {

/// Throws an Error at `place` for malformed or too deeply nested text.
Json parse_json(std::string_view text, const std::string& place,
                std::uint64_t max_nesting = Limits{}.nesting);
std::optional<Json> try_parse_json(std::string_view text, std::uint64_t max_nesting = Limits{}.nesting);

/// Invalid UTF-8 becomes U+FFFD. `dump_json` indents and `dump_json_line` does not; both end in a line feed.
std::string dump_json(const Json& value);
std::string dump_json_line(const Json& value);

// Lenient look-ups for other programs' JSON. `path` is keys joined by dots; a wrong type reads as absent.
const Json& json_at(const Json& value, std::string_view path);
/// A string, or the text of a number or boolean.
std::string json_text(const Json& value, std::string_view path = {});
/// A number, or a string that holds one.
std::optional<std::int64_t> json_int(const Json& value, std::string_view path = {});
std::optional<double> json_double(const Json& value, std::string_view path = {});
const Json::array_t& json_items(const Json& value, std::string_view path = {});

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}
inline Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }
inline Json time_or_null(std::optional<Time> time) { return time ? Json(format_time(*time)) : Json(); }

template <typename Item, typename Convert>
Json array_of(const std::vector<Item>& items, Convert convert) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(convert(item));
  return array;
}

}  // namespace gpuforensics::base
