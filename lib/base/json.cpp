#include "base/json.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gpuforensics::base {
namespace {

/// Checked before parsing: copying and printing a value recurse, and a tiny value takes thirty times its
/// text.
struct Outline {
  std::uint64_t depth = 0;
  std::uint64_t values = 0;

  bool is_too_dense(std::string_view text) const { return values > 4'000'000 && text.size() < 12 * values; }
};

Outline outline_of(std::string_view text) {
  Outline outline;
  std::uint64_t depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (in_string) {
      if (c == '\\') ++i;
      in_string = c != '"';
    } else if (c == '"') {
      in_string = true;
    } else if (c == '[' || c == '{') {
      outline.depth = std::max(outline.depth, ++depth);
      ++outline.values;
    } else if (c == ',') {
      ++outline.values;
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    }
  }
  return outline;
}

}  // namespace

Json parse_json(std::string_view text, const std::string& place, std::uint64_t max_nesting) {
  const Outline outline = outline_of(text);
  if (outline.is_too_dense(text)) {
    throw Error(place, fmt::format("its JSON holds {} tiny values, more than fit in memory", outline.values),
                "Split it into smaller documents.");
  }
  if (outline.depth > max_nesting) {
    throw Error(place, fmt::format("its JSON is nested more than {} deep", max_nesting),
                "Raise --max-nesting if the file is genuine.");
  }
  try {
    return Json::parse(text);
  } catch (const Json::exception& failure) {
    const std::string_view message = failure.what();
    throw Error(place, "not valid JSON: " + printable(shorten(message.substr(message.find("] ") + 2), 200)),
                "Check that the file is whole, and produce it again if it is not.");
  }
}

std::optional<Json> try_parse_json(std::string_view text, std::uint64_t max_nesting) {
  const Outline outline = outline_of(text);
  if (outline.depth > max_nesting || outline.is_too_dense(text)) return std::nullopt;
  Json value = Json::parse(text, nullptr, false);
  if (value.is_discarded()) return std::nullopt;
  return std::make_optional<Json>(std::move(value));
}

std::string dump_json(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string dump_json_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

const Json& json_at(const Json& value, std::string_view path) {
  static const Json absent;
  const Json* node = &value;
  if (path.empty()) return value;
  for (const std::string_view key : split(path, '.')) {
    const auto member = node->find(std::string(key));
    if (member == node->end()) return absent;
    node = &*member;
  }
  return *node;
}

std::string json_text(const Json& value, std::string_view path) {
  const Json& node = json_at(value, path);
  if (node.is_string()) return node.get<std::string>();
  return node.is_number() || node.is_boolean() ? node.dump() : "";
}

std::optional<std::int64_t> json_int(const Json& value, std::string_view path) {
  const Json& node = json_at(value, path);
  if (node.is_number_integer()) return node.get<std::int64_t>();
  if (node.is_number_float() && std::abs(node.get<double>()) < 0x1p62) {
    return static_cast<std::int64_t>(node.get<double>());
  }
  return node.is_string() ? parse_int(trim(node.get_ref<const std::string&>())) : std::nullopt;
}

std::optional<double> json_double(const Json& value, std::string_view path) {
  const Json& node = json_at(value, path);
  if (node.is_number()) return node.get<double>();
  return node.is_string() ? parse_double(trim(node.get_ref<const std::string&>())) : std::nullopt;
}

const Json::array_t& json_items(const Json& value, std::string_view path) {
  static const Json::array_t none;
  const Json& node = json_at(value, path);
  return node.is_array() ? node.get_ref<const Json::array_t&>() : none;
}

}  // namespace gpuforensics::base
