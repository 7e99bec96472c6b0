#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "collect/command_text.hpp"
#include "collect/schedulers/batch_job.hpp"
#include "collect/schedulers/pbs_files.hpp"
#include "collect/schedulers/records.hpp"
#include "collect/schedulers/registry.hpp"
#include "collect/this_machine.hpp"
#include "extract/toolkit/source_text.hpp"

// OpenPBS and PBS Professional.
namespace gpuforensics::collect {
namespace {

using extract::job::PbsRun;

struct QstatAnswer {
  std::vector<std::string> argv;
  base::ProcessResult result;
  std::vector<PbsRun> jobs;
};

QstatAnswer run_qstat(const std::vector<std::string>& ids, bool with_history, const Context& context) {
  QstatAnswer answer{.argv = {"qstat", "-f"}};
  if (with_history) answer.argv.emplace_back("-x");
  base::append(answer.argv, ids);
  answer.result = context.run({.argv = answer.argv});
  const base::Limits limits;
  answer.jobs = extract::job::read_qstat_jobs({"qstat", answer.result.out, 1, limits});
  return answer;
}

/// A server that keeps no history refuses -x even for a running job, and qstat then exits with 0.
bool keeps_no_history(const base::ProcessResult& result) { return base::contains(result.err, "job history"); }

QstatAnswer ask_qstat(const std::vector<std::string>& ids, const Context& context) {
  QstatAnswer answer = run_qstat(ids, true, context);
  return answer.jobs.empty() && keeps_no_history(answer.result) ? run_qstat(ids, false, context) : answer;
}

SchedulerRecords records_of_pbs_runs(const std::vector<PbsRun>& runs) {
  extract::Findings findings;
  for (const PbsRun& run : runs) extract::job::report_pbs_run(run, findings);
  return findings.job.records;
}

/// `qsub -V` puts the user's whole environment in the job's record. Only allowed variables keep their values.
std::string without_other_variables(std::string_view qstat, const ProbeCatalogue& catalogue) {
  static const RE2 variable_list(R"((\s*Variable_List = )(.*))", RE2::Latin1);
  const std::string joined = extract::job::join_wrapped_qstat(qstat);
  std::string text;
  for (const std::string_view line : base::lines(joined)) {
    std::string lead;
    std::string list;
    if (!RE2::FullMatch(line, variable_list, &lead, &list)) {
      if (!line.empty()) text.append(line).append("\n");
      continue;
    }
    std::vector<std::string> kept;
    for (const std::string_view entry : extract::job::pbs_variables(list)) {
      const std::string name(entry.substr(0, entry.find('=')));
      if (name == "PBS_O_WORKDIR" || catalogue.allows_variable(name)) kept.emplace_back(entry);
    }
    text += lead + base::join(kept, ",") + "\n";
  }
  return text;
}

/// The server's log tells of the runs before a rerun, and of a job that the server has forgotten. tracejob
/// reads it only on the server's own machine, a day's file at a time.
SchedulerRecords trace_pbs_job(const std::string& id, std::optional<base::Time> created,
                               const Context& context) {
  constexpr std::int64_t days_for_unknown_job = 7;
  constexpr std::int64_t most_days = 60;
  const std::int64_t days = created ? std::chrono::ceil<std::chrono::days>(base::now() - *created).count() + 1
                                    : days_for_unknown_job;
  const std::vector<std::string> argv{
      "tracejob", "-l", "-w", "0", "-n", std::to_string(std::clamp<std::int64_t>(days, 1, most_days)), id};
  const base::ProcessResult result = context.run({.argv = argv});
  SchedulerRecords records = scheduler_records("tracejob", result.out);
  // For the number of an array, it prints all of the tasks.
  std::erase_if(records, [&](const auto& record) { return record.job != extract::job::batch_job_id(id); });
  if (!records.empty())
    context.evidence.store(describe_run(workload_record("tracejob.txt", "pbs"), argv, result), result.out);
  return records;
}

/// "8812.pbs01" as "8812[3].pbs01". An id that has a task already is given the new one.
std::string with_pbs_task(const std::string& id, const std::string& task) {
  std::string changed = id;
  RE2::Replace(&changed, R"(^(\d+)(?:\[\d*\]|_\d+)?)", "\\1[" + task + "]");
  return changed;
}

[[noreturn]] void refuse_pbs_job(const std::string& id, const QstatAnswer& answer, const Context& context) {
  const bool may_be_array = !base::contains(id, "[") && !answer.result.timed_out;
  if (base::contains(id, "[]") ||
      (may_be_array && !ask_qstat({with_pbs_task(id, "")}, context).jobs.empty())) {
    throw base::Error(
        "--job", fmt::format("job {} is an array", id),
        fmt::format("Pick one task, such as --job '{}', or use --all-failed.", with_pbs_task(id, "1")));
  }
  if (!answer.jobs.empty())
    throw base::Error("--job", fmt::format("job {} has not started", id), "Collect from it once it has run.");
  throw base::Error("--job",
                    fmt::format("PBS could not say what job {} was ({})", id,
                                complaint(answer.result.err, "qstat did not answer")),
                    "Start from its log instead: gpuforensics collect LOG --via auto");
}

Workload pbs_workload(const JobChoice& choice, const Context& context) {
  const std::size_t underscore = choice.id.find('_');
  const bool is_in_our_spelling = RE2::FullMatch(choice.id, R"(\d+_\d+)");
  const std::string id =
      is_in_our_spelling ? with_pbs_task(choice.id, choice.id.substr(underscore + 1)) : choice.id;
  const QstatAnswer answer = ask_qstat({id}, context);
  const PbsRun job = answer.jobs.empty() ? PbsRun{.id = id} : answer.jobs.front();
  const SchedulerRecords current = records_of_pbs_runs(answer.jobs);
  const auto runs =
      static_cast<std::size_t>(std::max<std::int64_t>(base::parse_int(job["run_count"]).value_or(1), 0));

  SchedulerRecords records;
  if (current.empty() || runs > 1)
    records = trace_pbs_job(job.id, printed_time(extract::job::read_stamp(job["ctime"])), context);
  // qstat knows the latest run better, and whether it still goes on.
  if (!current.empty()) {
    std::erase_if(records, [&](const auto& record) {
      return !record.end || printed_time(record.end) > printed_time(current.front().start);
    });
  }
  base::append(records, current);
  const std::vector<Attempt> attempts = attempts_of(records);
  if (attempts.empty()) refuse_pbs_job(id, answer, context);

  const bundle::Record shown = describe_run(workload_record("qstat.txt", "pbs"), answer.argv, answer.result);
  if (answer.jobs.empty()) {
    context.evidence.add_gap(
        as_gap(shown, Status::unreadable, complaint(answer.result.err, "qstat did not answer"),
               "Add the job's output as INPUT. An administrator can set job_history_enable."));
  } else {
    context.evidence.store(shown, without_other_variables(answer.result.out, context.catalogue));
  }
  report_forgotten_attempts(attempts.size(), runs, "Run this on the PBS server, whose logs tracejob reads.",
                            context);

  const std::string full_id(records.back().details.get("full_id"));
  Workload workload{.scheduler = "pbs", .id = full_id, .job_variable = "PBS_JOBID", .job_value = full_id};
  choose_attempts(attempts, choice.attempt, workload);
  workload.is_our_own = variable("PBS_JOBID") == full_id;
  workload.cancel_command = {"qdel", full_id};
  find_pbs_files(job, records.back(), workload, context);
  std::vector<std::string> pbsnodes{"pbsnodes"};
  base::append(pbsnodes, workload.hosts);
  context.capture({.argv = pbsnodes}, workload_record("nodes.txt", "pbs_nodes"));
  return workload;
}

std::vector<std::string> select_pbs_jobs(const JobQuery& query, const Context& context) {
  const auto qselect = [&](std::vector<std::string> argv) {
    argv.insert(argv.begin(), {"qselect", "-T"});
    if (!query.all_users) base::append(argv, {"-u", this_user()});
    if (!query.name.empty()) base::append(argv, {"-N", query.name});
    const base::ProcessResult result = context.run({.argv = argv});
    return std::pair(result, describe_run({}, argv, result).reason);
  };
  const auto [running, problem] = qselect({"-s", "RESU"});
  if (!running.ok()) throw base::Error("", problem, "Check that 'qstat' works here.");
  const auto [ended, history_problem] =
      qselect({"-x", "-tm.ge." + local_time_text(query.window.since, "%Y%m%d%H%M")});
  if (keeps_no_history(ended)) {
    report_partial_list("only running jobs are known, since the server keeps no job history", context);
  } else if (!ended.ok()) {
    report_partial_list("finished jobs could not be listed: " + history_problem, context);
  }
  std::vector<std::string> ids;
  for (const std::string* listed : {&running.out, &ended.out}) {
    for (const std::string_view id : base::words(*listed)) {
      if (base::is_digit(id.front()) && !base::contains(id, "[]")) ids.emplace_back(id);
    }
  }
  base::sort_unique(ids, base::natural_less);
  return ids;
}

std::vector<ListedJob> list_pbs_jobs(const JobQuery& query, const Context& context) {
  // qstat asks the server once for each id, and each command has only so long.
  constexpr std::ptrdiff_t ids_at_once = 200;
  const std::vector<std::string> ids = select_pbs_jobs(query, context);
  SchedulerRecords records;
  std::map<std::string, std::vector<std::string>> outputs;
  for (auto first = ids.begin(); first != ids.end();) {
    const auto last = first + std::min(ids_at_once, ids.end() - first);
    const QstatAnswer answer = ask_qstat({std::exchange(first, last), last}, context);
    if (answer.result.timed_out || (answer.jobs.empty() && !answer.result.ok())) {
      report_partial_list(
          "some jobs could not be listed: " + describe_run({}, answer.argv, answer.result).reason, context);
      if (answer.result.timed_out) break;
    }
    base::append(records, records_of_pbs_runs(answer.jobs));
    for (const PbsRun& job : answer.jobs) {
      if (job["job_state"] == "R") outputs[job.id] = visible_pbs_outputs(job);
    }
  }
  const auto outputs_of = [&](const extract::SchedulerRecord& record) {
    return outputs[std::string(record.details.get("full_id"))];
  };
  return listed_jobs(records, query, outputs_of, context);
}

class PbsScheduler : public Scheduler {
 public:
  std::string_view name() const override { return "pbs"; }
  std::string_view title() const override { return "PBS"; }

  /// Slurm's imitation of PBS has no qselect, and Grid Engine has no pbsnodes.
  bool is_present(const Config& /*config*/) const override {
    return base::is_on_path("qstat") && base::is_on_path("qselect") && base::is_on_path("pbsnodes");
  }
  bool is_job_id(std::string_view text) const override {
    return RE2::FullMatch(text, R"(\d+_\d+|\d+(\[\d*\])?(\.[A-Za-z][\w.-]*)?(@[\w.:-]+)?)");
  }
  std::string surrounding_job() const override { return variable("PBS_JOBID"); }
  std::string evidence_id(const std::string& id) const override { return extract::job::batch_job_id(id); }

  std::vector<ListedJob> list_jobs(const JobQuery& query, const Context& context) const override {
    return list_pbs_jobs(query, context);
  }
  Workload describe(const JobChoice& job, const Context& context) const override {
    return pbs_workload(job, context);
  }
};

}  // namespace

const Scheduler& pbs_scheduler() {
  static const PbsScheduler scheduler;
  return scheduler;
}

}  // namespace gpuforensics::collect
