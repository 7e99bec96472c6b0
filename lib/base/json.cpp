#include "base/json.hpp"

#include <cmath>

#include "base/text.hpp"

namespace gpuforensics::base {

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
