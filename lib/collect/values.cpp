#include "collect/values.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <ctime>

#include "base/text.hpp"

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

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

base::Zone local_zone() {
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  ::localtime_r(&now, &local);
  return base::Zone::fixed(std::chrono::seconds(local.tm_gmtoff));
}

std::int64_t epoch_seconds(base::Time time) {
  return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}

base::Time from_epoch(std::int64_t seconds) {
  return base::Time(base::from_seconds(static_cast<double>(seconds)));
}

std::string command_line(const std::vector<std::string>& argv) {
  std::string line;
  for (const std::string& word : argv) line += (line.empty() ? "" : " ") + base::shell_quote(word);
  return line;
}

std::string complaint(std::string_view output, std::string fallback) {
  output = base::trim(output);
  if (output.empty()) return fallback;
  std::string_view line = base::trim(base::lines(output).back());
  if (line.ends_with('.')) line.remove_suffix(1);
  return base::printable(base::shorten(line, 300));
}

std::string safe_name(std::string_view text) {
  std::string name(text.substr(0, 200));
  for (char& c : name) {
    if (!base::is_alnum(c) && c != '.' && c != '-') c = '_';
  }
  return name.find_first_not_of('.') == std::string::npos ? "_" : name;
}

std::string confined_path(std::string_view path) {
  std::vector<std::string> parts;
  for (const std::string_view part : base::split(path, '/')) {
    if (!part.empty() && part != ".") parts.emplace_back(part == ".." ? "_" : part);
  }
  return parts.empty() ? "_" : base::join(parts, "/");
}

}  // namespace gpuforensics::collect
