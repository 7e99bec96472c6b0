#include "base/yaml_values.hpp"

#include <fmt/core.h>

#include "base/json.hpp"

namespace gpuforensics::base {

Duration duration_of(const Yaml& value) {
  const auto duration = parse_duration(value.text());
  if (!duration || duration->count() < 0)
    throw value.error(fmt::format("'{}' is not a duration", value.text()), "Write it like 90s, 30m or 2d.");
  return *duration;
}

Duration positive_duration(const Yaml& value) {
  const Duration duration = duration_of(value);
  if (duration.count() == 0)
    throw value.error(fmt::format("'{}' must be longer than 0", value.key()),
                      "Write it like 90s, 30m or 2d.");
  return duration;
}

void require_version(const Yaml& file, int newest) {
  const Yaml* version = file.find("version");
  if (version == nullptr) return;
  if (version->integer() < 1)
    throw version->error("there is no version " + version->text(), fmt::format("Write version: {}.", newest));
  if (version->integer() > newest)
    throw newer_format(version->place(), "version " + version->text(), fmt::format("version {}", newest));
}

Error newer_format(std::string place, std::string_view found, std::string_view known) {
  return {std::move(place),
          fmt::format("its format, {}, is for a newer gpuforensics: this one reads {}", found, known),
          "Upgrade gpuforensics."};
}

Json json_from_yaml(const Yaml& value) {
  if (value.is_scalar()) return value.text();
  if (value.is_list()) return array_of(value.items(), json_from_yaml);
  if (value.is_null()) return {};
  // The keys are known to differ, and inserting them one by one would search the object for each.
  Json::object_t members;
  members.reserve(value.members().size());
  for (const Yaml& member : value.members()) members.emplace_back(member.key(), json_from_yaml(member));
  return members;
}

}  // namespace gpuforensics::base
