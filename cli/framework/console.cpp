#include "cli/framework/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/json.hpp"
#include "base/system/file.hpp"
#include "base/text.hpp"

namespace gpuforensics::cli {
namespace {

/// Redrawing a progress line more often would only flicker.
constexpr std::chrono::milliseconds progress_interval{100};
/// Work that ends sooner than this shows no progress line.
constexpr std::chrono::milliseconds progress_delay{500};
/// Text is laid out within these widths. Tables do not fit in fewer columns, and longer lines are hard to
/// read.
constexpr std::size_t narrowest_text = 40;
constexpr std::size_t widest_text = 140;

bool is_live_terminal(int fd) {
  const char* term = std::getenv("TERM");
  return ::isatty(fd) == 1 && (term == nullptr || std::string_view(term) != "dumb");
}

render::Terminal terminal_on(int fd) {
  render::Terminal terminal;
  const char* no_color = std::getenv("NO_COLOR");
  terminal.colour = is_live_terminal(fd) && (no_color == nullptr || *no_color == '\0');
  if (winsize size{}; ::ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    terminal.width = std::clamp<std::size_t>(size.ws_col, narrowest_text, widest_text);
  }
  return terminal;
}

void to_stderr(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

render::Terminal stdout_terminal() { return terminal_on(STDOUT_FILENO); }
render::Terminal stderr_terminal() { return terminal_on(STDERR_FILENO); }

void print(std::string_view text) { base::write_all(STDOUT_FILENO, text, "standard output"); }

void print_json(const base::Json& document) { print(base::dump_json(document)); }

void note(std::string_view sentence) { to_stderr(base::printable(sentence) + '\n'); }

void warn(std::string_view sentence) {
  to_stderr(terminal_on(STDERR_FILENO).paint(render::Tone::warning, "warning: ") + base::printable(sentence) +
            '\n');
}

void report(const base::Error& error) {
  std::string text = terminal_on(STDERR_FILENO).paint(render::Tone::bad, "error: ");
  const std::string message =
      std::string(error.what()) + (error.remedy().empty() ? "" : "\n" + error.remedy());
  for (const std::string_view line : base::lines(message)) text += base::printable(line) + '\n';
  to_stderr(text);
}

ProgressLine::ProgressLine()
    : enabled_(is_live_terminal(STDERR_FILENO)), next_(std::chrono::steady_clock::now() + progress_delay) {}

void ProgressLine::show(std::string_view text) {
  if (!enabled_) return;
  const std::lock_guard lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (now < next_) return;
  next_ = now + progress_interval;
  shown_ = true;
  to_stderr("\r" + base::shorten(base::printable(text), terminal_on(STDERR_FILENO).width - 1) + "\x1b[K");
}

void ProgressLine::clear() {
  const std::lock_guard lock(mutex_);
  if (shown_) to_stderr("\r\x1b[K");
  shown_ = false;
}

}  // namespace gpuforensics::cli
