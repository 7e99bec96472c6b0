#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/framework/command.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/help.hpp"

namespace gpuforensics::cli {
namespace {

CLI::Option* add_target(CLI::App& app, const Option& option) {
  if (const auto* flag = std::get_if<bool*>(&option.target))
    return app.add_flag(option.names, **flag, option.help);
  if (const auto* text = std::get_if<std::string*>(&option.target)) {
    return app.add_option(option.names, **text, option.help);
  }
  if (const auto* list = std::get_if<std::vector<std::string>*>(&option.target)) {
    return app.add_option(option.names, **list, option.help)
        ->allow_extra_args(!option.names.starts_with('-'));
  }
  const auto set = [&option](const std::string& value) {
    try {
      std::get<Option::Setter>(option.target)(value);
    } catch (const base::Error& error) {
      throw base::Error(std::string(base::split(option.names, ',').back()), error.what(), error.remedy());
    }
  };
  return app.add_option_function<std::string>(option.names, set, option.help);
}

void add_command(CLI::App& app, const Command& command) {
  for (const Option& option : command.options) {
    CLI::Option* added = add_target(app, option)->type_name(option.value_name)->required(option.required);
    if (!option.choices.empty()) added->check(CLI::IsMember(option.choices));
  }
}

std::string help_hint(const CommandAt& at, const std::optional<std::string>& meant = {}) {
  return (meant ? fmt::format("Did you mean '{}'? ", *meant) : "") + fmt::format("See '{} --help'.", at.path);
}

/// Follows the leading words down to a command, and removes them. "help WORD..." is "WORD... --help".
CommandAt choose_command(const Command& program, std::vector<std::string>& words) {
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  CommandAt at{program.name, &program};
  while (!at.command->subcommands.empty() && !words.empty() && !words.front().starts_with('-')) {
    std::vector<std::string> names;
    for (const Command& command : at.command->subcommands) names.push_back(command.name);
    const auto name = std::find(names.begin(), names.end(), words.front());
    if (name == names.end()) {
      std::error_code ignored;
      const bool is_input = at.command == &program && std::filesystem::exists(words.front(), ignored);
      throw base::Error("", fmt::format("'{}' is not a command", words.front()),
                        help_hint(at, is_input ? "gpuforensics attribute " + words.front()
                                               : base::closest(words.front(), names)));
    }
    at = at.below(at.command->subcommands[static_cast<std::size_t>(name - names.begin())]);
    words.erase(words.begin());
  }
  return at;
}

/// A mistyped flag is reported before anything else, since it is the likely cause of the rest.
base::Error usage_error(const CommandAt& at, const CLI::App& app, const CLI::ParseError& failure) {
  for (const std::string& word : app.remaining()) {
    if (!word.starts_with('-') || word == "--" || word == "-") continue;
    std::vector<std::string> flags;
    for (const auto& [title, options] : option_sections(at)) {
      for (const Option& option : options) {
        if (is_flag(option)) flags.emplace_back(base::split(option.names, ',').back());
      }
    }
    const std::string flag = word.substr(0, word.find('='));
    return {"", fmt::format("'{}' has no option {}", at.path, flag),
            help_hint(at, base::closest(flag, flags))};
  }
  const std::vector<std::string> examples = at.help().examples;
  const bool lacks_one = dynamic_cast<const CLI::RequiredError*>(&failure) != nullptr && !examples.empty();
  return {"", failure.what(),
          (lacks_one ? fmt::format("For example: {}\n", examples.front()) : "") + help_hint(at)};
}

}  // namespace

Exit dispatch(const std::vector<Command>& commands, int argc, const char* const* argv) {
  const Command program = program_command(commands);
  std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
  const CommandAt at = choose_command(program, words);
  CLI::App app;
  if (at.command == &program) app.set_version_flag("--version", version_text);
  add_command(app, *at.command);
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::CallForVersion& version) {
    print(version.what());
    return Exit::ok;
  } catch (const CLI::CallForHelp&) {
    print(help_text(at, stdout_terminal()));
    return Exit::ok;
  } catch (const CLI::ParseError& failure) {
    throw usage_error(at, app, failure);
  }
  if (at.command->subcommands.empty()) return at.command->run();
  print(help_text(at, stdout_terminal()));
  return Exit::cannot;
}

}  // namespace gpuforensics::cli
