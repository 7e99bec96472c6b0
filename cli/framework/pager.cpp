#include "cli/framework/pager.hpp"

#include <unistd.h>

#include <csignal>
#include <utility>

#include "base/limits.hpp"
#include "cli/framework/console.hpp"

namespace gpuforensics::cli {
namespace {

constexpr std::size_t bytes_written_at_once = 16 * base::kib;

/// The options make less show colours, and leave at once if everything fits on the screen.
constexpr const char* pager_command =
    R"sh(command -v less >/dev/null && : "${PAGER=less}"; LESS="${LESS-FRX}"; export LESS; eval "exec ${PAGER:-cat}")sh";

}  // namespace

PagedOutput::PagedOutput(bool may_page) {
  if (!may_page || ::isatty(STDOUT_FILENO) != 1) return;
  // The command is fixed, and $PAGER is a shell command by convention.
  pager_ = ::popen(pager_command, "w");  // NOLINT(bugprone-command-processor)
  std::signal(SIGPIPE, SIG_IGN);
}

PagedOutput::~PagedOutput() {
  if (pager_ != nullptr) ::pclose(pager_);
}

void PagedOutput::write(std::string_view text) {
  pending_ += text;
  if (pending_.size() >= bytes_written_at_once) flush();
}

void PagedOutput::flush() {
  const std::string text = std::exchange(pending_, {});
  if (pager_ == nullptr) return print(text);
  if (std::fwrite(text.data(), 1, text.size(), pager_) != text.size() || std::fflush(pager_) != 0)
    throw Closed{};
}

}  // namespace gpuforensics::cli
