#include "extract/log/testimony.hpp"

#include "base/text.hpp"
#include "extract/classify/line_forms.hpp"

namespace gpuforensics::extract {

namespace {

/// Any user can write to the syslog, and sudo records the commands that search it. Besides the kernel, only
/// the daemons of the network and of GPFS report such events.
bool is_anothers_line(const PatternMatch& match, std::string_view line) {
  if (match.pattern->artifact != "kernel_log" || match.pattern->kind.role == Role::fact) return false;
  const std::string_view program = syslog_program(line);
  return !program.empty() && program != "kernel" &&
         !base::starts_with_any(program, {"systemd-", "NetworkManager", "mmfs"});
}

}  // namespace

TextType admitted_type(const Classification& file, std::uint64_t line) {
  return file.type == TextType::node_log ? TextType::unknown : file.type_at(line);
}

void keep_testimony(TextType type, std::vector<Message>& messages) {
  for (Message& message : messages) {
    std::erase_if(message.matches, [&](const PatternMatch& match) {
      return is_anothers_line(match, messages.front().line.text);
    });
  }
  if (may_show_job(type)) return;
  if (!may_show_events(type)) messages.clear();
  for (Message& message : messages) {
    scan::Line& line = message.line;
    line.rank = {};
    line.local_rank = {};
    line.task = {};
    line.cuda_device = {};
    const bool may_be_kernels = type == TextType::node_log || line.from_kernel;
    std::erase_if(message.matches, [&](const PatternMatch& match) {
      return !match.pattern->kind.on_node || (match.pattern->artifact == "kernel_log" && !may_be_kernels);
    });
  }
}

std::vector<Message> unmatched_messages(std::string_view line, const scan::Peeler& peeler) {
  std::vector<scan::Line> pieces;
  peeler.split_messages(line, pieces);
  return messages_of(pieces);
}

}  // namespace gpuforensics::extract
