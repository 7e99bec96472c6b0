#include "extract/classify/line_forms.hpp"

#include <algorithm>

#include "base/cursor.hpp"
#include "base/regex.hpp"
#include "base/text.hpp"

namespace gpuforensics::extract {
namespace {

/// A line's start shows its form, and a minified file is one endless line.
constexpr std::size_t form_bytes = 400;
/// Fewer words in a row are a title or a status, which logs have too.
constexpr std::size_t fewest_words_of_prose = 7;

std::optional<LineForm> system_log_form(std::string_view line) {
  // An optional "host: " of a parallel shell, then an uptime, `dmesg -T`'s date or a record of /dev/kmsg.
  static const base::Regex dmesg(
      R"(^(?:[\w.-]+: )?(?:<\d+>|\w+ *: ?\w+ *: )?(?:\[ *\d{1,9}\.\d{6}\]|\[\w{3} \w{3} +\d+ \d\d:\d\d:\d\d \d{4}\] [^\[]|\d+,\d+,\d+,[-c+][^;]*;|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d,\d{6}[+-]))");
  if (const std::string_view program = syslog_program(line); !program.empty())
    return program == "kernel" ? LineForm::kernel_log : LineForm::system_log;
  if (dmesg.occurs_in(line) || line.starts_with("NVRM: ")) return LineForm::kernel_log;
  if (base::starts_with_any(line, {"-- Logs begin at ", "-- Journal begins at ", "-- Boot ", "-- Reboot --"}))
    return LineForm::system_log;
  return std::nullopt;
}

std::optional<LineForm> log_form(std::string_view line) {
  // A time behind an unknown prefix, a level, or the start of a known message.
  static const base::Regex other(
      R"(^(?:[\w\[(<][^"'`#=]{0,40}?)??(?:\d{4}[-/]\d\d[-/]\d\d[ T_]\d\d:\d\d|\b\d\d:\d\d:\d\d\b)|^\[?(?:DEBUG|INFO|WARN|WARNING|ERROR|FATAL|CRITICAL)(?:[\]:|]| +[^ =])|^[\w.]*(?:Error|Exception): |^\S+:\d+: \w*Warning: |^\++ \S+=|^\| NVIDIA-SMI |^wandb: |^Sender: LSF |^\[\d{10}\.\d+\] )");
  if (const auto form = system_log_form(line)) return form;
  if (is_job_line(line)) return LineForm::job_log;
  return other.occurs_in(line) ? std::optional(LineForm::other_log) : std::nullopt;
}

bool is_sentence(std::string_view line) {
  const std::vector<std::string_view> words = base::words(line);
  const auto plain = std::count_if(words.begin(), words.end(), [](std::string_view word) {
    return !base::take_while(word, base::is_alpha).empty() && word.size() <= 1;
  });
  return words.size() >= fewest_words_of_prose && static_cast<std::size_t>(plain) * 4 >= words.size() * 3;
}

/// `line` is without its indentation.
LineForm written_form(std::string_view line) {
  static const base::Regex code(
      R"(^(?:import +[\w."{(*]|from +[\w.]+ +import |(?:async +)?def +\w+\(|class +\w+.*[:{]$|@[\w.]+(?:\(|$)|(?:if|elif|for|while|with|except) .*:(?: +#.*)?$|(?:try|else|finally|except):$|(?:return|raise|assert|yield)(?: |$)|# *(?:include *[<"]|pragma |define |ifn?def |endif)|(?:package|namespace|using|use|func|fn|pub|let|const|static|void|template|struct) .*[;{(>)]$|package \w+$|//|/\*|[rf]?"""|[\w.\[\], ]+ [-+*/|:]?= (?:[\w.]+\(|[rf]?(?:"""|'''))|[a-z_][\w.]*\(.*[)(,]$|.*(?:\) *\{|\);)$|(?:FROM|RUN|COPY|WORKDIR|ENTRYPOINT) \S))");
  static const base::Regex shell(
      R"(^(?:#(?:SBATCH|PBS|BSUB|\$) |(?:export|source|module|set|cd|echo|mkdir|conda|srun|mpirun|mpiexec|torchrun|deepspeed|accelerate|sbatch|python3?|pip|grep|cat|exec|trap|exit|local|unset|ulimit) +[^ :=]|(?:if|elif|for|while) .*; *(?:then|do)$|(?:then|do|fi|done|esac|else)$|\w+=["']?\$|.* \\$))");
  static const base::Regex setting(
      R"(^(?:(?:- +)?["']?[\w./-]+["']? *(?:=|:(?: |$))|\[\[?[\w. "-]+\]\]?$|---$))");
  static const base::Regex markup(
      R"(^(?:```|~~~|\.\. [\w-]+::|(?:[-*]|\d+\.) +\S.*(?:`|\*\*))|\]\((?:http|[\w./#-]+\))|\*\*\w[^*]*\*\*)");
  if (code.occurs_in(line)) return LineForm::code;
  // "mpirun noticed that process rank 3 exited" is no command.
  if (shell.occurs_in(line) && (!is_sentence(line) || line.starts_with("echo "))) return LineForm::shell;
  if (line.starts_with('#')) return LineForm::comment;
  if (markup.occurs_in(line)) return LineForm::markup;
  if (setting.occurs_in(line)) return LineForm::setting;
  return is_sentence(line) ? LineForm::prose : LineForm::other;
}

/// What ends the string, here-document, comment or fence that `line` leaves open. Empty if it leaves none.
std::string closer_of(std::string_view line) {
  static const base::Regex here_document(R"((?:^|[^<])<<-? ?["']?(?P<word>[A-Z_]{3,})["']?(?: |$))");
  for (const std::string_view fence : {"```", "~~~"}) {
    // Python underlines the faulty part of a source line with tildes and carets.
    if (line.starts_with(fence) && line.find_first_of("`~^", fence.size()) == std::string_view::npos)
      return std::string(fence);
  }
  if (line.starts_with('#')) return {};
  for (const std::string_view quotes : {R"(""")", "'''"}) {
    const std::size_t first = line.find(quotes);
    if (first != std::string_view::npos && first == line.rfind(quotes)) return std::string(quotes);
  }
  if (const std::size_t raw = line.find("R\"("); raw != std::string_view::npos)
    return base::contains(line.substr(raw), ")\"") ? "" : ")\"";
  if (line.starts_with("/*") && !base::contains(line, "*/")) return "*/";
  if (base::contains_any(line, {"= `", "(`"}) && std::count(line.begin(), line.end(), '`') == 1) return "`";
  const auto found = base::contains(line, "<<") ? here_document.capture(line) : std::nullopt;
  return found ? std::string(found->captures.front().value) : "";
}

}  // namespace

std::string_view syslog_program(std::string_view line) {
  static const base::Regex syslog(
      R"(^(?:[\w.-]+: )?(?:<\d+>)?(?:\w{3} +\d+ \d\d:\d\d:\d\d\S*|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\S*|\[ *\d+\.\d{6}\]|\d{10}\.\d{6}) [a-zA-Z][\w.-]* (?P<program>[\w./@()-]+)(?:\[\d+\])?: )");
  const auto found = syslog.capture(line.substr(0, form_bytes));
  return found ? found->captures.front().value : std::string_view();
}

bool is_job_line(std::string_view line) {
  // It allows for an unknown prefix, which holds no quote and does not start a comment or a list.
  static const base::Regex job(
      R"(^(?:[\w\[(][^"'`#=]{0,60}[ :|\]])??(?:Traceback \(most recent call last\):|File "[^"]+", line \d+, in |\[rank\d+\]:|\[\d+\] NCCL (?:INFO|WARN) |srun: |slurmstepd[\w.-]*: | *\d+%\|)|^\W{0,2}(?i:step|iter(?:ation)?|epoch)\W{1,9}\d.*(?i:loss)\W{1,4}\d)");
  return job.occurs_in(line.substr(0, form_bytes));
}

bool has_system_log_prefix(std::string_view line) {
  return system_log_form(line.substr(0, form_bytes)).has_value();
}

std::optional<FormedLine> LineForms::next() {
  while (!rest_.empty()) {
    std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    ++number_;
    while (!line.empty() && base::is_space(line.back())) line.remove_suffix(1);
    while (base::take(line, "\r")) {
    }
    if (!line.empty()) return FormedLine{number_, line, form_in_context(line)};
  }
  return std::nullopt;
}

LineForm LineForms::form_in_context(std::string_view line) {
  if (!closer_.empty()) {
    if (base::contains(line, closer_)) closer_.clear();
    return LineForm::enclosed;
  }
  const bool is_indented = base::is_space(line.front());
  const std::string_view text = base::trim(line).substr(0, form_bytes);
  // srun pads its labels, and tqdm its percentage.
  if (!is_indented || continues_log_ || base::is_digit(text.front()) ||
      base::starts_with_any(text, {"iteration ", "File \""})) {
    if (const auto form = log_form(text)) {
      continues_log_ = true;
      return *form;
    }
  }
  if (is_indented && continues_log_) return LineForm::other;
  continues_log_ = false;
  closer_ = closer_of(base::trim(line));
  return written_form(text);
}

}  // namespace gpuforensics::extract
