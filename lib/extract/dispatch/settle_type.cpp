#include "extract/dispatch/settle_type.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>
#include <utility>

#include "base/text.hpp"
#include "extract/classify/file_names.hpp"
#include "extract/classify/line_forms.hpp"
#include "scan/line.hpp"

namespace gpuforensics::extract {
namespace {

bool has_any_format(const Findings& findings, std::initializer_list<const char*> formats) {
  return std::any_of(formats.begin(), formats.end(),
                     [&](const char* format) { return findings.types.contains(format); });
}

bool describes_node(const Catalogue& catalogue, const Event& event) {
  const Pattern* pattern = catalogue.find(event.kind);
  return pattern != nullptr && pattern->kind.on_node;
}

/// A script or a configuration file says how a job was meant to run, and nothing about what happened.
void keep_only_settings(Findings& findings) {
  findings.events.clear();
  findings.job = {};
  findings.log = {.lines = findings.log.lines};
  for (auto& [host, node] : findings.nodes) node = {.settings = std::move(node.settings)};
  std::erase_if(findings.nodes, [](const auto& node) { return node.second.settings.empty(); });
  std::erase_if(findings.types, [](const std::string& format) {
    return format != "environment" && format != "launch_command";
  });
}

void forget_job(const Catalogue& catalogue, Findings& findings) {
  std::erase_if(findings.events, [&](const Event& event) { return !describes_node(catalogue, event); });
  findings.types.erase("job_log");
  findings.log.traces.clear();
  findings.log.restarts.clear();
  findings.log.runs.clear();
  for (WriterSummary& writer : findings.log.writers) writer.steps.clear();
}

/// What the job's lines in a file that starts as a syslog or a kernel log amount to.
enum class JobLines {
  none,     // only the errors of the node's own programs, such as a package manager's traceback
  carried,  // a job or its scheduler logs through the syslog
  bare,     // it is a job's output that starts with a copy of the node's log
};

JobLines job_lines_in_node_log(const Catalogue& catalogue, const Findings& findings) {
  JobLines found = JobLines::none;
  for (const Event& event : findings.events) {
    const Pattern* pattern = catalogue.find(event.kind);
    if (pattern == nullptr || pattern->artifact != "job_log" || pattern->whole_line || pattern->routine)
      continue;
    if (!has_system_log_prefix(event.citation.text)) return JobLines::bare;
    if (pattern->speaker != Pattern::Speaker::process) found = JobLines::carried;
  }
  for (const WriterSummary& writer : findings.log.writers) {
    if (!writer.steps.empty() && !has_system_log_prefix(writer.last_step.text)) return JobLines::bare;
    if (writer.place.rank || writer.place.cuda_device) found = JobLines::carried;
  }
  return found;
}

bool is_from_kernel(const Findings& findings) {
  const auto has_prefix = [](const Event& event) {
    return has_system_log_prefix(event.citation.text) || scan::unwrap(event.citation.text).from_kernel;
  };
  return findings.artifact.origin == bundle::Origin::probe || findings.events.empty() ||
         std::any_of(findings.events.begin(), findings.events.end(), has_prefix);
}

/// The type that the formats in a file give it.
Classification type_by_formats(const Findings& findings) {
  const TextType named = type_by_name(findings.artifact.name);
  if (has_any_format(findings, {"job_log"})) return {TextType::job_output, "it has a job's lines"};
  if (has_any_format(findings, {"flight_recorder", "torchrun_error", "nccl_ras", "nccl_tests"}))
    return {TextType::job_output, "it is a dump or a report that a job wrote"};
  if (named == TextType::job_output && !findings.types.empty())
    return {TextType::job_output, "it is named as schedulers and launchers name a job's output"};
  if (has_any_format(findings, {"sacct", "scontrol", "slurm_nodes", "pbs", "pbs_nodes", "lsf", "lsf_nodes",
                                "kubernetes", "workload"}))
    return {TextType::scheduler_record, "it has a scheduler's format"};
  if (has_any_format(findings, {"recipe", "lock"}))
    return {TextType::configuration, "it is a recipe or a lock file"};
  if (has_any_format(findings, {"kernel_log"})) {
    if (named == TextType::node_log || is_from_kernel(findings))
      return {TextType::node_log, "it has the kernel's messages"};
    return {TextType::unknown, "it has the kernel's words, but neither its prefix nor a kernel log's name"};
  }
  const auto is_log = [](const std::string& format) { return format.ends_with("_log"); };
  if (std::any_of(findings.types.begin(), findings.types.end(), is_log))
    return {TextType::node_log, "it has the messages of a node's service"};
  if (!findings.types.empty()) return {TextType::tool_output, "it has a known tool's format"};
  return findings.text;
}

/// A log that no source's rule knows is a job's output if it shows progress, or if it is named as a log and
/// its last words are results, or of an error or of completion.
bool looks_like_job_output(const Findings& findings) {
  const auto& runs = findings.log.runs;
  if (runs.empty() || !findings.types.empty()) return false;
  if (std::any_of(runs.begin(), runs.end(),
                  [](const RunSummary& run) { return !run.activity.progress.empty(); }))
    return true;
  constexpr std::size_t last_lines = 8;
  const std::vector<std::uint64_t>& lines = runs.back().activity.lines;
  const std::uint64_t end = lines.size() > last_lines ? lines[lines.size() - last_lines] : 0;
  const auto is_ending = [end](const Event& event) {
    return event.last_line >= end && (event.kind.starts_with("log.") || event.kind == "job.closing_words" ||
                                      event.kind == "tracker.closed");
  };
  return is_named_as_log(findings.artifact.name) &&
         (runs.back().has_results || std::any_of(findings.events.begin(), findings.events.end(), is_ending));
}

/// Many jobs print nvidia-smi or their variables before they train. A tool's counters rise too, so it takes
/// the words of training to tell such a log from the tool's own output.
bool shows_training(const Findings& findings) {
  return std::any_of(findings.log.runs.begin(), findings.log.runs.end(), [](const RunSummary& run) {
    const std::string& line = run.last_progress.text;
    return base::contains_any(base::lower(line), {"loss", "epoch", "step", "%|"}) &&
           !has_system_log_prefix(line);
  });
}

void settle_sections(Classification& text, TextType of_the_rest) {
  for (TextSection& section : text.sections) {
    if (section.type == TextType::unknown) section.type = of_the_rest;
    text.has_job_section |= section.type == TextType::job_output;
  }
}

}  // namespace

void settle_type(const Catalogue& catalogue, Findings& findings) {
  Classification& text = findings.text;
  if (!may_show_events(text.type)) return keep_only_settings(findings);
  // Readers of tool output see the whole file, so their events are dropped here where a section's type may
  // not show any.
  std::erase_if(findings.events,
                [&](const Event& event) { return !may_show_events(text.type_at(event.citation.line)); });

  if (text.type != TextType::node_log && shows_training(findings)) findings.types.insert("job_log");
  if (text.type == TextType::node_report) {
    forget_job(catalogue, findings);
  } else if (text.type == TextType::transcript) {
    const auto is_open = [](const TextSection& section) { return section.type == TextType::unknown; };
    const bool has_room_for_job = std::any_of(text.sections.begin(), text.sections.end(), is_open);
    if (!has_room_for_job) findings.types.erase("job_log");
    const bool has_job = type_by_formats(findings).type == TextType::job_output;
    settle_sections(text, has_job ? TextType::job_output : TextType::tool_output);
  } else if (text.type == TextType::node_log) {
    const JobLines job_lines = job_lines_in_node_log(catalogue, findings);
    if (job_lines == JobLines::none) forget_job(catalogue, findings);
    if (job_lines == JobLines::bare) text = {TextType::job_output, "a job's lines follow the kernel's"};
  } else if (text.type == TextType::unknown) {
    Classification settled = type_by_formats(findings);
    if (looks_like_job_output(findings)) settled = {TextType::job_output, "it shows progress or an ending"};
    text.type = settled.type;
    if (text.sections.empty()) text.reason = settled.reason;
    settle_sections(text, text.type);
  }

  if (text.type == TextType::job_output && findings.types.empty()) findings.types.insert("job_log");
  for (Event& event : findings.events) {
    const bool is_carried = text.type == TextType::node_log && !describes_node(catalogue, event);
    event.text_type = is_carried ? TextType::job_output : text.witness_at(event.citation.line);
  }
}

}  // namespace gpuforensics::extract
