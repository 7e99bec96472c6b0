#include "cli/framework/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

#include "base/json.hpp"
#include "base/system/file.hpp"
#include "base/text.hpp"
#include "bundle/read/input.hpp"

namespace gpuforensics::cli {
namespace {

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

/// Work that ends sooner than this shows no progress.
constexpr auto progress_delay = std::chrono::seconds(1);
constexpr auto progress_interval = std::chrono::milliseconds(100);

/// Guards the terminal's last line, and the text of every ProgressLine.
std::mutex progress_mutex;
std::string progress_on_screen;

/// The caller holds `progress_mutex`. An empty `line` erases it.
void put_progress_on_screen(const std::string& line) {
  if (line == progress_on_screen) return;
  progress_on_screen = line;
  std::fputs(("\r" + line + "\x1b[K").c_str(), stderr);
}

void to_stderr(const std::string& text) {
  const std::lock_guard lock(progress_mutex);
  put_progress_on_screen({});
  std::fputs(text.c_str(), stderr);
}

}  // namespace

render::Terminal stdout_terminal() { return terminal_on(STDOUT_FILENO); }
render::Terminal stderr_terminal() { return terminal_on(STDERR_FILENO); }

void print(std::string_view text) {
  to_stderr({});
  base::write_all(STDOUT_FILENO, text, "standard output");
}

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

/// Draws on a thread of its own, so that the line appears even while the work reports nothing new.
struct ProgressLine::Painter {
  void paint() {
    const auto start = std::chrono::steady_clock::now();
    std::unique_lock lock(progress_mutex);
    std::chrono::milliseconds pause = progress_delay;
    while (!stop.wait_for(lock, std::exchange(pause, progress_interval), [this] { return is_stopping; })) {
      if (text.empty()) continue;
      const auto seconds = (std::chrono::steady_clock::now() - start) / std::chrono::seconds(1);
      const std::string line = base::printable(text) + " (" + std::to_string(seconds) + " s)";
      put_progress_on_screen(base::shorten(line, terminal_on(STDERR_FILENO).width - 1));
    }
  }

  std::string text;
  bool is_stopping = false;
  std::condition_variable stop;
  std::thread thread{[this] { paint(); }};
};

ProgressLine::ProgressLine()
    : painter_(is_live_terminal(STDERR_FILENO) ? std::make_unique<Painter>() : nullptr) {}

ProgressLine::~ProgressLine() {
  if (!painter_) return;
  clear();
  {
    const std::lock_guard lock(progress_mutex);
    painter_->is_stopping = true;
  }
  painter_->stop.notify_one();
  painter_->thread.join();
}

void ProgressLine::show(std::string_view text) {
  if (!painter_) return;
  const std::lock_guard lock(progress_mutex);
  painter_->text = text;
}

void ProgressLine::show(std::string_view activity, const bundle::ReadProgress& read) {
  if (!painter_) return;
  show(std::string(activity) + ": " + base::format_size(read.bytes) +
       (read.percent ? ", " + std::to_string(*read.percent) + "%" : ""));
}

std::function<void(const bundle::ReadProgress&)> ProgressLine::reading(std::string activity) {
  return [this, activity = std::move(activity)](const bundle::ReadProgress& read) { show(activity, read); };
}

void ProgressLine::clear() {
  if (!painter_) return;
  const std::lock_guard lock(progress_mutex);
  painter_->text.clear();
  put_progress_on_screen({});
}

}  // namespace gpuforensics::cli
