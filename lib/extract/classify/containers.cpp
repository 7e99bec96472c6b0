#include "extract/classify/containers.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "base/cursor.hpp"
#include "base/limits.hpp"
#include "base/regex.hpp"
#include "base/text.hpp"
#include "extract/classify/file_names.hpp"
#include "extract/classify/line_forms.hpp"

namespace gpuforensics::extract {
namespace {

/// nvidia-bug-report.sh puts a line of 44 underscores before each section.
constexpr std::string_view report_rule = "____________________________________________";
/// A transcript can start with `script`'s header or a line from the login.
constexpr std::size_t lines_before_first_prompt = 3;
/// It bounds the memory for a shell loop that echoes its prompt. The last section then runs to the end.
constexpr std::size_t most_sections = 100'000;

/// What was typed, if the line is a shell's prompt.
std::optional<std::string_view> typed_command(std::string_view line) {
  static const base::Regex prompt(
      R"(^(?:\([\w.-]+\) ?)*(?:\[?[\w.-]+@[\w.-]+(?:[: ][^$#%]{0,200})?[$#%]|\$|bash-[\d.]+[$#]|(?:Singularity|Apptainer)>) +(?P<command>\S.*))");
  line = line.substr(0, base::kib);
  if (!base::contains_any(line, {"$ ", "# ", "% ", "> "})) return std::nullopt;
  const auto found = prompt.capture(line);
  return found ? std::optional(base::trim(found->captures.front().value)) : std::nullopt;
}

TextType type_of_printed_file(std::string_view path) {
  if (base::starts_with_any(path, {"/proc/", "/sys/"})) return TextType::tool_output;
  const TextType named = type_by_name(path);
  // The content decides about a table, and about a ".md" that may be a log.
  return named == TextType::data || named == TextType::job_output ? TextType::unknown : named;
}

/// A section's title is a file, a command or a sentence: "*** /proc/version", "dmesg:".
TextType type_of_report_section(std::string_view title) {
  const bool is_log = base::contains_any(title, {"dmesg", "journalctl", "kernel log", "/var/log/"}) &&
                      !base::contains(title, "nvidia-installer");
  if (is_log) return TextType::node_log;
  return title.starts_with("*** /etc/") && !base::contains(title, "release") ? TextType::configuration
                                                                             : TextType::tool_output;
}

}  // namespace

std::optional<Classification> classify_container(std::string_view name, std::string_view head) {
  if (const auto type = type_in_sos_report(name))
    return Classification{TextType::node_report, "it lies in a sos report", {{1, *type}}};
  if (type_by_name(name) == TextType::job_output) return std::nullopt;
  std::size_t seen = 0;
  for (const std::string_view line : base::lines(head.substr(0, 2 * base::kib))) {
    if (line.starts_with("Start of NVIDIA bug report log file"))
      return Classification{TextType::node_report, "it starts as nvidia-bug-report.sh's output does"};
    if (typed_command(line)) return Classification{TextType::transcript, "it starts with a shell's prompt"};
    if (line.starts_with('#') || line.starts_with("```") || base::contains(line, R"(""")")) break;
    if (!base::trim(line).empty() && ++seen > lines_before_first_prompt) break;
  }
  return std::nullopt;
}

TextType type_of_output(std::string_view command) {
  // These run whatever follows them, after their own options and arguments.
  const auto is_wrapper = [](std::string_view program) {
    return base::contains(" sudo ssh pdsh clush srun watch time timeout env ",
                          " " + std::string(program) + " ");
  };
  // What is chained on may be anything, such as a job.
  if (base::contains_any(command, {"&&", "; "})) return TextType::unknown;
  const std::vector<std::string_view> words = base::words(command.substr(0, command.find(" | ")));
  for (std::size_t i = 0; i < words.size() && (i == 0 || is_wrapper(words.front())); ++i) {
    std::string_view word = words[i];
    base::take_one_of(word, "'\"");
    const std::string program =
        " " + std::string(base::base_name(word.substr(0, word.find_first_of("'\"")))) + " ";
    if (base::contains(" python python3 torchrun bash sh ", program)) break;
    if (program == " dmesg " ||
        (program == " journalctl " && !base::contains_any(command, {" -u", "--unit"})))
      return TextType::node_log;
    if (base::contains(
            " nvidia-smi dcgmi lspci ibstat ibstatus ibv_devinfo perfquery mlxlink ethtool rocm-smi"
            " amd-smi uname lsmod modinfo hexdump xxd od ps top ls history ",
            program)) {
      return TextType::tool_output;
    }
    if (base::contains(" sacct scontrol squeue sinfo qstat tracejob pbsnodes bjobs bhist bacct bhosts ",
                       program))
      return TextType::scheduler_record;
    if (base::contains(" cat head tail less more zcat grep zgrep egrep ", program))
      return type_of_printed_file(words.back());
    if (program == " git " || program == " man ") return TextType::source;
  }
  return TextType::unknown;
}

void SectionCutter::add(std::string_view text, std::uint64_t first_line) {
  if (is_cut_already_ || (file_.type != TextType::node_report && file_.type != TextType::transcript)) return;
  if (file_.sections.empty())
    begin(1, file_.type == TextType::node_report ? TextType::tool_output : TextType::unknown);
  for (std::uint64_t number = first_line; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (file_.type == TextType::node_report) {
      cut_report(base::trim(line), number);
    } else {
      cut_transcript(line, number);
    }
  }
}

void SectionCutter::cut_report(std::string_view line, std::uint64_t number) {
  if (line.empty()) return;
  if (awaits_title_ || line.starts_with("*** /")) begin(number, type_of_report_section(line));
  awaits_title_ = line == report_rule;
}

void SectionCutter::cut_transcript(std::string_view line, std::uint64_t number) {
  // The prompt itself names the host and the command, so it stays with the transcript.
  if (const auto command = typed_command(line)) {
    begin(number, TextType::transcript);
    begin(number + 1, type_of_output(*command));
    return;
  }
  // People paste a job's log behind a command's output, or change to a shell whose prompt is not known.
  if (is_nodes_own(file_.sections.back().type) && is_job_line(base::trim(line)) &&
      !has_system_log_prefix(line))
    begin(number, TextType::unknown);
}

void SectionCutter::begin(std::uint64_t line, TextType type) {
  std::vector<TextSection>& sections = file_.sections;
  if (!sections.empty() && sections.back().first_line == line) sections.pop_back();
  if (sections.size() >= most_sections) type = TextType::unknown;
  if (sections.empty() || sections.back().type != type) sections.push_back({line, type});
}

}  // namespace gpuforensics::extract
