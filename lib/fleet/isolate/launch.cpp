#include "fleet/isolate/launch.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <cstdlib>

#include "assess/recipe_file.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/system/file.hpp"
#include "base/text.hpp"

namespace gpuforensics::fleet {
namespace {

/// An empty secret would fail every run, and look like a fault of every node.
void require_placeholders(const std::string& command, const std::string& path) {
  static const RE2 placeholder(R"(\$\{(\w+)\})");
  re2::StringPiece rest(command);
  for (std::string name; RE2::FindAndConsume(&rest, placeholder, &name);) {
    if (std::getenv(name.c_str()) != nullptr || name.starts_with("SLURM_")) continue;
    throw base::Error(path, fmt::format("its launch needs {}, which is not set", name),
                      "Export it, and try again.");
  }
}

std::string recipe_exports(const assess::Recipe& recipe) {
  static const RE2 variable(R"([A-Za-z_]\w*)");
  static const RE2 secret(R"(\$\{\w+\})");
  // These belong to one rank or one allocation, and the launcher sets them anew.
  static const RE2 of_the_run(
      R"((?:SLURM|OMPI|PMIX?|TORCHELASTIC|MASTER)_.*|(?:.*_)?(?:RANK|WORLD_SIZE)|CUDA_VISIBLE_DEVICES)");
  std::string exports;
  for (const auto& [name, value] : recipe.variables) {
    if (!RE2::FullMatch(name, variable) || RE2::FullMatch(name, of_the_run)) continue;
    exports += fmt::format("export {}={}; ", name,
                           RE2::FullMatch(value, secret) ? '"' + value + '"' : base::shell_quote(value));
  }
  return exports;
}

}  // namespace

HostGroup use_recipe(NodeTest& test, const std::string& path) {
  const assess::Recipe recipe = assess::parse_recipe(base::read_file(path), path);
  if (recipe.launch_command.empty()) {
    throw base::Error(path, "its launch_command is unknown", "Fill it in, or give --run.");
  }
  test.command = recipe_exports(recipe) +
                 aim_launch(recipe.launch_command, base::parse_int(recipe.ranks_per_node), path);
  require_placeholders(test.command, path);
  return as_group(base::expand_hostlist(recipe.nodes));
}

void use_preset(NodeTest& test, const Preset& preset) {
  for (const Launcher* launcher : launchers()) {
    if (launcher->preset_name() != preset.launcher) continue;
    test.is_one_benchmark = true;
    launcher->use_preset(preset, test);
    return;
  }
  throw base::Error("--preset", fmt::format("there is no preset '{}'", preset.launcher),
                    "Use " + base::join(preset_names(), ", ") + ".");
}

std::string aim_launch(const std::string& command, std::optional<std::int64_t> ranks_per_node,
                       const std::string& place) {
  if (base::contains(command, "{nodes}")) return command;
  LaunchCommand launch(command, ranks_per_node.value_or(0));
  for (const Launcher* launcher : launchers()) {
    if (launcher->aim(launch)) return launch.text();
  }
  for (const Launcher* launcher : launchers()) {
    if (launch.runs_on_each_node && launcher->start_on_each_node(launch)) return launch.text();
  }
  throw base::Error(place, "its launch command cannot be aimed at other nodes",
                    "Write {nodes} and {count} into it where they belong, or give --run.");
}

}  // namespace gpuforensics::fleet
