#include "fuzz/targets.hpp"

#include <map>
#include <string>

#include "base/error.hpp"

namespace gpuforensics::fuzz {

void run_target(std::string_view name, std::string_view bytes) {
  static const std::map<std::string_view, void (*)(std::string_view)> targets{
      {"unwrap", unwrap},     {"stamps", stamps},       {"hostlists", hostlists}, {"pickles", pickles},
      {"rules", rules},       {"documents", documents}, {"tools", tools},         {"incidents", incidents},
      {"archives", archives}, {"metrics", metrics},     {"redactor", redactor}};
  const auto target = targets.find(name);
  if (target == targets.end()) throw std::invalid_argument("there is no target '" + std::string(name) + "'");
  try {
    target->second(bytes);
  } catch (const base::Error& refusal) {
    require(!refusal.cause().empty() && !refusal.remedy().empty(), "a refusal says why, and what to do");
  }
}

}  // namespace gpuforensics::fuzz
