#include "fleet/isolate/launch.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <cstdlib>

#include "assess/recipe_file.hpp"
#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/system/file.hpp"
#include "base/system/resources.hpp"
#include "base/text.hpp"

namespace gpuforensics::fleet {
namespace {

using Words = std::vector<std::string>;

/// Splits at unquoted white space, and leaves each word as it was written.
Words shell_words(const std::string& command) {
  static const RE2 word(R"(\s*((?:'[^']*'|"(?:\\.|[^"\\])*"|\$\([^)]*\)|\\.|\S)+))");
  const std::string one_line = base::replace_all(command, "\\\n", " ");
  Words words;
  re2::StringPiece rest(one_line);
  for (std::string text; RE2::Consume(&rest, word, &text);) words.push_back(text);
  return words;
}

/// The launcher's own flags end at the program, which is the first bare word that is no flag's value.
std::size_t end_of_flags(const Words& words, std::size_t launcher) {
  static const RE2 takes_no_value(
      "-[lKuvQW]|--(label|exclusive|overlap|unbuffered|kill-on-bad-exit|wait|requeue|no-requeue|standalone|"
      "allow-run-as-root|oversubscribe|tag-output|no[-_]python)|.*=.*|-[A-Za-z][0-9]+");
  std::size_t at = launcher + 1;
  while (at < words.size() && words[at].starts_with('-')) {
    const bool has_value = at + 1 < words.size() && !words[at + 1].starts_with('-');
    if (words[at].ends_with("-mca")) ++at;  // a name and a value
    at += has_value && !RE2::FullMatch(words[at], takes_no_value) ? 2 : 1;
  }
  return std::min(at, words.size());
}

/// Puts `added` in the place of those flags of the launcher that match `removed`.
void replace_flags(Words& words, std::size_t launcher, const char* removed, const std::string& added) {
  const RE2 alone(removed);
  const RE2 with_value(fmt::format("(?:{})(?:=.*|[0-9$].*)|--standalone", removed));
  const std::size_t end = end_of_flags(words, launcher);
  Words kept;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const bool own = at > launcher && at < end;
    if (own && RE2::FullMatch(words[at], alone)) {
      ++at;
    } else if (!own || !RE2::FullMatch(words[at], with_value)) {
      kept.push_back(words[at]);
    }
    if (at == launcher) kept.push_back(added);
  }
  words = std::move(kept);
}

std::optional<std::size_t> find_program(const Words& words, const Words& names) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (base::has(names, base::base_name(words[at]))) return at;
  }
  return std::nullopt;
}

std::string mpirun_flags(std::int64_t per_node) {
  return fmt::format(R"x(-np $(({{count}} * {0})) --host "$(echo {{nodes}} | sed 's/,/:{0},/g'):{0}")x",
                     per_node);
}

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
  const std::string more = preset.arguments.empty() ? "" : " " + preset.arguments;
  test.is_one_benchmark = true;
  if (preset.launcher == "srun") {
    test.command = fmt::format(
        "srun --nodes={{count}} --nodelist={{nodes}} --ntasks-per-node={0} --gpus-per-node={0} "
        "--kill-on-bad-exit=1 --job-name=isolate{1} {2}",
        preset.gpus_per_node, more, preset.program);
  } else if (preset.launcher == "mpirun") {
    test.command =
        fmt::format("mpirun {}{} {}", mpirun_flags(static_cast<std::int64_t>(preset.gpus_per_node)), more,
                    preset.program);
  } else if (preset.image.empty()) {
    throw base::Error("--preset", "a Kubernetes Job needs an image",
                      "Name one that has nccl-tests, Open MPI and sshd with --image.");
  } else {
    test.command = fmt::format("set -- {{nodes}} {{count}} {} {} {}{}\n{}", preset.gpus_per_node,
                               base::shell_quote(preset.image), base::shell_quote(preset.program), more,
                               base::resource_text("matrices/presets/kubernetes-job.sh"));
    test.name = fmt::format("a Kubernetes Job of {} that runs {}", preset.image, preset.program);
    test.settings = fmt::format("{} GPUs a node{}", preset.gpus_per_node, more);
  }
}

std::string aim_launch(const std::string& command, std::optional<std::int64_t> ranks_per_node,
                       const std::string& place) {
  if (base::contains(command, "{nodes}")) return command;
  Words words = shell_words(command);
  const auto torchrun = find_program(words, {"torchrun", "torch.distributed.run"});
  if (torchrun) {
    replace_flags(
        words, *torchrun, "--nnodes|--node[-_]rank|--master[-_](?:addr|port)|--rdzv[-_](?:endpoint|backend)",
        R"x(--nnodes={count} --rdzv_backend=c10d --rdzv_endpoint="$(echo {nodes} | cut -d, -f1)")x");
  }
  const std::int64_t per_node = torchrun ? 1 : ranks_per_node.value_or(0);
  const std::string slurm_flags = "--nodes={count} --nodelist={nodes}" +
                                  (per_node > 0 ? fmt::format(" --ntasks-per-node={}", per_node) : "");
  if (const auto sbatch = find_program(words, {"sbatch"})) {
    // The script's own header says how many tasks a node runs.
    replace_flags(words, *sbatch, "-[Nwx]|--(?:nodes|nodelist|exclude)",
                  "--wait --no-requeue --nodes={count} --nodelist={nodes}");
  } else if (const auto srun = find_program(words, {"srun"})) {
    replace_flags(words, *srun,
                  per_node > 0 ? "-[Nnwx]|--(?:nodes|nodelist|exclude|ntasks|ntasks-per-node)"
                               : "-[Nnwx]|--(?:nodes|nodelist|exclude|ntasks)",
                  slurm_flags);
  } else if (const auto mpirun = find_program(words, {"mpirun", "mpiexec"}); mpirun && per_node > 0) {
    replace_flags(words, *mpirun, "--?(?:np|n|c|H|host|hosts|hostfile|machinefile)", mpirun_flags(per_node));
  } else if (torchrun) {
    words.insert(words.begin(), "srun " + slurm_flags + " env");
  } else {
    throw base::Error(place, "its launch command cannot be aimed at other nodes",
                      "Write {nodes} and {count} into it where they belong, or give --run.");
  }
  return base::join(words, " ");
}

}  // namespace gpuforensics::fleet
