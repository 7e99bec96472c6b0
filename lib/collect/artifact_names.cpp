#include "collect/artifact_names.hpp"

#include <vector>

#include "base/text.hpp"

namespace gpuforensics::collect {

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
