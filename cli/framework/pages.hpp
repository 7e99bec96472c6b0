#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// The pages of man/, which the build embeds. They hold all prose about a command but its flags' own lines.
namespace gpuforensics::cli {

struct ManualPage {
  std::string_view name;  // "gpuforensics-rules-show"
  int section = 0;        // 1 for a command, 5 for a format
  std::string_view markdown;
  std::string_view roff;  // without a title, a synopsis or options
};

std::span<const ManualPage> manual_pages();

/// What --help shows of a command's page, as plain text.
struct CommandHelp {
  /// The line under NAME, with a capital and no full stop.
  std::string summary;
  /// The paragraphs of DESCRIPTION, each on one line.
  std::vector<std::string> description;
  /// The first few one-line commands of EXAMPLES.
  std::vector<std::string> examples;
};

/// The name of the page of a command such as "gpuforensics rules show".
std::string page_name(std::string_view command_path);

/// Throws if man/man1 has no page for the command.
CommandHelp command_help(std::string_view command_path);

}  // namespace gpuforensics::cli
