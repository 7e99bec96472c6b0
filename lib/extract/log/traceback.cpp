#include "extract/log/traceback.hpp"

#include <algorithm>
#include <utility>

#include "base/cursor.hpp"
#include "base/text.hpp"

namespace gpuforensics::extract {
namespace {

constexpr std::size_t frames_kept = 6;
/// Lines of its own writer that a message, or a traceback that was cut off, can run to.
constexpr int message_lines = 8;
/// Lines of the whole file, where other writers interleave.
constexpr std::uint64_t interleaved_lines = 400;

/// An exception group puts a bar before the lines of its members.
bool is_indentation(char c) { return c == ' ' || c == '\t' || c == '|'; }

std::string_view take_dotted_name(std::string_view& text) {
  return base::take_while(text, [](char c) { return base::is_alnum(c) || c == '_' || c == '.'; });
}

bool links_exceptions(std::string_view text) {
  return text.starts_with("During handling of the above exception") ||
         text.starts_with("The above exception was the direct cause");
}

/// Python reports these and carries on.
bool announces_ignored_exception(std::string_view text) {
  return text.starts_with("Exception ignored ") || text.starts_with("Error in atexit.") ||
         text.starts_with("--- Logging error ---");
}

/// After a failed distributed checkpoint, every rank prints the tracebacks of those that failed.
std::optional<base::Rank> quoted_rank(std::string_view header) {
  header.remove_prefix(header.find(traceback_header) + traceback_header.size());
  return base::take(header, ": (RANK ") ? base::numbered<base::Rank>(base::take_number(header, 1, 7))
                                        : std::nullopt;
}

bool is_exception_name(std::string_view name) {
  const std::string_view last = name.substr(name.rfind('.') + 1);
  if (last.empty() || !base::is_alpha(last.front())) return false;
  if (base::ends_with_any(
          last, {"rror", "Exception", "Interrupt", "Exit", "imeout", "Iteration", "Failure", "Empty"}))
    return true;
  const bool camel_case =
      base::is_upper(last.front()) && std::any_of(last.begin(), last.end(), base::is_lower);
  return camel_case &&
         (last.size() < name.size() || std::count_if(last.begin(), last.end(), base::is_upper) > 1) &&
         !last.ends_with("Warning");
}

/// Python prints a traceback from the frame that caught the exception. One that nothing caught therefore
/// starts at the top of the program, and one that ended only a thread, a request or a helper starts in what
/// runs those.
std::string_view how_raised(std::string_view path, std::string_view function) {
  if (function == "_run_module_as_main") return "uncaught";
  if (base::ends_with_any(path, {"/threading.py", "/queues.py", "/socketserver.py", "/weakref.py", "/bin/pip",
                                 "/bin/conda"}) ||
      base::contains_any(
          path, {"/uvicorn/", "/starlette/", "/fastapi/", "/entrypoints/openai/", "/wandb/", "/resource_"}) ||
      path.ends_with("/multiprocessing/util.py"))
    return "aside";
  const bool is_library = base::contains(path, "-packages/") && !path.ends_with("__main__.py");
  return function == "<module>" && !path.starts_with('<') && !is_library ? "uncaught" : "caught";
}

}  // namespace

bool names_exception(std::string_view message) {
  const std::string_view name = take_dotted_name(message);
  return base::ends_with_any(name, {"Error", "Exception"}) && name != "Error" && message.starts_with(':');
}

bool is_frame_or_exception(std::string_view message) {
  base::take_while(message, is_indentation);
  return message.starts_with("File \"") || is_exception_name(take_dotted_name(message));
}

Traceback::Part Traceback::read(std::string_view message, std::uint64_t line, bool is_stamped) {
  std::string_view text = message;
  const std::size_t indent = base::take_while(text, is_indentation).size();
  const bool follows_frame = std::exchange(after_frame_, false);
  if (base::contains(text, traceback_header)) {
    open(text, line);
    return Part::message;
  }
  if (announces_ignored_exception(text)) ignored_until_ = line + 2;
  if (!is_recent(line)) {
    open_ = 0;
    subject_.reset();
  } else if (links_exceptions(text)) {
    linked_until_ = line + interleaved_lines;
    last_line_ = line;
    return Part::quoted;
  }
  if (read_frame(text)) {
    frame_indent_ = indent;
    after_frame_ = true;
    if (is_open()) last_line_ = line;
    lines_outside_ = is_open() ? 0 : lines_outside_;
    return Part::quoted;
  }
  const bool is_source =
      indent > frame_indent_ && (follows_frame || (is_open() && !frames_.empty() && lines_outside_ == 0));
  if (is_source) return Part::quoted;
  if (is_open() && read_exception(text)) {
    --open_;
    exception_is_stamped_ = is_stamped;
    message_has_ended_ = false;
    last_line_ = line;
    lines_outside_ = 0;
    return Part::exception;
  }
  if (follows_frame && indent == frame_indent_ && text.starts_with("raise ")) return Part::quoted;
  message_has_ended_ |= is_stamped && !exception_is_stamped_;
  const bool continues_message = !is_open() && !message_has_ended_ && is_recent(line);
  ++lines_outside_;
  return continues_message ? Part::message : Part::outside;
}

void Traceback::open(std::string_view message, std::uint64_t line) {
  const bool nested = message.starts_with("Original ") || base::contains(message, "Exception Group");
  if (line > linked_until_ && !(nested && is_recent(line))) {
    if (!is_recent(line)) open_ = 0;
    chain_ = line;
    ignored_ = line <= ignored_until_;
    subject_.reset();
  }
  if (const auto rank = quoted_rank(message)) subject_ = Place{.rank = rank};
  linked_until_ = 0;
  ++open_;
  last_line_ = line;
  lines_outside_ = 0;
  frames_.clear();
  raised_ = {};
}

bool Traceback::read_frame(std::string_view text) {
  if (!base::take(text, "File \"")) return false;
  std::string_view path = text.substr(0, text.find('"'));
  if (!base::contains(text.substr(path.size()), ", line ")) return false;
  const std::size_t in = text.rfind(" in ");
  const std::string_view function = in == std::string_view::npos ? "" : base::trim(text.substr(in + 4));
  if (raised_.empty()) raised_ = how_raised(path, function);
  const std::size_t folder = path.rfind('/');
  if (folder != std::string_view::npos && folder > 0) path.remove_prefix(path.rfind('/', folder - 1) + 1);
  frames_.push_back(base::shorten(path, 80) + ":" + base::shorten(function, 60));
  if (frames_.size() > frames_kept) frames_.pop_front();
  return true;
}

bool Traceback::read_exception(std::string_view text) {
  const std::string_view name = take_dotted_name(text);
  // Ray writes "RayTaskError(ValueError): ...".
  if (name.ends_with("Error") && base::take(text, "(")) {
    base::take_while(text, base::is_alnum);
    base::take(text, ")");
  }
  if (!is_exception_name(name) || !(base::trim(text).empty() || base::take(text, ":"))) return false;
  exception_ = base::shorten(name.substr(name.rfind('.') + 1), 80);
  message_ = base::printable(base::shorten(base::trim(text), 200));
  return true;
}

void Traceback::introduce(const Event& event, std::uint64_t line) {
  chain_ = static_cast<std::uint64_t>(event.fields.number("chain").value_or(static_cast<std::int64_t>(line)));
  subject_ = event.place;
  linked_until_ = line + 2;
  last_line_ = line;
  lines_outside_ = message_lines - 2;
  open_ = 0;
  ignored_ = false;
  message_has_ended_ = false;
}

void Traceback::describe(Part part, Event& event) const {
  if (part == Part::outside) return;
  event.fields.set("chain", std::to_string(chain_));
  if (ignored_) event.fields.set("ignored", "true");
  if (part != Part::exception) return;
  event.fields.set("raised", raised_.empty() ? "uncaught" : raised_);
  event.fields.set("exception", exception_);
  event.fields.set("message", message_);
  event.fields.set("stack", base::printable(base::join({frames_.begin(), frames_.end()}, " > ")));
}

bool Traceback::is_recent(std::uint64_t line) const {
  return chain_ != 0 && lines_outside_ < message_lines &&
         (is_open() || line - last_line_ <= interleaved_lines);
}

}  // namespace gpuforensics::extract
