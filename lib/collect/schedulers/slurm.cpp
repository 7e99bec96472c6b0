#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "collect/command_text.hpp"
#include "collect/schedulers/records.hpp"
#include "collect/schedulers/registry.hpp"
#include "collect/schedulers/slurm_files.hpp"
#include "collect/this_machine.hpp"

namespace gpuforensics::collect {
namespace {

using SlurmRecords = std::vector<extract::SchedulerRecord>;

/// Times go in as UTC and come out as seconds since 1970, whatever the user's settings.
base::Process slurm_command(std::vector<std::string> argv) {
  return {.argv = std::move(argv), .environment = {{"SLURM_TIME_FORMAT", "%s"}, {"TZ", "UTC"}}};
}

std::string slurm_time(base::Time time) {
  return base::format_time(std::chrono::floor<std::chrono::seconds>(time), "%Y-%m-%dT%H:%M:%S");
}

/// A value that `scontrol show job` prints at the start of a line, and that may hold spaces.
std::string scontrol_value(std::string_view text, const std::string& key) {
  for (const std::string_view line : base::lines(text)) {
    if (base::trim(line).starts_with(key + "=")) return std::string(base::trim(line).substr(key.size() + 1));
  }
  return {};
}

std::string whole_job_id(const extract::SchedulerRecord& record) {
  return record.job.substr(0, record.job.find('+'));
}

bool is_running_record(const extract::SchedulerRecord& record) {
  return record.state == extract::TerminalState::running;
}

/// Accounting lags some seconds behind the controller, so a job that `has_just_ended` is waited for.
base::ProcessResult capture_accounting(const std::string& job, bool has_just_ended, const Context& context) {
  std::string format =
      "JobID,JobIDRaw,State,ExitCode,Start,End,NodeList,NTasks,AllocTRES,Partition,Timelimit,Cluster";
  const std::string known = context.run({.argv = {"sacct", "--helpformat"}}).out;
  for (const std::string_view newer : {"FailedNode", "StdOut", "StdErr"}) {
    if (base::has(base::words(known), newer)) format += fmt::format(",{}", newer);
  }
  // Free text comes last, since nothing escapes the separator.
  const base::Process sacct = slurm_command(
      {"sacct", "--duplicates", "--parsable2", "--jobs=" + job, "--format=" + format + ",WorkDir,JobName"});
  constexpr int most_waits = 8;
  for (int waits = 0; has_just_ended && waits < most_waits; ++waits) {
    const base::ProcessResult result = context.run(sacct);
    const SlurmRecords records = scheduler_records("sacct", result.out);
    if (!result.ok() || (!records.empty() && !is_running_record(records.back()))) break;
    context.pause(std::chrono::seconds(1));
  }
  return context.capture(sacct, workload_record("sacct.txt", "sacct"),
                         "Earlier attempts are known only to Slurm's accounting.");
}

/// An array's id brings all of its tasks, and a job's id an older job that once had the same number.
void keep_one_job(const std::string& job, SlurmRecords& records) {
  std::vector<std::string> ids;
  for (const auto& record : records) {
    if (whole_job_id(record) == job) {
      ids = {whole_job_id(record)};
      break;
    }
    ids.push_back(whole_job_id(record));
  }
  base::sort_unique(ids, base::natural_less);
  if (ids.size() > 1) {
    throw base::Error("--job",
                      fmt::format("job {} is an array of {}", job, base::counted(ids.size(), "task")),
                      fmt::format("Pick one, such as --job {}, or use --all-failed.", ids.front()));
  }
  std::erase_if(records, [&](const auto& record) { return whole_job_id(record) != ids.front(); });
  if (records.empty()) return;
  const std::string folder(records.back().details.get("work_dir"));
  std::erase_if(records, [&](const auto& record) { return record.details.get("work_dir") != folder; });
}

[[noreturn]] void refuse_unknown_job(const std::string& job, const base::ProcessResult& control,
                                     const base::ProcessResult& accounting) {
  if (control.status == 127 && accounting.status == 127) {
    throw base::Error("--job", "Slurm's scontrol and sacct are not in PATH",
                      "Run this on a login node; or give the job's logs as INPUT, its nodes with --nodes, or "
                      "another scheduler's workload_command in the configuration.");
  }
  if (control.ok()) {
    throw base::Error("--job", fmt::format("job {} has not started", job),
                      "Collect from it once it has run.");
  }
  if (!accounting.ok()) {
    throw base::Error("--job",
                      fmt::format("Slurm could not say what job {} was: {}", job,
                                  complaint(accounting.err, "sacct did not answer")),
                      "Name its nodes and time instead, as in --nodes gpu[01-04] --since 2h.");
  }
  throw base::Error("--job", fmt::format("Slurm knows no job {} that has run", job),
                    "Check the id with 'sacct -X', and that you may see the job.");
}

SlurmJob describe_job(const SlurmRecords& records, std::string_view control, const Context& context) {
  const extract::SchedulerRecord& latest = records.back();
  SlurmJob job{.id = whole_job_id(latest),
               .raw_id = std::string(latest.details.get("raw_id")),
               .name = latest.name,
               .work_dir = std::string(latest.details.get("work_dir"))};
  for (const auto& [key, detail] : {std::pair{"StdOut", "stdout"}, std::pair{"StdErr", "stderr"}}) {
    const std::string value = scontrol_value(control, key);
    job.outputs.push_back(value.empty() ? std::string(latest.details.get(detail)) : value);
  }
  std::erase(job.outputs, "");

  const auto field = [&](const std::string& name) {
    const auto result = context.run({.argv = {"sacct", "--allocations", "--noheader", "--parsable2",
                                              "--jobs=" + job.id, "--format=" + name}});
    return std::string(base::trim(result.out.substr(0, result.out.find('\n'))));
  };
  std::string uid;
  RE2::PartialMatch(scontrol_value(control, "UserId"), R"(^\S*\((\d+)\))", &uid);
  job.uid = base::parse_int(uid.empty() ? field("UID") : uid);
  job.submit_line = field("SubmitLine");
  job.script = capture_script(job, context);
  return job;
}

void capture_node_events(const Workload& workload, const Context& context) {
  const std::string nodes = base::format_hostlist(workload.hosts);
  context.capture(slurm_command({"scontrol", "show", "node", nodes}),
                  workload_record("nodes.txt", "slurm_nodes"));
  context.capture(slurm_command({"sacctmgr", "--parsable2", "show", "event", "nodes=" + nodes,
                                 "start=" + slurm_time(workload.window().since),
                                 "end=" + slurm_time(workload.window().until),
                                 "format=NodeName,TimeStart,TimeEnd,State,Reason"}),
                  workload_record("node-events.txt", "slurm_nodes"),
                  "An administrator can run this command.");
}

std::string surrounding_slurm_job() {
  const std::string array = variable("SLURM_ARRAY_JOB_ID");
  const std::string task = variable("SLURM_ARRAY_TASK_ID");
  return array.empty() || task.empty() ? variable("SLURM_JOB_ID") : array + "_" + task;
}

Workload slurm_workload(const std::string& job, const std::string& attempt, const Context& context) {
  if (!RE2::FullMatch(job, R"(\d+([_+]\d+)?)")) {
    throw base::Error("--job", fmt::format("'{}' is not a Slurm job id", job),
                      "Give one like 8812 or 8800_12. For Kubernetes use --k8s NAMESPACE/NAME.");
  }
  const base::Process show = slurm_command({"scontrol", "show", "job", job});
  const base::ProcessResult control = context.run(show);
  const bool is_running =
      base::contains(control.out, "JobState=RUNNING") || base::contains(control.out, "JobState=SUSPENDED");
  SlurmRecords current = scheduler_records("scontrol", control.out);
  keep_one_job(job, current);
  const base::ProcessResult accounting = capture_accounting(
      current.empty() ? job : whole_job_id(current.front()), !current.empty() && !is_running, context);
  SlurmRecords records = scheduler_records("sacct", accounting.out);
  keep_one_job(job, records);

  // While a job is completing, the controller lists only the nodes that are still busy, and after a requeue a
  // false start.
  const bool is_completing = base::contains(control.out, "JobState=COMPLETING");
  const bool is_shown = control.ok() && (!is_completing || records.empty());
  if (is_completing && !current.empty() && job == surrounding_slurm_job()) {
    base::append(current.front().hosts, base::expand_hostlist(variable("SLURM_JOB_NODELIST")));
  }
  if (is_shown) base::append(records, std::move(current));
  std::vector<Attempt> attempts = attempts_of(records);
  if (attempts.empty()) refuse_unknown_job(job, control, accounting);
  const bundle::Record shown = describe_run(workload_record("scontrol.txt", "scontrol"), show.argv, control);
  if (is_shown) {
    context.evidence.store(shown, control.out);
  } else {
    context.evidence.add_gap(
        as_gap(shown, Status::skipped, "the controller no longer has the job as it ran", ""));
  }

  const SlurmJob details = describe_job(records, control.out, context);
  Workload workload{.scheduler = "slurm",
                    .id = details.id,
                    .slurm_id = details.raw_id,
                    .job_variable = "SLURM_JOB_ID",
                    .job_value = details.raw_id};
  choose_attempts(attempts, attempt, workload);
  if (control.ok() && !is_running) workload.running_on.clear();
  workload.is_our_own = variable("SLURM_JOB_ID") == details.raw_id && !variable("SLURMD_NODENAME").empty();
  workload.owner = details.uid;
  workload.work_dir = details.work_dir;
  find_job_files(details, attempts.size(), workload, context);
  capture_node_events(workload, context);
  return workload;
}

std::vector<std::string> failed_slurm_jobs(Window window, bool all_users, const Context& context) {
  std::vector<std::string> argv{"sacct",
                                "--duplicates",
                                "--allocations",
                                "--noheader",
                                "--parsable2",
                                "--format=JobID",
                                "--state=FAILED,NODE_FAIL,BOOT_FAIL,OUT_OF_MEMORY,TIMEOUT,DEADLINE",
                                "--starttime=" + slurm_time(window.since),
                                "--endtime=" + slurm_time(window.until)};
  if (all_users) argv.emplace_back("--allusers");
  const base::ProcessResult result = context.run(slurm_command(argv));
  if (!result.ok()) {
    throw base::Error("--all-failed", "cannot list the failed jobs: " + describe_run({}, argv, result).reason,
                      "It needs Slurm with accounting.");
  }
  std::vector<std::string> jobs;
  for (const std::string_view id : base::words(result.out)) {
    if (!base::contains(id, "[")) jobs.emplace_back(id.substr(0, id.find('+')));
  }
  base::sort_unique(jobs, base::natural_less);
  return jobs;
}

class SlurmScheduler : public Scheduler {
 public:
  std::string_view name() const override { return "slurm"; }
  std::string_view title() const override { return "Slurm"; }
  bool is_present(const Config& /*config*/) const override {
    return is_installed("scontrol") || is_installed("sacct");
  }
  bool is_job_id(std::string_view text) const override { return RE2::FullMatch(text, R"(\d+([_+]\d+)?)"); }
  std::string surrounding_job() const override { return surrounding_slurm_job(); }

  std::vector<ListedJob> list_jobs(const JobQuery& query, const Context& context) const override {
    std::vector<ListedJob> jobs;
    for (std::string& id : failed_slurm_jobs(query.window, query.all_users, context))
      jobs.push_back({.id = std::move(id)});
    return jobs;
  }

  Workload describe(const JobChoice& job, const Context& context) const override {
    return slurm_workload(job.id, job.attempt, context);
  }
};

}  // namespace

const Scheduler& slurm_scheduler() {
  static const SlurmScheduler scheduler;
  return scheduler;
}

}  // namespace gpuforensics::collect
