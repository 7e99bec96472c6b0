#include <fmt/core.h>

#include <memory>
#include <optional>

#include "attribute/verdict/verdict_json.hpp"
#include "base/collections.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/analysis.hpp"
#include "cli/shared/outputs.hpp"
#include "fleet/history/recurrence.hpp"
#include "render/export/junit.hpp"
#include "render/terminal/verdict_text.hpp"

namespace gpuforensics::cli {
namespace {

struct AttributeFlags {
  InputFlags input;
  std::vector<std::string> fail_on;
  std::string history;
  std::string junit;
  bool allow_partial = false;
  bool force = false;
  bool explain = false;
  bool json = false;
};

std::vector<std::string> domains_to_fail_on(const std::vector<std::string>& lists) {
  const std::vector<std::string> known{"hardware",       "fabric",    "software",  "job",
                                       "infrastructure", "scheduler", "ambiguous", "none"};
  std::vector<std::string> domains;
  for (const std::string& list : lists) {
    for (const std::string_view typed : base::split(list, ',')) {
      const std::string domain = base::lower(base::trim(typed));
      if (domain == "any") {
        domains.insert(domains.end(), known.begin(), known.end() - 1);
      } else if (base::has(known, domain)) {
        domains.push_back(domain);
      } else {
        throw base::Error("--fail-on", fmt::format("'{}' is not a domain", typed),
                          "Use " + base::join(known, ", ") + " or any.");
      }
    }
  }
  return domains;
}

Exit run_attribute(const AttributeFlags& flags) {
  const std::vector<std::string> fail_on = domains_to_fail_on(flags.fail_on);
  base::Output junit{.path = flags.junit,
                     .signature = render::junit_signature,
                     .inputs = files_read(flags.input, {flags.history}),
                     .force = flags.force};
  if (!flags.junit.empty()) base::require_writable(junit);
  std::optional<fleet::History> history;
  if (!flags.history.empty()) history.emplace(flags.history, fleet::History::Mode::existing);
  attribute::Verdict& verdict = keep_until_exit(analyse(flags.input)).verdict;
  if (history) fleet::escalate_recurrences(verdict, *history);
  junit.is_public = verdict.sanitized;
  if (!flags.junit.empty())
    base::write_output(junit, render::junit_xml(verdict, fail_on, flags.allow_partial));
  if (flags.json) {
    print_json(attribute::to_json(verdict, flags.explain));
  } else {
    const render::Terminal terminal = stdout_terminal();
    name_input_in_commands(flags.input, verdict);
    print(render::verdict_text(verdict, terminal) +
          (flags.explain
               ? render::file_types_text(verdict, terminal) + render::explanation_text(verdict, terminal)
               : ""));
  }
  if (!fail_on.empty() && verdict.partial && !flags.allow_partial) {
    note(
        "The check fails because the input is damaged or incomplete. Give --allow-partial to judge what is "
        "there.");
    return Exit::check_failed;
  }
  return base::has(fail_on, verdict.domain) ? Exit::check_failed : Exit::ok;
}

}  // namespace

Command attribute_command() {
  auto flags = std::make_shared<AttributeFlags>();
  Command command{
      .name = "attribute",
      .group = "Diagnose",
      .options =
          {{"--explain", "", "Show each rule that fired and what it changed", &flags->explain},
           {"--fail-on", "DOMAIN,...",
            "Exit 1 if the verdict's domain is one of these, or for damaged input; 'any' is all but none",
            &flags->fail_on},
           {"--allow-partial", "", "With --fail-on, do not fail just because input is damaged",
            &flags->allow_partial},
           {"--history", "DB", "Ask for an RMA if this history shows that the part failed so before",
            &flags->history},
           {"--junit", "FILE", "Also write the verdict as a JUnit XML report", &flags->junit},
           force_option(flags->force),
           json_option(flags->json)},
      .run = [flags] { return run_attribute(*flags); }};
  flags->input.add_all(command.options);
  return command;
}

}  // namespace gpuforensics::cli
