#include "attribute/advice/check_command.hpp"

#include <utility>

#include "attribute/advice/name_input.hpp"
#include "attribute/advice/steps.hpp"
#include "base/text.hpp"

namespace gpuforensics::attribute {

std::string fill_check_command(std::string_view command, const Analysis& analysis,
                               std::vector<std::string> hosts) {
  const Verdict& verdict = analysis.verdict;
  std::erase_if(hosts, [](const std::string& host) { return !incident::is_named_host(host); });
  const std::string collect = command_for(
      snippet_commands("collect_from_nodes", hosts, *analysis.ruleset, verdict), {.words = verdict.input});
  // Plain replacement, and not `fill_template`: that would take a command's own brackets and braces for its
  // syntax.
  std::string filled(command);
  for (const auto& [field, value] : {std::pair("{input}", verdict.input), std::pair("{collect}", collect)}) {
    if (value.empty() && base::contains(command, field)) return {};
    filled = base::replace_all(filled, field, value);
  }
  return filled;
}

}  // namespace gpuforensics::attribute
