#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "collect/command_text.hpp"
#include "collect/schedulers/records.hpp"
#include "collect/schedulers/registry.hpp"
#include "collect/schedulers/slurm_client.hpp"
#include "collect/schedulers/slurm_files.hpp"
#include "collect/this_machine.hpp"

namespace gpuforensics::collect {
namespace {

/// A value that `scontrol show job` prints at the start of a line, and that may hold spaces.
std::string scontrol_value(std::string_view text, const std::string& key) {
  for (const std::string_view line : base::lines(text)) {
    if (base::trim(line).starts_with(key + "=")) return std::string(base::trim(line).substr(key.size() + 1));
  }
  return {};
}

bool is_running_record(const extract::SchedulerRecord& record) {
  return record.state == extract::TerminalState::running;
}

/// The cluster that last ran a job of a federation, or "" for any other job. Slurm's clients look only at the
/// local cluster, which has a job that a sibling ran only as REVOKED.
std::string federated_cluster_of(const std::string& job, const Context& context) {
  // The bits above the lowest 26 name the cluster that a federated job was submitted to.
  constexpr std::int64_t first_federated_id = std::int64_t{1} << 26;
  if (base::parse_int(job.substr(0, job.find_first_of("_+"))).value_or(0) < first_federated_id) return {};
  const std::string clusters = context
                                   .run(slurm_command({"sacct", "--federation", "--allocations", "--noheader",
                                                       "--parsable2", "--jobs=" + job, "--format=Cluster"}))
                                   .out;
  const std::vector<std::string_view> names = base::words(clusters);
  return names.empty() ? "" : std::string(names.back());
}

/// Accounting lags some seconds behind the controller, so a job that `has_just_ended` is waited for.
base::ProcessResult capture_accounting(const std::string& job, bool is_federated, bool has_just_ended,
                                       const Context& context) {
  std::string format =
      "JobID,JobIDRaw,State,ExitCode,Start,End,NodeList,NTasks,AllocTRES,Partition,Timelimit,Cluster";
  const std::string known = context.run({.argv = {"sacct", "--helpformat"}}).out;
  for (const std::string_view newer : {"FailedNode", "StdOut", "StdErr"}) {
    if (base::has(base::words(known), newer)) format += fmt::format(",{}", newer);
  }
  // Free text comes last, since nothing escapes the separator.
  base::Process sacct = slurm_command(
      {"sacct", "--duplicates", "--parsable2", "--jobs=" + job, "--format=" + format + ",WorkDir,JobName"});
  // A requeue can move the job to another cluster.
  if (is_federated) sacct.argv.emplace_back("--federation");
  constexpr int most_waits = 8;
  for (int waits = 0; has_just_ended && waits < most_waits; ++waits) {
    const base::ProcessResult result = context.run(sacct);
    const SchedulerRecords records = scheduler_records("sacct", result.out);
    if (!result.ok() || (!records.empty() && !is_running_record(records.back()))) break;
    context.pause(std::chrono::seconds(1));
  }
  return context.capture(sacct, workload_record("sacct.txt", "sacct"),
                         "Earlier attempts are known only to Slurm's accounting.");
}

/// The record that describes the job: the latest attempt's. The script of a heterogeneous job runs in its
/// first component, whose id names the output file.
const extract::SchedulerRecord& leading_record(const SchedulerRecords& records) {
  const auto leader = std::find_if(records.rbegin(), records.rend(), [](const auto& record) {
    return record.job == whole_job_id(record) || record.job.ends_with("+0");
  });
  return leader != records.rend() ? *leader : records.back();
}

/// An array's id brings all of its tasks, and a job's id an older job that once had the same number.
void keep_one_job(const std::string& job, SchedulerRecords& records) {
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
  const extract::SchedulerRecord leader = leading_record(records);
  std::erase_if(records, [&](const auto& record) {
    return record.job == leader.job && record.details.get("work_dir") != leader.details.get("work_dir");
  });
}

[[noreturn]] void refuse_unknown_job(const std::string& job, const base::ProcessResult& control,
                                     const base::ProcessResult& accounting) {
  if (control.ok()) {
    throw base::Error("--job", fmt::format("job {} has not started", job),
                      "Collect from it once it has run.");
  }
  if (!accounting.ok()) {
    throw base::Error(
        "--job",
        fmt::format("Slurm could not say what job {} was ({}; {})", job,
                    complaint(control.err, "scontrol did not answer"),
                    complaint(accounting.err, "sacct did not answer")),
        fmt::format("Start from its log instead: gpuforensics collect slurm-{}.out --via auto", job));
  }
  throw base::Error("--job", fmt::format("Slurm knows no job {} that has run", job),
                    "Check the id with 'sacct -X', and that you may see the job.");
}

SlurmJob describe_job(const SchedulerRecords& records, std::string_view control, const std::string& cluster,
                      const Context& context) {
  const extract::SchedulerRecord& latest = leading_record(records);
  SlurmJob job{.id = whole_job_id(latest),
               .raw_id = std::string(latest.details.get("raw_id")),
               .cluster = cluster,
               .name = latest.name,
               .work_dir = std::string(latest.details.get("work_dir"))};
  for (const auto& [key, detail] : {std::pair{"StdOut", "stdout"}, std::pair{"StdErr", "stderr"}}) {
    const std::string value = scontrol_value(control, key);
    job.outputs.push_back(value.empty() ? std::string(latest.details.get(detail)) : value);
  }
  std::erase(job.outputs, "");

  const auto field = [&](const std::string& name) {
    const auto result = context.run(slurm_command(
        {"sacct", "--allocations", "--noheader", "--parsable2", "--jobs=" + job.id, "--format=" + name},
        cluster));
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
  context.capture(slurm_command({"scontrol", "show", "node", nodes}, workload.slurm_cluster),
                  workload_record("nodes.txt", "slurm_nodes"));
  base::Process events = slurm_command({"sacctmgr", "--parsable2", "show", "event", "nodes=" + nodes,
                                        "start=" + slurm_time(workload.window().since),
                                        "end=" + slurm_time(workload.window().until),
                                        "format=NodeName,TimeStart,TimeEnd,State,Reason"});
  if (!workload.slurm_cluster.empty()) events.argv.push_back("clusters=" + workload.slurm_cluster);
  context.capture(events, workload_record("node-events.txt", "slurm_nodes"),
                  "An administrator can run this command.");
}

std::string surrounding_slurm_job() {
  const std::string array = variable("SLURM_ARRAY_JOB_ID");
  const std::string task = variable("SLURM_ARRAY_TASK_ID");
  return array.empty() || task.empty() ? variable("SLURM_JOB_ID") : array + "_" + task;
}

/// A component of a heterogeneous job has an id of its own, "8813" or "8812+1", under which Slurm tells of it
/// alone. Any other id is returned as it is.
std::string heterogeneous_leader(const std::string& job, const base::ProcessResult& control,
                                 const Context& context) {
  SchedulerRecords records = scheduler_records("scontrol", control.out);
  if (records.empty()) {
    records = scheduler_records("sacct", context
                                             .run(slurm_command({"sacct", "--allocations", "--parsable2",
                                                                 "--jobs=" + job, "--format=JobID,State"}))
                                             .out);
  }
  return !records.empty() && base::contains(records.front().job, "+") ? whole_job_id(records.front()) : job;
}

Workload slurm_workload(const std::string& asked, const std::string& attempt, const Context& context) {
  const std::string cluster = federated_cluster_of(asked, context);
  base::Process show = slurm_command({"scontrol", "show", "job", asked}, cluster);
  base::ProcessResult control = context.run(show);
  const std::string job = heterogeneous_leader(asked, control, context);
  if (job != asked) {
    show.argv.back() = job;
    control = context.run(show);
  }
  const bool is_running =
      base::contains(control.out, "JobState=RUNNING") || base::contains(control.out, "JobState=SUSPENDED");
  SchedulerRecords current = scheduler_records("scontrol", control.out);
  keep_one_job(job, current);
  const base::ProcessResult accounting =
      capture_accounting(current.empty() ? job : whole_job_id(current.front()), !cluster.empty(),
                         !current.empty() && !is_running, context);
  SchedulerRecords records = scheduler_records("sacct", accounting.out);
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

  const SlurmJob details = describe_job(records, control.out, cluster, context);
  Workload workload{.scheduler = "slurm",
                    .id = details.id,
                    .slurm_id = details.raw_id,
                    .slurm_cluster = cluster,
                    .job_variable = "SLURM_JOB_ID",
                    .job_value = details.raw_id};
  choose_attempts(attempts, attempt, workload);
  if (control.ok() && !is_running) workload.running_on.clear();
  workload.is_our_own = variable("SLURM_JOB_ID") == details.raw_id && !variable("SLURMD_NODENAME").empty();
  workload.cancel_command = {"scancel", details.id};
  workload.work_dir = details.work_dir;
  find_job_files(details, attempts.size(), workload, context);
  capture_node_events(workload, context);
  return workload;
}

class SlurmScheduler : public Scheduler {
 public:
  std::string_view name() const override { return "slurm"; }
  std::string_view title() const override { return "Slurm"; }
  bool is_present(const Config& /*config*/) const override {
    return base::is_on_path("scontrol") || base::is_on_path("sacct");
  }
  bool is_job_id(std::string_view text) const override { return RE2::FullMatch(text, R"(\d+([_+]\d+)?)"); }
  std::string surrounding_job() const override { return surrounding_slurm_job(); }
  std::string evidence_id(const std::string& id) const override { return id.substr(0, id.find('+')); }

  std::vector<ListedJob> list_jobs(const JobQuery& query, const Context& context) const override {
    return list_slurm_jobs(query, context);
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
