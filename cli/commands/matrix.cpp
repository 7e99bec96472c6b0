#include "assess/matrix.hpp"

#include <memory>
#include <optional>

#include "base/json.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/analysis.hpp"
#include "cli/shared/assessment.hpp"
#include "render/terminal/assessment_text.hpp"

namespace gpuforensics::cli {
namespace {

struct MatrixFlags {
  InputFlags input;
  std::string good;
  std::optional<base::Duration> time_bound;
  std::vector<std::string> checks;
  bool recipe = false;
  bool strict = false;
  bool json = false;
};

Exit run_matrix(const MatrixFlags& flags) {
  const auto catalogue = assess::load_catalogue(flags.checks);
  attribute::Analysis analysis = analyse(flags.input);
  if (!flags.json) name_input_in_commands(flags.input, analysis.verdict);
  std::optional<attribute::Analysis> good;
  if (!flags.good.empty()) good = analyse(flags_for_baseline(flags.input, flags.good));
  const assess::Matrix matrix =
      assess::evidence_matrix(analysis, *catalogue, {good ? &*good : nullptr, flags.time_bound});
  if (flags.json) {
    print_json(flags.recipe ? assess::to_json(matrix.recipe) : assess::to_json(matrix));
  } else {
    print(flags.recipe ? assess::recipe_yaml(matrix.recipe) : render::matrix_text(matrix, stdout_terminal()));
  }
  return flags.strict && !matrix.all_pass() ? Exit::check_failed : Exit::ok;
}

}  // namespace

Command matrix_command() {
  const auto flags = std::make_shared<MatrixFlags>();
  const Option::Setter set_bound = [flags](const std::string& text) {
    duration_value(flags->time_bound.emplace())(text);
  };
  Command command{.name = "matrix",
                  .group = "Diagnose",
                  .options = {{"--good", "INPUT", "A run of the same job that worked, to show what changed",
                               &flags->good},
                              {"--recipe", "", "Print the recipe as YAML instead", &flags->recipe},
                              {"--strict", "", "Exit with 1 unless every question passes", &flags->strict},
                              {"--time-bound", "DURATION",
                               "How closely the first failure's time must be known (default 5s)", set_bound},
                              checks_option(flags->checks),
                              json_option(flags->json)},
                  .run = [flags] { return run_matrix(*flags); }};
  flags->input.add_all(command.options);
  return command;
}

}  // namespace gpuforensics::cli
