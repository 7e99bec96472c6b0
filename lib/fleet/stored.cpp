#include "fleet/stored.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/yaml_values.hpp"

namespace gpuforensics::fleet {

void require_schema(const base::Json& document, std::string_view schema, std::string_view noun,
                    const std::string& place) {
  const std::string found = base::json_text(document, "schema");
  if (found == schema) return;
  if (found.starts_with(schema.substr(0, schema.find('/') + 1)))
    throw base::newer_format(place, found, schema);
  throw base::Error(place, fmt::format("this is not {}", noun), "Check the path, or name a new file.");
}

std::vector<std::string> texts_at(const base::Json& value, std::string_view path) {
  std::vector<std::string> texts;
  for (const base::Json& item : base::json_items(value, path)) texts.push_back(base::json_text(item));
  return texts;
}

std::optional<base::Time> time_at(const base::Json& value, std::string_view path) {
  return base::parse_time(base::json_text(value, path));
}

base::Json time_json(const std::optional<base::Time>& time) {
  return time ? base::Json(base::format_time(std::chrono::floor<std::chrono::seconds>(*time))) : base::Json();
}

}  // namespace gpuforensics::fleet
