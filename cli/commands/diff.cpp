#include <memory>
#include <optional>

#include "assess/drift.hpp"
#include "base/json.hpp"
#include "base/system/file.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/analysis.hpp"
#include "cli/shared/assessment.hpp"
#include "cli/shared/lock_file.hpp"
#include "cli/shared/outputs.hpp"
#include "render/terminal/assessment_text.hpp"

namespace gpuforensics::cli {
namespace {

struct DiffFlags {
  InputFlags input;
  std::vector<std::string> sides;
  std::string write_lock;
  std::vector<std::string> checks;
  bool force = false;
  bool fail_on_drift = false;
  bool json = false;
};

base::Output diff_lock_output(const DiffFlags& flags) {
  base::Output output{.path = flags.write_lock,
                      .inputs = files_read(flags.input, flags.sides),
                      .force = flags.force,
                      .is_public = true};
  base::append(output.inputs, flags.checks);
  return output;
}

void write_diff_lock(const DiffFlags& flags, const attribute::Analysis& analysis,
                     const assess::CheckCatalogue& catalogue) {
  const assess::Lock lock = assess::pin_stack(analysis, catalogue);
  base::write_output(diff_lock_output(flags), assess::lock_text(lock));
  note("Pinned " + base::counted(lock.pins.size(), "value") + " in " + flags.write_lock +
       ", each as most nodes have it.");
}

assess::Drift find_drift(DiffFlags& flags, const assess::CheckCatalogue& catalogue) {
  const std::optional<assess::Lock> lock = lock_at(flags.sides.front());
  const bool has_baseline = lock || flags.sides.size() == 2;
  flags.input.paths.assign(flags.sides.begin() + (has_baseline ? 1 : 0), flags.sides.end());
  if (!flags.write_lock.empty() && has_baseline)
    throw base::Error("--write-lock", "it pins one input, and takes no baseline", "Give only INPUT.");
  if (lock) return assess::drift_from_lock(*lock, analyse_input_or_probe(flags.input), catalogue);
  if (!has_baseline) {
    const attribute::Analysis analysis = analyse(flags.input);
    assess::Drift drift = assess::drift_between_nodes(analysis, catalogue);
    if (!flags.write_lock.empty()) write_diff_lock(flags, analysis, catalogue);
    return drift;
  }
  assess::Messages good_messages;
  assess::Messages bad_messages;
  const attribute::Analysis good =
      analyse_with_messages(flags_for_baseline(flags.input, flags.sides.front()), good_messages);
  const attribute::Analysis bad = analyse_with_messages(flags.input, bad_messages);
  assess::Drift drift = assess::drift_between_runs(good, bad, catalogue);
  bad_messages.compare(bad, good_messages, good, drift);
  return drift;
}

Exit run_diff(DiffFlags& flags) {
  if (flags.sides.size() > 2) {
    throw base::Error("", "diff takes one input, or a baseline and an input",
                      "Put the files of each side in a folder or a bundle.");
  }
  if (!flags.write_lock.empty()) base::require_writable(diff_lock_output(flags));
  const assess::Drift drift = find_drift(flags, *assess::load_catalogue(flags.checks));
  flags.json ? print_json(assess::to_json(drift)) : print(render::drift_text(drift, stdout_terminal()));
  return flags.fail_on_drift && !drift.passes() ? Exit::check_failed : Exit::ok;
}

}  // namespace

Command diff_command() {
  const auto flags = std::make_shared<DiffFlags>();
  Command command{
      .name = "diff",
      .group = "Diagnose",
      .options = {{"INPUT", "", "A folder, file, archive or bundle, after its BASELINE if it has one",
                   &flags->sides, true},
                  {"--fail-on-drift", "", "Exit with 1 on drift, or if the evidence cannot rule it out",
                   &flags->fail_on_drift},
                  {"--write-lock", "FILE", "Pin the input's stack in a lock file that you can edit",
                   &flags->write_lock},
                  {"--force", "", "Replace that file if it exists", &flags->force},
                  checks_option(flags->checks),
                  json_option(flags->json)},
      .run = [flags] { return run_diff(*flags); }};
  flags->input.add_incident(command.options);
  flags->input.add_limits(command.options);
  return command;
}

}  // namespace gpuforensics::cli
