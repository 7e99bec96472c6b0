#include "assess/triage.hpp"

#include <memory>

#include "base/json.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/assessment.hpp"
#include "render/terminal/assessment_text.hpp"

namespace gpuforensics::cli {
namespace {

struct TriageFlags {
  InputFlags input;
  std::vector<std::string> checks;
  bool json = false;
};

Exit run_triage(const TriageFlags& flags) {
  const auto catalogue = assess::load_catalogue(flags.checks);
  const assess::Triage triage = assess::triage(analyse_input_or_probe(flags.input), *catalogue);
  flags.json ? print_json(assess::to_json(triage)) : print(render::triage_text(triage, stdout_terminal()));
  return Exit::ok;
}

}  // namespace

Command triage_command() {
  const auto flags = std::make_shared<TriageFlags>();
  Command command{.name = "triage",
                  .group = "Diagnose",
                  .options = {checks_option(flags->checks), json_option(flags->json)},
                  .run = [flags] { return run_triage(*flags); }};
  flags->input.add_all(command.options, false);
  return command;
}

}  // namespace gpuforensics::cli
