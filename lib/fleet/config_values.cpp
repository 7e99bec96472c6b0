#include "fleet/config_values.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gpuforensics::fleet {

double share_of(const base::Yaml& value) {
  std::string_view text = value.text();
  const bool percent = text.ends_with('%');
  if (percent) text.remove_suffix(1);
  const double share = base::parse_double(base::trim(text)).value_or(-1) / (percent ? 100 : 1);
  if (share >= 0 && share <= 1) return share;
  throw value.error(fmt::format("'{}' is not a share", value.text()), "Write it like 0.25 or 25%.");
}

std::string beside(const std::string& file, const std::string& path) {
  return (std::filesystem::path(file).parent_path() / path).string();
}

}  // namespace gpuforensics::fleet
