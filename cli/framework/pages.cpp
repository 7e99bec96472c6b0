#include "cli/framework/pages.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <cctype>
#include <stdexcept>

#include "base/text.hpp"

namespace gpuforensics::cli {
namespace {

/// More would push the flags off the first screen of --help.
constexpr std::size_t most_help_examples = 5;

/// The text under a heading. Headings are in capitals, which tells them from the comments in an example.
std::string page_section(std::string_view markdown, std::string_view heading) {
  std::string text;
  RE2::PartialMatch(markdown, fmt::format(R"((?ms)^# {}\n\n(.*?)(?:^# [A-Z ]+$|\z))", heading), &text);
  return text;
}

/// Each on one line, with links reduced to their text and code put in quotes.
std::vector<std::string> plain_paragraphs(std::string markdown) {
  static const RE2 link(R"(\[([^\]]+)\]\([^)]+\))");
  static const RE2 soft_break(R"(([^\n])\n)");
  RE2::GlobalReplace(&markdown, link, R"(\1)");
  RE2::GlobalReplace(&markdown, soft_break, R"(\1 )");
  markdown = base::replace_all(base::replace_all(markdown, "`", "'"), "*", "");
  std::vector<std::string> paragraphs;
  for (const std::string_view line : base::lines(markdown)) paragraphs.emplace_back(base::trim(line));
  return paragraphs;
}

std::vector<std::string> first_examples(std::string_view markdown, std::string_view command_path) {
  std::vector<std::string> examples;
  bool in_block = false;
  for (std::string_view line : base::lines(markdown)) {
    if (line.starts_with("```")) in_block = !in_block;
    if (line.starts_with("$ ")) line.remove_prefix(2);
    if (in_block && line.starts_with(command_path) && !line.ends_with('\\') &&
        examples.size() < most_help_examples) {
      examples.emplace_back(base::trim(line.substr(0, line.find("  # "))));
    }
  }
  return examples;
}

}  // namespace

std::string page_name(std::string_view command_path) { return base::replace_all(command_path, " ", "-"); }

CommandHelp command_help(std::string_view command_path) {
  const std::string name = page_name(command_path);
  for (const ManualPage& page : manual_pages()) {
    if (page.section != 1 || page.name != name) continue;
    const std::string name_line = page_section(page.markdown, "NAME");
    std::string summary(base::trim(name_line.substr((name + " - ").size())));
    summary.at(0) = static_cast<char>(std::toupper(summary.at(0)));
    return {summary, plain_paragraphs(page_section(page.markdown, "DESCRIPTION")),
            first_examples(page_section(page.markdown, "EXAMPLES"), command_path)};
  }
  throw std::logic_error(fmt::format("man/man1/{}.md is missing", name));
}

}  // namespace gpuforensics::cli
