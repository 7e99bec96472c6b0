#include "fleet/isolate/launchers/launch_command.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/collections.hpp"
#include "base/system/shell_words.hpp"
#include "base/text.hpp"

namespace gpuforensics::fleet {
namespace {

using Words = std::vector<std::string>;

/// The launcher's own flags end at the program, which is the first bare word that is no flag's value.
std::size_t end_of_flags(const Words& words, std::size_t launcher) {
  static const RE2 takes_no_value(
      "-[lKuvQW]|--(label|exclusive|overlap|unbuffered|kill-on-bad-exit|wait|requeue|no-requeue|standalone|"
      "allow-run-as-root|oversubscribe|tag-output|no[-_]python)|.*=.*|-[A-Za-z][0-9]+");
  std::size_t at = launcher + 1;
  while (at < words.size() && words[at].starts_with('-')) {
    const bool has_value = at + 1 < words.size() && !words[at + 1].starts_with('-');
    if (words[at].ends_with("-mca")) ++at;  // a name and a value
    at += has_value && !RE2::FullMatch(words[at], takes_no_value) ? 2 : 1;
  }
  return std::min(at, words.size());
}

}  // namespace

LaunchCommand::LaunchCommand(const std::string& command, std::int64_t processes)
    : processes_per_node(processes), words_(base::shell_words(command)) {}

std::optional<std::size_t> LaunchCommand::find(std::initializer_list<std::string_view> programs) const {
  for (std::size_t at = 0; at < words_.size(); ++at) {
    if (base::has(programs, base::base_name(words_[at]))) return at;
  }
  return std::nullopt;
}

void LaunchCommand::replace_flags(std::size_t position, std::string_view removed, const std::string& added) {
  const RE2 alone{std::string(removed)};
  const RE2 with_value(fmt::format("(?:{})(?:=.*|[0-9$].*)|--standalone", removed));
  const std::size_t end = end_of_flags(words_, position);
  Words kept;
  for (std::size_t at = 0; at < words_.size(); ++at) {
    const bool own = at > position && at < end;
    if (own && RE2::FullMatch(words_[at], alone)) {
      ++at;
    } else if (!own || !RE2::FullMatch(words_[at], with_value)) {
      kept.push_back(words_[at]);
    }
    if (at == position) kept.push_back(added);
  }
  words_ = std::move(kept);
}

void LaunchCommand::prepend(std::string text) { words_.insert(words_.begin(), std::move(text)); }

std::string LaunchCommand::text() const { return base::join(words_, " "); }

}  // namespace gpuforensics::fleet
