#include "bundle/read/verify.hpp"

#include <memory>

#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/input_flags.hpp"
#include "render/terminal/bundle_text.hpp"

namespace gpuforensics::cli {
namespace {

struct VerifyFlags {
  std::string path;
  InputFlags limits;
  bundle::Requirements required;
  bool json = false;
};

Exit run_verify(const VerifyFlags& flags) {
  base::ThreadPool pool(static_cast<unsigned>(flags.limits.threads));
  ProgressLine progress;
  const bundle::Input input{
      .paths = {flags.path}, .limits = flags.limits.limits, .on_progress = progress.reading("Checking")};
  const bundle::Verification verification = bundle::verify(input, flags.required, pool);
  progress.clear();
  if (flags.json) {
    print_json(bundle::to_json(verification, flags.path));
  } else {
    print(render::verification_text(verification, flags.path, stdout_terminal()));
  }
  return verification.ok() ? Exit::ok : Exit::check_failed;
}

}  // namespace

Command verify_command() {
  const auto flags = std::make_shared<VerifyFlags>();
  Command command{.name = "verify",
                  .group = "Capture",
                  .options = {{"BUNDLE", "", "A .tar.zst, .tar.gz or folder, or - for standard input",
                               &flags->path, true},
                              {"--key", "FILE", "Require a signature by this Ed25519 public key (PEM)",
                               &flags->required.key},
                              {"--sanitized", "", "Fail if the bundle is raw", &flags->required.sanitized},
                              json_option(flags->json)},
                  .run = [flags] { return run_verify(*flags); }};
  flags->limits.add_limits(command.options);
  return command;
}

}  // namespace gpuforensics::cli
