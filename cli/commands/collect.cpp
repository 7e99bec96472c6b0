#include <memory>

#include "base/json.hpp"
#include "cli/commands/collect_live.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/capture.hpp"

namespace gpuforensics::cli {
namespace {

struct CollectFlags {
  CaptureFlags capture;
  LiveFlags live;
};

Exit run_collect(const CollectFlags& flags) {
  if (flags.live.asks_cluster(flags.capture)) return run_live_collect(flags.capture, flags.live);
  const CaptureResult captured = capture(flags.capture);
  if (flags.capture.json) {
    print_json(capture_json(captured));
  } else {
    print(capture_text(captured));
  }
  return Exit::ok;
}

}  // namespace

Command collect_command() {
  const auto flags = std::make_shared<CollectFlags>();
  CaptureFlags& common = flags->capture;
  Command command{
      .name = "collect",
      .group = "Capture",
      .options = {{"-o,--output", "BUNDLE",
                   "A .tar.zst, a .tar.gz or a new folder (default: a dated .tar.zst)", &common.output},
                  {"--redact", "", "Also make a sanitized bundle beside it, as 'redact' does",
                   &common.redact},
                  {"--force", "", "Replace a bundle of that name", &common.force},
                  {"--sign", "KEY", "Sign it with this Ed25519 private key (PEM)", &common.signing_key},
                  json_option(common.json)},
      .run = [flags] { return run_collect(*flags); }};
  flags->live.add_to(command.options);
  common.input.add_all(command.options, false);
  return command;
}

}  // namespace gpuforensics::cli
