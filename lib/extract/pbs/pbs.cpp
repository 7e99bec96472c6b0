#include "extract/pbs/pbs.hpp"

#include <re2/re2.h>

#include <set>

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "extract/toolkit/source_text.hpp"

namespace gpuforensics::extract::job {
namespace {

/// An exit status below zero is PBS's own. These are the JOB_EXEC_ numbers of OpenPBS's job.h.
enum PbsExit : std::int64_t {
  pbs_rerun = -11,
  pbs_checkpointed = -12,
  pbs_other_node_failed = -14,
  pbs_requeued_for_restart = -15,
  pbs_first_node_failed = -20,
  pbs_over_cpus_burst = -24,
  pbs_over_cpus_sum = -25,
  pbs_over_virtual_memory = -26,
  pbs_over_memory = -27,
  pbs_over_cpu_time = -28,
  pbs_over_walltime = -29,
  // 256 and the signal that ended the script.
  pbs_killed = 265,
  pbs_terminated = 271,
};

/// The substate of a finished job that was deleted.
constexpr std::string_view pbs_deleted_substate = "91";

/// "02:10:00".
std::optional<std::chrono::seconds> pbs_duration(std::string_view text) {
  static const RE2 form(R"((\d{1,6}):(\d\d):(\d\d))");
  int hours = 0;
  int minutes = 0;
  int seconds = 0;
  if (!RE2::FullMatch(text, form, &hours, &minutes, &seconds)) return std::nullopt;
  return std::chrono::hours(hours) + std::chrono::minutes(minutes) + std::chrono::seconds(seconds);
}

/// From "gpu01/0*8+gpu02/0*8", or else from "(gpu01[0]:ncpus=4+gpu01[1]:ncpus=4)+(gpu02:ncpus=8)". The script
/// runs on the first.
std::vector<std::string> pbs_hosts(const PbsRun& run) {
  const std::string list = run["exec_host"].empty() ? run["exec_vnode"] : run["exec_host"];
  std::vector<std::string> hosts;
  std::set<std::string> seen;
  for (std::string_view chunk : base::split(list, '+')) {
    if (chunk.starts_with('(')) chunk.remove_prefix(1);
    std::string host = base::short_host(base::trim(chunk.substr(0, chunk.find_first_of("/:[)"))));
    if (!host.empty() && seen.insert(host).second) hosts.push_back(std::move(host));
  }
  return hosts;
}

BatchEnding pbs_ending_of_status(std::int64_t status) {
  using enum TerminalState;
  using enum BatchEnding::Cause;
  switch (status) {
    case 0:
      return {completed};
    case pbs_over_walltime:
    case pbs_over_cpu_time:
      return {timeout};
    case pbs_over_memory:
    case pbs_over_virtual_memory:
      return {failed, memory_limit};
    case pbs_over_cpus_burst:
    case pbs_over_cpus_sum:
      return {failed, other_limit, "ncpus"};
    case pbs_first_node_failed:
      return {node_fail, first_host_lost};
    case pbs_other_node_failed:
      return {node_fail};
    case pbs_rerun:
    case pbs_checkpointed:
    case pbs_requeued_for_restart:
      return {preempted};
    default:
      return {failed};
  }
}

BatchEnding pbs_ending(const PbsRun& run) {
  using enum TerminalState;
  const std::string state = run["job_state"];
  if (state == "R" || state == "S" || state == "U") return {running};
  const std::optional<std::int64_t> status = base::parse_int(run["exit_status"]);
  if (status && *status < 0) return pbs_ending_of_status(*status);

  // The status of a script that was signalled says nothing of why.
  const auto used = pbs_duration(run["resources_used.walltime"]);
  const auto allowed = pbs_duration(run["resource_list.walltime"]);
  const bool was_signalled = status == pbs_terminated || status == pbs_killed;
  if (base::contains(run.kill_message, "walltime") || (was_signalled && used && allowed && *used >= *allowed))
    return {timeout};
  if (status != 0 && base::contains(run.kill_message, "mem"))
    return {failed, BatchEnding::Cause::memory_limit};
  if (run.was_deleted || run["substate"] == pbs_deleted_substate ||
      base::contains(run["comment"], " and terminated"))
    return {cancelled};
  if (run.was_rerun) return {status.value_or(0) == 0 || was_signalled ? preempted : failed};
  if (!status) return {state == "E" ? running : unknown};
  // Where nothing tells, it is nearly always qdel that sends the signal.
  return was_signalled && run["substate"].empty() ? BatchEnding{cancelled} : pbs_ending_of_status(*status);
}

/// Versions before 2021 have no obittime, and Torque calls it comp_time.
base::Stamp pbs_end(const PbsRun& run, base::Stamp start) {
  for (const char* name : {"obittime", "comp_time"}) {
    if (const base::Stamp stamp = read_stamp(run[name])) return stamp;
  }
  const auto used = pbs_duration(run["resources_used.walltime"]);
  if (!start || !used) return read_stamp(run["mtime"]);
  start.value += *used;
  return start;
}

}  // namespace

std::string PbsRun::operator[](std::string_view name) const {
  const std::string* value = base::lookup(attributes, name);
  return value != nullptr ? *value : "";
}

void report_pbs_run(const PbsRun& run, Findings& findings) {
  findings.types.insert("pbs");
  const bool is_whole_array = base::contains(run.id, "[]");
  std::vector<std::string> hosts = pbs_hosts(run);
  if (is_whole_array || (hosts.empty() && run["exit_status"].empty())) return;

  const BatchEnding ending = pbs_ending(run);
  SchedulerRecord record{run.citation, "pbs", batch_job_id(run.id), run["job_name"]};
  record.start = read_stamp(run["stime"].empty() ? run["start_time"] : run["stime"]);
  const bool has_ended = ending.state != TerminalState::running && ending.state != TerminalState::unknown;
  if (has_ended) record.end = pbs_end(run, record.start);
  if (const auto runs = base::numbered<int>(base::parse_int(run["run_count"])); runs && *runs > 0)
    record.restarts = *runs - 1;
  record.hosts = std::move(hosts);
  record.gpus = base::numbered<int>(base::parse_int(run["resource_list.ngpus"]));

  // A path is written "host:/path".
  const auto path = [&](std::string_view name) { return run[name].substr(run[name].find(':') + 1); };
  const std::string status = has_ended ? run["exit_status"] : "";
  const std::string state = ending.state == TerminalState::timeout ? "time limit"
                            : status.empty()                       ? (has_ended ? "ended" : "running")
                                                                   : "exit " + status;
  const std::string arguments = run["submit_arguments"];
  const std::string owner = run["job_owner"];
  record.details = {{"full_id", run.id},
                    {"state", state},
                    {"exit_code", status},
                    {"user", owner.substr(0, owner.find('@'))},
                    {"partition", run["queue"]},
                    {"time_limit", run["resource_list.walltime"]},
                    {"stdout", path("output_path")},
                    {"stderr", path("error_path")},
                    {"submit_line", arguments.empty() ? "" : "qsub " + arguments}};
  const std::string variables = run["variable_list"];
  for (const std::string_view entry : pbs_variables(variables)) {
    if (entry.starts_with("PBS_O_WORKDIR="))
      record.details.set("work_dir", entry.substr(entry.find('=') + 1));
  }
  report_batch_run(std::move(record), ending, "PBS", findings);
}

std::vector<std::string_view> pbs_variables(std::string_view list) {
  std::vector<std::string_view> entries;
  std::size_t start = 0;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i] == '\\') {
      ++i;
    } else if (list[i] == ',') {
      entries.push_back(list.substr(start, i - start));
      start = i + 1;
    }
  }
  if (start < list.size()) entries.push_back(list.substr(start));
  return entries;
}

}  // namespace gpuforensics::extract::job
