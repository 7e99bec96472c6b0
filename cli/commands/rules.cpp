#include <memory>

#include "attribute/analysis.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/values.hpp"
#include "render/terminal/rules_views.hpp"

namespace gpuforensics::cli {
namespace {

struct RulesFlags {
  std::vector<std::string> folders;
  std::string id;
  std::vector<std::string> prefixes;
  bool json = false;
};

Exit list_rules(const RulesFlags& flags) {
  const auto ruleset = attribute::load_ruleset(flags.folders);
  print(flags.json ? base::dump_json(render::rules_json(*ruleset))
                   : render::rules_text(*ruleset, stdout_terminal()));
  return Exit::ok;
}

Exit show_rule(const RulesFlags& flags) {
  const base::Json definition = render::definition_json(*attribute::load_ruleset(flags.folders), flags.id);
  print(flags.json ? base::dump_json(definition) : render::definition_text(definition));
  return Exit::ok;
}

Exit test_rules(const RulesFlags& flags) {
  const attribute::ExampleResults results =
      attribute::run_examples(attribute::load_ruleset(flags.folders), flags.prefixes);
  if (results.passed == 0 && results.failures.empty()) {
    throw base::Error("",
                      "no pattern or rule has an id that starts with " + base::join(flags.prefixes, " or "),
                      "See 'gpuforensics rules list'. A folder of rules is given with --rules.");
  }
  print(flags.json ? base::dump_json(render::example_results_json(results))
                   : render::example_results_text(results, stdout_terminal()));
  return results.failures.empty() ? Exit::ok : Exit::check_failed;
}

}  // namespace

Command rules_command() {
  auto flags = std::make_shared<RulesFlags>();
  const Option folders{"--rules", "DIR", "Add or override rules from this folder; may be repeated",
                       &flags->folders};
  return {.name = "rules",
          .group = "Extend",
          .subcommands = {
              {.name = "list",
               .options = {folders, json_option(flags->json)},
               .run = [flags] { return list_rules(*flags); }},
              {.name = "show",
               .options = {{"ID", "", "A rule, a kind, or a table's row such as xid:79", &flags->id, true},
                           folders,
                           json_option(flags->json)},
               .run = [flags] { return show_rule(*flags); }},
              {.name = "test",
               .options = {{"ID", "", "Only ids that start with this", &flags->prefixes},
                           folders,
                           json_option(flags->json)},
               .run = [flags] { return test_rules(*flags); }}}};
}

}  // namespace gpuforensics::cli
