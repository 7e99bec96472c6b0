#include <fmt/core.h>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "cli/framework/help.hpp"

namespace gpuforensics::cli {
namespace {

/// One spelling of a flag, such as "-o".
struct Completion {
  std::string flag;
  Option option;
};

std::vector<Completion> completions_of(const CommandAt& at) {
  std::vector<Completion> found;
  for (const auto& [title, options] : option_sections(at)) {
    for (const Option& option : options) {
      if (!is_flag(option)) continue;
      for (const std::string_view name : base::split(option.names, ','))
        found.push_back({std::string(name), option});
    }
  }
  return found;
}

bool completes_paths(const Option& option) {
  return base::has(base::words("FILE DIR PATH INPUT BUNDLE KEY"), option.value_name);
}

std::string zsh_function(std::string_view path) { return '_' + base::replace_all(path, " ", "_"); }

std::string zsh_argument(const Completion& completion) {
  const Option& option = completion.option;
  std::string help;
  for (const char c : option.help)
    help += (c == '[' || c == ']' || c == '\\' ? "\\" : "") + std::string(1, c);
  const std::string action = !option.choices.empty()   ? '(' + base::join(option.choices, " ") + ')'
                             : completes_paths(option) ? "_files"
                                                       : " ";
  return base::shell_quote(
      fmt::format("{}{}[{}]{}", std::holds_alternative<std::vector<std::string>*>(option.target) ? "*" : "",
                  completion.flag, help, takes_value(option) ? ":value:" + action : ""));
}

std::string fish_quote(std::string_view text) {
  return '\'' + base::replace_all(base::replace_all(text, "\\", "\\\\"), "'", "\\'") + '\'';
}

}  // namespace

std::string bash_completion(const Command& program) {
  std::vector<std::string> paths;
  std::string words;
  std::string values;
  for (const CommandAt& at : walk_commands(program)) {
    paths.push_back('"' + at.path + '"');
    std::vector<std::string> flags;
    std::vector<std::string> commands;
    for (const Command& command : at.command->subcommands) commands.push_back(command.name);
    for (const Completion& completion : completions_of(at)) {
      flags.push_back(completion.flag);
      if (!completion.option.choices.empty())
        values += fmt::format("    \"{} {}\") words=\"{}\" ;;\n", at.path, completion.flag,
                              base::join(completion.option.choices, " "));
    }
    words += fmt::format("    \"{}\") words=\"{}\" flags=\"{}\" ;;\n", at.path, base::join(commands, " "),
                         base::join(flags, " "));
  }
  return fmt::format(R"sh(_gpuforensics() {{
  local typed=${{COMP_WORDS[COMP_CWORD]}} path=gpuforensics word words flags
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$path $word" in {}) path+=" $word" ;; esac
  done
  case $path in
{}  esac
  case "$path ${{COMP_WORDS[COMP_CWORD-1]}}" in
{}  esac
  [[ $typed == -* ]] && words=$flags
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}}
complete -o default -F _gpuforensics gpuforensics
)sh",
                     base::join(paths, " | "), words, values);
}

std::string zsh_completion(const Command& program) {
  std::string out = "#compdef gpuforensics\n";
  for (const CommandAt& at : walk_commands(program)) {
    out += fmt::format("\n{}_arguments() {{\n  local state line\n  _arguments", zsh_function(at.path));
    for (const Completion& completion : completions_of(at)) out += " \\\n    " + zsh_argument(completion);
    if (at.command->subcommands.empty()) {
      out += " \\\n    '*:input:_files'\n}\n";
      continue;
    }
    out += " \\\n    '1: :->command' '*:: :->rest' && return\n  local -a commands=(\n";
    for (const Command& command : at.command->subcommands)
      out += "    " + base::shell_quote(command.name + ':' + at.below(command).help().summary) + '\n';
    out += fmt::format(
        "  )\n  case $state in\n    command) _describe command commands ;;\n    rest) _call_function - "
        "{}_${{line[1]}}_arguments ;;\n  esac\n}}\n",
        zsh_function(at.path));
  }
  return out + "\n_gpuforensics_arguments \"$@\"\n";
}

std::string fish_completion(const Command& program) {
  std::vector<std::string> paths;
  std::string rules;
  for (const CommandAt& at : walk_commands(program)) {
    paths.push_back(fish_quote(at.path));
    const std::string lead =
        fmt::format("complete -c gpuforensics -n '__gpuforensics_is_at \"{}\"'", at.path);
    for (const Command& command : at.command->subcommands)
      rules += fmt::format("{} -f -a {} -d {}\n", lead, command.name,
                           fish_quote(at.below(command).help().summary));
    for (const auto& [flag, option] : completions_of(at)) {
      rules += lead + (flag.starts_with("--") ? " -l " + flag.substr(2) : " -s " + flag.substr(1));
      if (takes_value(option)) rules += completes_paths(option) ? " -r" : " -x";
      if (!option.choices.empty()) rules += " -a " + fish_quote(base::join(option.choices, " "));
      rules += " -d " + fish_quote(option.help) + '\n';
    }
  }
  return fmt::format(R"(function __gpuforensics_is_at
    set -l path gpuforensics
    for word in (commandline -opc)[2..-1]
        contains -- "$path $word" {}; and set path "$path $word"
    end
    test "$path" = "$argv[1]"
end

{})",
                     base::join(paths, " "), rules);
}

}  // namespace gpuforensics::cli
