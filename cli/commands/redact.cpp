#include <memory>

#include "base/collections.hpp"
#include "base/json.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/redaction.hpp"
#include "render/terminal/redaction_text.hpp"

namespace gpuforensics::cli {
namespace {

struct RedactFlags {
  InputFlags input;
  redact::RedactionRequest request;
  std::vector<std::string> policies;
  std::vector<std::string> keep;
  std::vector<std::string> also;
  std::vector<std::string> include;
  std::vector<std::string> withhold;
  bool strict = false;
  bool json = false;
};

Exit run_redact(const RedactFlags& flags) {
  redact::Policy policy = redact::load_policy(flags.policies);
  for (const std::string& what : flags.keep) policy.keep(what);
  for (const std::string& word : flags.also) policy.add_word(word);
  for (const std::string& text : flags.withhold) policy.add_withheld(text);
  base::append(policy.include, flags.include);
  const redact::RedactionOutcome outcome = sanitize(flags.input, flags.request, policy);
  if (flags.json) {
    print_json(to_json(outcome));
  } else {
    print(render::redaction_text(outcome, stdout_terminal()));
  }
  return flags.strict && !outcome.differences.empty() ? Exit::check_failed : Exit::ok;
}

}  // namespace

Command redact_command() {
  const auto flags = std::make_shared<RedactFlags>();
  redact::RedactionRequest& request = flags->request;
  Command command{
      .name = "redact",
      .group = "Share",
      .options = {{"-o,--output", "BUNDLE",
                   "A .tar.zst, a .tar.gz or a new folder (default: a dated .tar.zst)", &request.output},
                  {"--map", "FILE", "The alias map to use and extend (default: a new one beside the bundle)",
                   &request.map_path},
                  {"--dry-run", "", "Write nothing; show what would go out and is not known to be public",
                   &request.dry_run},
                  {"--keep", "CLASS[=VALUE]", "Leave a class, or one value, as it is; may be repeated",
                   &flags->keep},
                  {"--also", "WORD", "Replace this too; may be repeated", &flags->also},
                  {"--withhold", "TEXT", "Withhold each line that holds this; may be repeated",
                   &flags->withhold},
                  {"--include", "GLOB", "Send these files too, though they are no evidence; may be repeated",
                   &flags->include},
                  {"--policy", "FILE", "Add a site's own rules; may be repeated", &flags->policies},
                  {"--max-size", "SIZE", "Cut logs down until the bundle is no larger, such as 100M",
                   size_value(request.max_size)},
                  {"--strict", "", "Exit 1 if the sanitized bundle gives another verdict", &flags->strict},
                  {"--force", "", "Replace a bundle of that name", &request.force},
                  {"--sign", "KEY", "Sign it with this Ed25519 private key (PEM)", &request.signing_key},
                  json_option(flags->json)},
      .run = [flags] { return run_redact(*flags); }};
  flags->input.add_all(command.options);
  command.options.front().help = "Folders, files, archives or bundles";
  command.options.push_back({.names = "--max-values",
                             .value_name = "N",
                             .help = "Distinct values to replace (default 1000000)",
                             .target = count_value(request.max_values),
                             .section = command.options.back().section});
  return command;
}

}  // namespace gpuforensics::cli
