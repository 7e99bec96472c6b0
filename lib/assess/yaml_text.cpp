#include "assess/yaml_text.hpp"

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "base/yaml_values.hpp"

namespace gpuforensics::assess {

std::string yaml_scalar(std::string_view text) {
  if (text.empty()) return "null";
  const bool is_plain = base::is_alnum(text.front()) && text.back() != ' ' && base::lower(text) != "null" &&
                        std::all_of(text.begin(), text.end(), [](char c) {
                          return base::is_alnum(c) || base::contains("._-+/ ", {&c, 1});
                        });
  // JSON's strings are YAML's double-quoted scalars.
  return is_plain ? std::string(text) : std::string(base::trim(base::dump_json_line(base::Json(text))));
}

void require_yaml_schema(const base::Yaml& document, std::string_view schema) {
  const base::Yaml& declared = document.at("schema");
  if (declared.text() == schema) return;
  if (declared.text().starts_with(schema.substr(0, schema.find('/') + 1)))
    throw base::newer_format(declared.place(), declared.text(), schema);
  throw declared.error(
      "it is of the format " + declared.text() + ", and this program reads " + std::string(schema),
      "Give a file of that format.");
}

}  // namespace gpuforensics::assess
