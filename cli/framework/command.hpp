#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

// Commands are plain descriptions. Parsing, --help, man pages and completions all read the same ones.
// What a command does is told by its page in man/man1.
namespace gpuforensics::cli {

enum class Exit { ok = 0, check_failed = 1, cannot = 2 };

struct Option {
  /// Converts a value, and throws base::Error if it is wrong. The error is reported with the flag's name.
  using Setter = std::function<void(const std::string&)>;

  /// "-o,--output" for a flag, or "INPUT" for a positional argument.
  std::string names;
  /// What the value is called in help, such as "FILE". Empty for a switch or a positional argument.
  std::string value_name;
  std::string help;
  /// A vector takes a flag that repeats, or all remaining positional arguments.
  std::variant<bool*, std::string*, std::vector<std::string>*, Setter> target;
  bool required = false;
  std::vector<std::string> choices;
  /// The heading that help lists it under, if not "Options".
  std::string section;
};

struct Command {
  std::string name;
  std::string group;  // Capture, Diagnose, Share, Act or Extend
  std::vector<Option> options;
  std::vector<Command> subcommands;
  /// Keeps alive whatever the options' targets point into.
  std::function<Exit()> run;
};

/// Every command, in the order of --help.
std::vector<Command> all_commands();

/// Parses the arguments and runs the command that they name. Throws base::Error for bad usage.
Exit dispatch(const std::vector<Command>& commands, int argc, const char* const* argv);

}  // namespace gpuforensics::cli
