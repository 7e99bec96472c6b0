#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/json_fwd.hpp"
#include "render/terminal/terminal.hpp"

namespace gpuforensics::bundle {
struct ReadProgress;
}

namespace gpuforensics::cli {

/// Colour only on a terminal, and never under NO_COLOR.
render::Terminal stdout_terminal();
render::Terminal stderr_terminal();

/// To stdout, unbuffered. Throws if it cannot be written.
void print(std::string_view text);
void print_json(const base::Json& document);

// To stderr, made printable.
void note(std::string_view sentence);
void warn(std::string_view sentence);
void report(const base::Error& error);

/// One line on stderr that shows long work, and for how long it has run. It appears only on a terminal, and
/// only after a second. Whatever else is printed erases it first.
class ProgressLine {
 public:
  ProgressLine();
  ~ProgressLine();

  /// `text` stands until the next call. Safe from any thread, and cheap to call often.
  void show(std::string_view text);
  /// "Reading: 1.2 GiB, 40%".
  void show(std::string_view activity, const bundle::ReadProgress& read);
  /// For bundle::Input::on_progress. It must not outlive this line.
  std::function<void(const bundle::ReadProgress&)> reading(std::string activity);
  void clear();

 private:
  struct Painter;

  std::unique_ptr<Painter> painter_;  // null unless stderr is a terminal
};

}  // namespace gpuforensics::cli
