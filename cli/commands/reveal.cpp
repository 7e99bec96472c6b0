#include "redact/alias/reveal.hpp"

#include <unistd.h>

#include <memory>

#include "base/json.hpp"
#include "base/system/file.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/values.hpp"

namespace gpuforensics::cli {
namespace {

/// A warning lists about two lines of aliases.
constexpr std::size_t most_listed_bytes = 200;

struct RevealFlags {
  std::string map;
  std::string file = "-";
  bool json = false;
};

void print_reply(const std::string& text) {
  if (::isatty(STDOUT_FILENO) == 0) return print(text);
  for (const std::string_view line : base::lines(text)) print(base::printable(line) + "\n");
}

Exit run_reveal(const RevealFlags& flags) {
  const redact::AliasMap map = redact::parse_alias_map(base::read_file(flags.map, base::gib), flags.map);
  if (flags.file == "-" && ::isatty(STDIN_FILENO) != 0) note("Paste the reply, then press Ctrl-D.");
  const redact::Revealed reply = redact::reveal(map, base::decode_saved_text(base::read_file(flags.file)));
  if (flags.json) {
    print_json({{"schema", "gpuforensics.reveal/1"},
                {"text", reply.text},
                {"revealed", reply.count},
                {"secrets", reply.secrets},
                {"unknown", reply.unknown}});
    return Exit::ok;
  }
  print_reply(reply.text);
  const auto listed = [](const std::set<std::string>& aliases) {
    return base::shorten(base::join({aliases.begin(), aliases.end()}, ", "), most_listed_bytes);
  };
  if (!reply.secrets.empty())
    note("The map holds no secrets, so these stay hidden: " + listed(reply.secrets) + ".");
  if (!reply.unknown.empty()) {
    warn("This map does not know " + listed(reply.unknown) + ". Check that it is the one for that bundle.");
  }
  return Exit::ok;
}

}  // namespace

Command reveal_command() {
  const auto flags = std::make_shared<RevealFlags>();
  return {.name = "reveal",
          .group = "Share",
          .options = {{"TEXT_FILE", "", "The reply (default: standard input)", &flags->file},
                      {"--map", "FILE", "The alias map that redact wrote", &flags->map, true},
                      json_option(flags->json)},
          .run = [flags] { return run_reveal(*flags); }};
}

}  // namespace gpuforensics::cli
