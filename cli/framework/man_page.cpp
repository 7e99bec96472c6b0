#include <fmt/core.h>

#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/framework/help.hpp"

namespace gpuforensics::cli {
namespace {

std::string roff_text(std::string_view text) {
  std::string out = text.starts_with('.') ? "\\&" : "";
  for (const char c : text)
    out += c == '\\'   ? "\\e"
           : c == '-'  ? "\\-"
           : c == '\'' ? "\\(aq"
           : c == '"'  ? "\\(dq"
           : c == '|'  ? "|\\:"  // a long list of choices may break here
                       : std::string(1, c);
  return out;
}

std::string man_commands(const CommandAt& at) {
  if (at.command->subcommands.empty()) return {};
  std::string out = ".SH COMMANDS\n";
  std::string group;
  for (const Command& command : at.command->subcommands) {
    if (command.group != group) out += ".SS " + roff_text(command.group) + '\n';
    group = command.group;
    out += fmt::format(".TP\n.BR {} (1)\n{}.\n", roff_text(page_name(at.below(command).path)),
                       roff_text(at.below(command).help().summary));
  }
  return out;
}

std::string man_options(const CommandAt& at) {
  std::string out = ".SH OPTIONS\n";
  for (const auto& [title, options] : option_sections(at)) {
    out += ".SS " + roff_text(title == "Options" ? "General" : title) + '\n';
    for (const Option& option : options)
      out += fmt::format(".TP\n\\fB{}\\fR\n{}.\n", roff_text(option_label(option)), roff_text(option.help));
  }
  return out;
}

std::string man_synopsis(const CommandAt& at) {
  return fmt::format(".SH SYNOPSIS\n.B {}\n{}\n", roff_text(at.path), roff_text(synopsis_of(*at.command)));
}

/// Where the section after the one at `position` starts.
std::size_t next_man_section(std::string_view roff, std::size_t position) {
  return roff.find("\n.SH", position) + 1;
}

}  // namespace

std::string man_page(const ManualPage& page, const Command& program) {
  std::string body(page.roff);
  for (const CommandAt& at : walk_commands(program)) {
    if (page.section != 1 || page.name != page_name(at.path)) continue;
    // A command's page opens with NAME, DESCRIPTION and EXAMPLES.
    const std::size_t description = next_man_section(body, 0);
    const std::size_t examples = next_man_section(body, description);
    body.insert(next_man_section(body, examples), man_commands(at) + man_options(at));
    body.insert(description, man_synopsis(at));
  }
  // The first line asks man for tbl. Without .tr, groff prints marks that a shell does not take when pasted.
  return fmt::format(R"roff('\" t
.TH {} {} "" "gpuforensics {}" "gpuforensics manual"
.nh
.nr HY 0
.ad l
.tr -\-'\(aq^\(ha~\(ti
{})roff",
                     page.name, page.section, base::version(), body);
}

}  // namespace gpuforensics::cli
