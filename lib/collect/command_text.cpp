#include "collect/command_text.hpp"

#include "base/text.hpp"

namespace gpuforensics::collect {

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

}  // namespace gpuforensics::collect
