#include "extract/slurm/slurm.hpp"

#include <algorithm>
#include <utility>

#include "base/cursor.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "extract/toolkit/source_text.hpp"

namespace gpuforensics::extract::job {
namespace {

/// `state` may be cut short, as "OUT_OF_ME+", or go on, as "CANCELLED by 1001".
bool is_state(std::string_view state, std::string_view name) {
  const std::string_view word = base::take_while(state, [](char c) { return base::is_upper(c) || c == '_'; });
  return word == name || (state.starts_with('+') && word.size() > 3 && name.starts_with(word));
}

TerminalState slurm_state(std::string_view state) {
  using enum TerminalState;
  static constexpr std::pair<std::string_view, TerminalState> states[] = {
      {"COMPLETED", completed}, {"FAILED", failed},       {"OUT_OF_MEMORY", failed},
      {"RUNNING", running},     {"COMPLETING", running},  {"SUSPENDED", running},
      {"CANCELLED", cancelled}, {"TIMEOUT", timeout},     {"DEADLINE", timeout},
      {"PREEMPTED", preempted}, {"NODE_FAIL", node_fail}, {"BOOT_FAIL", node_fail}};
  for (const auto& [name, meaning] : states) {
    if (is_state(state, name)) return meaning;
  }
  return unknown;
}

/// From "cpu=384,gres/gpu=32,node=4".
std::optional<int> allocated_gpus(std::string_view resources) {
  std::optional<int> typed;
  for (const std::string_view resource : base::split(resources, ',')) {
    const auto count = base::numbered<int>(base::parse_int(resource.substr(resource.find('=') + 1)));
    if (resource.starts_with("gres/gpu=")) return count;
    if (resource.starts_with("gres/gpu:")) typed = count;
  }
  return typed;
}

SchedulerRecord slurm_record(const SlurmFields& field, const Citation& citation,
                             std::vector<std::string> hosts) {
  SchedulerRecord record{citation, "slurm", field("JobID"), field("JobName"), field("Cluster")};
  record.is_batch_job = true;
  record.state = slurm_state(field("State"));
  record.start = read_stamp(field("Start"));
  // Until a job ends, scontrol shows its time limit as its end.
  if (record.state != TerminalState::running) record.end = read_stamp(field("End"));
  record.restarts = base::numbered<int>(base::parse_int(field("Restarts")));
  record.hosts = std::move(hosts);
  record.tasks = base::numbered<int>(base::parse_int(field("NTasks")));
  record.gpus = allocated_gpus(field("AllocTRES"));
  static constexpr std::pair<std::string_view, std::string_view> details[] = {{"state", "State"},
                                                                              {"exit_code", "ExitCode"},
                                                                              {"raw_id", "JobIDRaw"},
                                                                              {"command", "Command"},
                                                                              {"work_dir", "WorkDir"},
                                                                              {"stdout", "StdOut"},
                                                                              {"stderr", "StdErr"},
                                                                              {"partition", "Partition"},
                                                                              {"reason", "Reason"},
                                                                              {"time_limit", "Timelimit"},
                                                                              {"failed_node", "FailedNode"},
                                                                              {"batch_host", "BatchHost"},
                                                                              {"user", "User"}};
  for (const auto& [name, source] : details) {
    std::string value = field(source);
    if (value != "None" && value != "(null)") record.details.set(name, std::move(value));
  }
  return record;
}

/// sacct shows OUT_OF_MEMORY for both a job and its step. Only one event is kept, the step's, which says
/// more.
void report_out_of_memory(Event event, Findings& findings) {
  Event* last = findings.events.empty() ? nullptr : &findings.events.back();
  const bool repeats = last != nullptr && last->kind == event.kind &&
                       last->fields.get("job") == event.fields.get("job") && !last->fields.has("step");
  if (repeats) findings.events.pop_back();
  findings.events.push_back(std::move(event));
}

std::uint64_t hosts_in_long_records(const Findings& findings) {
  std::uint64_t hosts = 0;
  for (const SchedulerRecord& record : findings.job.records)
    hosts += record.hosts.size() > base::long_hostlist ? record.hosts.size() : 0;
  return hosts;
}

}  // namespace

std::vector<std::string> read_node_list(std::string_view list, const base::Limits& limits,
                                        Findings& findings) {
  if (list.empty() || list.starts_with('(') || list.starts_with("None")) return {};
  std::string problem = "a list of nodes was cut to fit its column (sacct -P prints it whole)";
  if (!list.ends_with('+')) {
    try {
      std::uint64_t used = base::count_hostlist(list, limits.hosts) > base::long_hostlist
                               ? hosts_in_long_records(findings)
                               : 0;
      return base::expand_one_of_many(list, limits.hosts, used);
    } catch (const base::Error& error) {
      problem = error.cause();
    }
  }
  if (findings.problems.empty()) findings.problems.push_back(std::move(problem));
  return {};
}

void report_slurm_job(const SlurmFields& field, const Citation& citation, const base::Limits& limits,
                      Findings& findings) {
  const std::string id = field("JobID");
  const std::string job = id.substr(0, id.find('.'));
  const std::string step = id.substr(std::min(id.size(), job.size() + 1));
  const bool out_of_memory = is_state(field("State"), "OUT_OF_MEMORY");
  if (!step.empty() && !out_of_memory) return;

  std::vector<std::string> hosts = read_node_list(field("NodeList"), limits, findings);
  const auto event_of = [&](std::string kind) {
    Event event =
        make_event(std::move(kind), citation, read_stamp(field("End")), {{"job", job}, {"step", step}});
    if (event.stamp) event.stamp_text = field("End");
    return event;
  };
  if (out_of_memory) {
    Event event = event_of("sacct.out_of_memory");
    // The batch and extern steps are charged for the whole job, so their node is not the guilty one.
    if (hosts.size() == 1 && step != "batch" && step != "extern") event.place.host = hosts.front();
    report_out_of_memory(std::move(event), findings);
  }
  if (!step.empty()) return;
  for (std::string& host : read_node_list(field("FailedNode"), limits, findings)) {
    findings.events.push_back(event_of("sacct.failed_node"));
    findings.events.back().place.host = std::move(host);
  }
  // A job that waits in the queue, even to run again, is no attempt. Nor is the copy that a cluster of a
  // federation gives up when another one runs the job.
  if (!is_state(field("State"), "PENDING") && !is_state(field("State"), "REVOKED"))
    findings.job.records.push_back(slurm_record(field, citation, std::move(hosts)));
}

}  // namespace gpuforensics::extract::job
