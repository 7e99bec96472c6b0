#include <cstdlib>
#include <memory>

#include "base/system/file.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/stop_request.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/input_flags.hpp"
#include "serve/server.hpp"

namespace gpuforensics::cli {
namespace {

struct ServeFlags {
  serve::ServerOptions options;
  InputFlags input;
  std::string token_file;
};

std::string serve_token(const std::string& file) {
  if (file.empty()) {
    const char* token = std::getenv("GPUFORENSICS_TOKEN");
    return token != nullptr ? std::string(base::trim(token)) : "";
  }
  std::string token(base::trim(base::decode_saved_text(base::read_file(file))));
  if (token.empty()) throw base::Error(file, "it holds no token", "Make one with 'openssl rand -hex 32'.");
  return token;
}

Exit run_serve(const ServeFlags& flags) {
  serve::ServerOptions options = flags.options;
  options.token = serve_token(flags.token_file);
  options.limits = flags.input.limits;
  options.threads = flags.input.threads;
  const auto announce = [](const std::string& url) { print("Listening on " + url + '\n'); };
  serve::run_server(options, attribute::load_ruleset(flags.input.rules), announce, catch_stop_signals());
  return Exit::ok;
}

}  // namespace

Command serve_command() {
  const auto flags = std::make_shared<ServeFlags>();
  Command command{
      .name = "serve",
      .group = "Extend",
      .options =
          {{"--listen", "HOST:PORT", "Where to listen (default 127.0.0.1:8642); port 0 takes a free one",
            Option::Setter([flags](const std::string& text) { serve::set_address(flags->options, text); })},
           {"--token-file", "FILE", "Require the token in this file, as 'Authorization: Bearer TOKEN'",
            &flags->token_file},
           {"--max-body", "SIZE", "The largest upload (default 1G)", size_value(flags->options.body_bytes)},
           {"--max-clients", "N", "Requests in progress, past which it answers 503 (default 64)",
            count_value(flags->options.clients, 1, 1024)},
           {"--timeout", "DURATION", "The time for one whole request, with its analysis (default 2m)",
            duration_value(flags->options.timeout)},
           {"--rules", "DIR", "Add or override rules from this folder; may be repeated",
            &flags->input.rules}},
      .run = [flags] { return run_serve(*flags); }};
  flags->input.add_limits(command.options);
  return command;
}

}  // namespace gpuforensics::cli
