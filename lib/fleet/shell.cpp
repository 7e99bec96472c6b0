#include "fleet/shell.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/system/output.hpp"
#include "base/text.hpp"

namespace gpuforensics::fleet {
namespace {

/// The shell's $0, with which its own complaints begin.
constexpr const char* shell_name = "gpuforensics-sh";

}  // namespace

std::string fill_command(std::string_view command, const Placeholders& values) {
  std::string out;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const bool opens = command[at] == '{' && (at == 0 || command[at - 1] != '$');
    const std::size_t close = opens ? command.find('}', at) : std::string_view::npos;
    const std::string* value =
        close == std::string_view::npos
            ? nullptr
            : base::lookup(values, std::string(command.substr(at + 1, close - at - 1)));
    if (value == nullptr) {
      out += command[at];
    } else {
      out += base::shell_quote(*value);
      at = close;
    }
  }
  return out;
}

bool is_plain_word(std::string_view word) {
  return !word.empty() && base::is_alnum(word.front()) && std::all_of(word.begin(), word.end(), [](char c) {
    return base::is_alnum(c) || c == '-' || c == '_' || c == '.' || c == ':';
  });
}

void require_host_names(const std::vector<std::string>& hosts) {
  for (const std::string& host : hosts) {
    if (is_plain_word(host)) continue;
    throw base::Error("", fmt::format("'{}' is not a host name", host), "Write nodes like gpu[01-32].");
  }
}

base::ProcessResult run_in_shell(const std::string& command, base::Duration timeout,
                                 const Cancelled& cancelled) {
  // Without a last line the shell would become the command, and `setsid` would then return without waiting.
  return base::run({.argv = {"sh", "-c", command + "\nexit $?", shell_name},
                    .timeout = timeout,
                    .cancelled = cancelled,
                    .ends_descendants = true});
}

bool never_started(const base::ProcessResult& result) {
  // 126 and 127 are how every shell, a remote one too, says that it could not run a program.
  return !result.timed_out &&
         (result.status == 126 || result.status == 127 ||
          (result.status == 2 && base::contains(result.err, std::string(shell_name) + ":")));
}

std::string describe_failure(const base::ProcessResult& result) {
  if (result.timed_out) return "did not end within " + base::format_duration(result.duration);
  std::string text = fmt::format("exited with status {}", result.status);
  const std::string errors = base::replace_all(base::trim(result.err), shell_name, "sh");
  if (!errors.empty()) text += ": " + base::shorten(base::printable(base::lines(errors).back()), 200);
  return text;
}

void keep_output(const std::string& folder, const std::string& name, const base::ProcessResult& result) {
  base::make_folder(folder);
  base::write_output({.path = base::unused_path(folder + "/" + name, ".log")}, result.out + result.err);
}

std::string run_client(const std::vector<std::string>& argv) {
  base::ProcessResult result =
      base::run({.argv = argv, .timeout = std::chrono::minutes(1), .max_output = 1024 * base::mib});
  if (result.ok()) return std::move(result.out);
  throw base::Error(
      "", fmt::format("'{}' {}", base::shorten(base::join(argv, " "), 120), describe_failure(result)),
      fmt::format("Check that {} works here, as a user who may manage nodes.", argv.front()));
}

std::string answer_or_nothing(std::vector<std::string> argv, const Cancelled& cancelled) {
  base::ProcessResult result =
      base::run({.argv = std::move(argv), .timeout = std::chrono::seconds(30), .cancelled = cancelled});
  return result.ok() ? std::move(result.out) : "";
}

std::string own_program() {
  std::error_code failure;
  const std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe", failure);
  // In the portable tarball the running file is the loader, lib/ld.so, which bin/gpuforensics starts.
  if (path.filename() == "ld.so") return path.parent_path().parent_path() / "bin/gpuforensics";
  // After an upgrade the name ends in " (deleted)", and the new program is the one in PATH.
  return path.filename() == "gpuforensics" ? path.string() : "gpuforensics";
}

}  // namespace gpuforensics::fleet
