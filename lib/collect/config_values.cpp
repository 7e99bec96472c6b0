#include "collect/config_values.hpp"

#include <fmt/core.h>

namespace gpuforensics::collect {

base::Duration positive_duration(const base::Yaml& value) {
  const auto duration = base::parse_duration(value.text());
  if (!duration || duration->count() <= 0) {
    throw value.error(fmt::format("'{}' is not a length of time", value.text()), "Write it like 30s or 2m.");
  }
  return *duration;
}

void require_version(const base::Yaml& file, std::string_view what) {
  const base::Yaml* version = file.find("version");
  if (version != nullptr && version->integer() != 1) {
    throw version->error(fmt::format("this {} is of version {}, and only 1 is known", what, version->text()),
                         "Use a newer gpuforensics.");
  }
}

}  // namespace gpuforensics::collect
