#include "cli/framework/help.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "attribute/analysis.hpp"
#include "attribute/rules/ruleset.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace gpuforensics::cli {
namespace {

constexpr std::size_t help_width = 100;
constexpr std::size_t help_option_column = 28;
constexpr std::size_t help_command_column = 14;

std::string help_heading(std::string_view title, const render::Terminal& terminal) {
  return '\n' + terminal.paint(render::Tone::strong, title) + ":\n";
}

/// A label too long for its column gets a line of its own.
std::string help_entry(const std::string& label, std::string_view text, std::size_t column,
                       const render::Terminal& terminal) {
  if (label.size() + 4 <= column) return terminal.wrap(fmt::format("  {:<{}}", label, column - 2), text);
  return "  " + terminal.paint(render::Tone::strong, label) + '\n' +
         terminal.wrap(std::string(column, ' '), text);
}

std::string help_commands(const CommandAt& parent, const render::Terminal& terminal) {
  std::string out;
  const std::string* group = nullptr;
  for (const Command& command : parent.command->subcommands) {
    if (group == nullptr || *group != command.group)
      out += help_heading(command.group.empty() ? "Commands" : command.group, terminal);
    group = &command.group;
    out += help_entry(command.name, parent.below(command).help().summary, help_command_column, terminal);
  }
  return out;
}

void walk_commands_below(const CommandAt& at, std::vector<CommandAt>& found) {
  found.push_back(at);
  for (const Command& command : at.command->subcommands) walk_commands_below(at.below(command), found);
}

}  // namespace

Command program_command(std::vector<Command> commands) {
  return {.name = "gpuforensics", .subcommands = std::move(commands)};
}

std::vector<CommandAt> walk_commands(const Command& program) {
  std::vector<CommandAt> found;
  walk_commands_below({program.name, &program}, found);
  return found;
}

std::vector<std::pair<std::string, std::vector<Option>>> option_sections(const CommandAt& at) {
  std::vector<Option> options = at.command->options;
  options.push_back({"-h,--help", "", "Show help"});
  if (at.path == at.command->name)
    options.push_back({"--version", "", "Show the version of the program and of its rules"});
  std::vector<std::pair<std::string, std::vector<Option>>> sections{{"Arguments", {}}, {"Options", {}}};
  for (const Option& option : options) {
    const std::string title = !is_flag(option)         ? "Arguments"
                              : option.section.empty() ? "Options"
                                                       : option.section;
    const auto section =
        std::find_if(sections.begin(), sections.end(), [&](const auto& each) { return each.first == title; });
    (section != sections.end() ? *section : sections.emplace_back(title, std::vector<Option>{}))
        .second.push_back(option);
  }
  std::erase_if(sections, [](const auto& section) { return section.second.empty(); });
  return sections;
}

std::string option_label(const Option& option) {
  if (!is_flag(option))
    return option.names + (std::holds_alternative<std::vector<std::string>*>(option.target) ? "..." : "");
  const std::string value = option.choices.empty() ? option.value_name : base::join(option.choices, "|");
  return base::replace_all(option.names, ",", ", ") + (value.empty() ? "" : ' ' + value);
}

std::string synopsis_of(const Command& command) {
  std::string out = command.subcommands.empty() ? "" : "COMMAND ";
  for (const Option& option : command.options) {
    if (!is_flag(option)) {
      out += option.required ? option_label(option) + ' ' : '[' + option_label(option) + "] ";
    } else if (option.required) {
      out += fmt::format("{} {} ", base::split(option.names, ',').front(), option.value_name);
    }
  }
  return out + "[OPTIONS]";
}

std::string version_text() {
  const auto ruleset = attribute::load_ruleset();
  return fmt::format("gpuforensics {}\nruleset {} (sha256 {})\n", base::version(), ruleset->version,
                     ruleset->sha256);
}

std::string help_text(const CommandAt& at, const render::Terminal& terminal) {
  const render::Terminal page{terminal.colour, std::min(terminal.width, help_width)};
  const Command& command = *at.command;
  const CommandHelp help = at.help();
  std::string out =
      page.wrap("", help.summary + '.') + '\n' + page.wrap("Usage: ", at.path + ' ' + synopsis_of(command));
  for (const std::string& paragraph : help.description) out += '\n' + page.wrap("", paragraph);
  out += help_commands(at, page);
  if (!help.examples.empty()) out += help_heading("Examples", page);
  for (const std::string& example : help.examples)
    out += "  " + page.paint(render::Tone::command, example) + '\n';
  for (const auto& [title, options] : option_sections(at)) {
    out += help_heading(title, page);
    for (const Option& option : options)
      out += help_entry(option_label(option), option.help,
                        command.subcommands.empty() ? help_option_column : help_command_column, page);
  }
  out += '\n';
  if (!command.subcommands.empty())
    out += fmt::format("See '{} COMMAND --help' for a command's options.\n", at.path);
  return out + fmt::format("See 'man {}' for more.\n", page_name(at.path));
}

}  // namespace gpuforensics::cli
