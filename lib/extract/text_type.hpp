#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace gpuforensics::extract {

/// What a file or a section of one is. The type decides which events are believed in it: an Xid in a kernel
/// log is a fault, and in source code it is only text.
enum class TextType : std::uint8_t {
  unknown,           // no known type: it may still turn out to be a job's output
  job_output,        // what a job's processes and launchers wrote, and their dumps
  node_log,          // a kernel log, or the log of a node's services
  tool_output,       // a state at one moment, or a series of them
  scheduler_record,  // sacct, scontrol, kubectl
  node_report,       // nvidia-bug-report.log or a file of a sos report: it has sections, and is never a job
  transcript,        // commands at a shell's prompt: each one's output is a section
  launch_script,
  configuration,
  source,
  document,
  data,
  own_report,  // a verdict, ticket or report that this program wrote
  binary,
};

/// The lines from `first_line` up to the next section.
struct TextSection {
  std::uint64_t first_line = 1;
  TextType type = TextType::unknown;

  bool operator==(const TextSection&) const = default;
};

/// What a file was taken for.
struct Classification {
  TextType type = TextType::unknown;
  /// A clause such as "it starts with #! and a shell's name". It is a literal, and never quotes the file.
  std::string_view reason;
  /// In file order. Empty unless parts of the file have another type than the whole.
  std::vector<TextSection> sections;
  /// One of its sections is job output.
  bool has_job_section = false;

  TextType type_at(std::uint64_t line) const;
  /// The type of whoever could have written the line. A job can print what looks like a prompt or a kernel
  /// log, so in a file that holds any job output, every line counts as job output.
  TextType witness_at(std::uint64_t line) const;
};

/// As JSON spells it: "job_output".
std::string_view name_of(TextType type);
std::optional<TextType> text_type_named(std::string_view name);
/// As people read it: "job output", "source code".
std::string_view in_words(TextType type);

/// Progress, a job's errors, its ranks and how its processes ended.
constexpr bool may_show_job(TextType type) {
  return type == TextType::unknown || type == TextType::job_output || type == TextType::scheduler_record;
}

/// Any event at all.
constexpr bool may_show_events(TextType type) {
  return may_show_job(type) || type == TextType::node_log || type == TextType::tool_output ||
         type == TextType::node_report || type == TextType::transcript;
}

/// How a job was launched and set up.
constexpr bool may_show_settings(TextType type) {
  return may_show_events(type) || type == TextType::launch_script || type == TextType::configuration;
}

/// Whether anything at all is read from text of this type.
constexpr bool is_evidence(TextType type) { return may_show_settings(type); }

/// Whether the node itself, or a tool that examined it, wrote the text. Whoever runs a job can write anything
/// into the job's output, so only such text proves something about a node by itself.
constexpr bool is_nodes_own(TextType type) {
  return type == TextType::node_log || type == TextType::tool_output;
}

}  // namespace gpuforensics::extract
