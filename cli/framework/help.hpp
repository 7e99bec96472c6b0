#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/framework/command.hpp"
#include "cli/framework/pages.hpp"
#include "render/terminal/terminal.hpp"

// Help, man pages and completions, all from the commands' definitions and their pages.
namespace gpuforensics::cli {

/// The program itself, as the parent of `commands`.
Command program_command(std::vector<Command> commands);

/// The command that writes the man pages and completions.
Command manuals_command();

/// A command, and the words that lead to it: "gpuforensics rules show".
struct CommandAt {
  std::string path;
  const Command* command = nullptr;

  CommandAt below(const Command& subcommand) const { return {path + ' ' + subcommand.name, &subcommand}; }
  CommandHelp help() const { return command_help(path); }
};
/// `program` and every command below it, parents first.
std::vector<CommandAt> walk_commands(const Command& program);

inline bool is_flag(const Option& option) { return option.names.starts_with('-'); }
inline bool takes_value(const Option& option) { return !std::holds_alternative<bool*>(option.target); }
/// Its flags by section, in order, with --help and, for the program, --version.
std::vector<std::pair<std::string, std::vector<Option>>> option_sections(const CommandAt& at);
/// "-o, --output FILE", "--format html|md" or "INPUT...".
std::string option_label(const Option& option);
/// What follows the command's name in its synopsis.
std::string synopsis_of(const Command& command);

std::string version_text();
std::string help_text(const CommandAt& at, const render::Terminal& terminal);
/// The whole page in roff. That of one of `program`'s commands gets its synopsis and options.
std::string man_page(const ManualPage& page, const Command& program);
std::string bash_completion(const Command& program);
std::string zsh_completion(const Command& program);
std::string fish_completion(const Command& program);

}  // namespace gpuforensics::cli
