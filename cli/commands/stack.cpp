#include <memory>
#include <optional>

#include "assess/catalogue_entries.hpp"
#include "assess/compatibility/stack_plan.hpp"
#include "base/json.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/assessment.hpp"
#include "cli/shared/lock_file.hpp"
#include "render/terminal/stack_text.hpp"

namespace gpuforensics::cli {
namespace {

struct StackFlags {
  InputFlags input;
  assess::StackChoice choice;
  std::vector<std::string> checks;
  bool local = false;
  bool check = false;
  bool list = false;
  bool json = false;

  bool has_evidence() const { return local || !input.paths.empty() || !input.typed.nodes.empty(); }
};

void require_one_stack_task(const StackFlags& flags) {
  const assess::StackChoice& choice = flags.choice;
  const bool has_choice = choice.without_nvswitch ||
                          !(choice.gpu + choice.os + choice.intent + choice.platform + choice.fabric).empty();
  if (flags.local && !(flags.input.paths.empty() && flags.input.typed.nodes.empty()))
    throw base::Error("--local", "it probes this node, and takes no INPUT or --nodes",
                      "Give one or the other.");
  if (flags.list && (flags.check || has_choice || flags.has_evidence()))
    throw base::Error("--list", "it shows every choice, and takes no INPUT, choice or --check",
                      "Give it alone.");
  if (flags.check && (has_choice || !flags.has_evidence())) {
    throw base::Error("--check", "it judges what the evidence shows, and takes no choice such as --gpu",
                      "Give only INPUT or --local with it.");
  }
}

Exit check_stack(const StackFlags& flags, const assess::StackData& data) {
  const auto lock = flags.input.paths.size() == 1 ? lock_at(flags.input.paths.front()) : std::nullopt;
  const assess::StackCheck check = assess::check_stacks(
      data, lock ? std::vector{assess::installed_as_pinned(*lock)}
                 : assess::installed_stacks(assess::node_evidence(analyse_input_or_probe(flags.input))));
  flags.json ? print_json(assess::to_json(check)) : print(render::stack_check_text(check, stdout_terminal()));
  return check.status == assess::Health::fail ? Exit::check_failed : Exit::ok;
}

Exit run_stack(const StackFlags& flags) {
  require_one_stack_task(flags);
  const auto catalogue = assess::load_catalogue(flags.checks);
  const assess::StackData& data = catalogue->stack;
  if (flags.check) return check_stack(flags, data);
  if (flags.list) {
    flags.json ? print_json(assess::choices_json(data))
               : print(render::stack_choices_text(data, stdout_terminal()));
    return Exit::ok;
  }
  const assess::StackChoice choice =
      flags.has_evidence()
          ? assess::choose_from_evidence(data, assess::node_evidence(analyse_input_or_probe(flags.input)),
                                         flags.choice)
          : flags.choice;
  const assess::StackPlan plan = assess::plan_stack(data, assess::settle_choice(data, choice));
  flags.json ? print_json(assess::to_json(plan)) : print(assess::plan_text(plan));
  return Exit::ok;
}

}  // namespace

Command stack_command() {
  const auto flags = std::make_shared<StackFlags>();
  assess::StackChoice& choice = flags->choice;
  Command command{
      .name = "stack",
      .group = "Diagnose",
      .options = {{"--gpu", "NAME", "The GPU, such as h100", &choice.gpu},
                  {"--no-nvswitch", "", "The GPUs are cards, or on a board without NVSwitches",
                   &choice.without_nvswitch},
                  {"--os", "NAME", "The operating system, such as ubuntu-24.04 or rhel-9", &choice.os},
                  {"--intent", "NAME", "What the node is for (default: training)", &choice.intent, false,
                   assess::stack_intents},
                  {"--platform", "NAME", "What schedules its jobs (default: slurm)", &choice.platform, false,
                   assess::stack_platforms},
                  {"--fabric", "NAME",
                   "What joins the nodes (default: infiniband for training, none for inference)",
                   &choice.fabric, false, assess::stack_fabrics},
                  {"--local", "", "Probe this node in place of INPUT; --nodes alone probes those",
                   &flags->local},
                  {"--check", "", "Judge the versions in INPUT, which may be a lock file, or on this node",
                   &flags->check},
                  {"--list", "", "Show the choices that the data covers", &flags->list},
                  checks_option(flags->checks),
                  json_option(flags->json)},
      .run = [flags] { return run_stack(*flags); }};
  flags->input.add_all(command.options, false);
  return command;
}

}  // namespace gpuforensics::cli
