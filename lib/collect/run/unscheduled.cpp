#include "collect/run/unscheduled.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace gpuforensics::collect {
namespace {

bool has_process(const RunningJob& job, std::string_view host, Pid pid) {
  return std::any_of(job.parts.begin(), job.parts.end(), [&](const JobPart& part) {
    const auto is_it = [&](const RankProcess& rank) { return rank.pid == pid; };
    return (host.empty() || base::short_host(host) == base::short_host(part.host)) &&
           (base::has(part.launchers, pid) || std::any_of(part.ranks.begin(), part.ranks.end(), is_it));
  });
}

std::vector<RunningJob>::iterator job_of_process(std::vector<RunningJob>& jobs, const std::string& typed) {
  const std::size_t colon = typed.rfind(':');
  const std::string host = colon == std::string::npos ? "" : typed.substr(0, colon);
  const std::optional<Pid> pid = base::parse_int(typed.substr(colon + 1));
  const auto is_it = [&](const RunningJob& job) { return pid && has_process(job, host, *pid); };
  const auto matches = std::count_if(jobs.begin(), jobs.end(), is_it);
  if (matches == 1) return std::find_if(jobs.begin(), jobs.end(), is_it);
  std::vector<std::string> choices;
  choices.reserve(jobs.size());
  for (const RunningJob& job : jobs)
    choices.push_back(fmt::format("{}:{}", job.parts.front().host, job.pid()));
  throw base::Error(
      "--pid " + typed,
      matches == 0 ? "that is no rank or launcher of a running job" : "several nodes have such a process",
      jobs.empty() ? "No ranks were seen. Another user's need --sudo; for a job that has ended, give its log."
                   : fmt::format("The running jobs are {}.", base::join(choices, ", ")));
}

/// A copy of the log counts too, since that is how a log gets from a node to this machine.
bool prints_to(const RunningJob& job, const std::string& input) {
  std::error_code ignored;
  const std::filesystem::path given = std::filesystem::weakly_canonical(input, ignored);
  return std::any_of(job.parts.begin(), job.parts.end(), [&](const JobPart& part) {
    return std::any_of(part.outputs.begin(), part.outputs.end(), [&](const OutputFile& file) {
      const std::string_view name = base::base_name(file.path);
      const bool is_here = std::filesystem::exists(file.path, ignored);
      return file.path == given || file.path.starts_with(given.string() + "/") ||
             (!is_here && (given.filename() == name || std::filesystem::exists(given / name, ignored)));
    });
  });
}

bool has_output_files(const RunningJob& job) {
  return std::any_of(job.parts.begin(), job.parts.end(),
                     [](const JobPart& part) { return !part.outputs.empty(); });
}

void add_output_gaps(const RunningJob& job, Evidence& evidence) {
  bool is_explained = has_output_files(job);
  for (const JobPart& part : job.parts) {
    for (const MissedOutput& missed : part.missed) {
      evidence.add_gap(as_gap(host_record(part.host, "output", "job_log"), Status::unreadable, missed.reason,
                              missed.remedy));
      is_explained = true;
    }
  }
  if (is_explained) return;
  evidence.add_gap(as_gap(workload_record("output", "job_log"), Status::unreadable,
                          "the ranks print to no file on these nodes",
                          "Add the node where mpirun runs to --nodes, or give the job's log as INPUT."));
}

}  // namespace

UnscheduledJobs choose_running_job(RunningJobs running, const std::string& pid,
                                   const std::vector<std::string>& inputs) {
  std::vector<RunningJob>& jobs = running.jobs;
  auto chosen = pid.empty() ? jobs.begin() : job_of_process(jobs, pid);
  if (pid.empty() && !inputs.empty()) {
    chosen = std::find_if(jobs.begin(), jobs.end(), [&](const RunningJob& job) {
      return std::any_of(inputs.begin(), inputs.end(),
                         [&](const std::string& input) { return prints_to(job, input); });
    });
    // The text of a terminal, saved by hand.
    if (jobs.size() == 1 && !has_output_files(jobs.front())) chosen = jobs.begin();
  }
  UnscheduledJobs result{.has_logs = !inputs.empty()};
  if (chosen != jobs.end()) {
    result.chosen = std::move(*chosen);
    jobs.erase(chosen);
    if (result.has_logs) {
      for (JobPart& part : result.chosen->parts) part.is_output_wanted = false;
    }
  }
  result.running = std::move(running);
  return result;
}

void describe_running_job(const UnscheduledJobs& jobs, Workload& workload) {
  if (!jobs.chosen) return;
  const RunningJob& job = *jobs.chosen;
  workload.id = job.id();
  workload.running_on = job.hosts();
  workload.lifetime.since =
      base::now() - job.age() - std::chrono::duration_cast<base::Duration>(Clock::now() - jobs.running.seen);
  const std::int64_t uid = job.parts.front().uid;
  if (std::all_of(job.parts.begin(), job.parts.end(), [&](const JobPart& part) { return part.uid == uid; }))
    workload.owner = uid;
}

void store_running_job(const UnscheduledJobs& jobs, const Workload& workload, Evidence& evidence) {
  if (!jobs.chosen) return;
  const RunningJob& job = *jobs.chosen;
  const std::int64_t size = job.rank_count() + job.ranks_elsewhere();
  if (job.ranks_elsewhere() > 0) {
    evidence.add_gap(as_gap(
        workload_record("ranks", "ranks"), Status::unreadable,
        fmt::format("only {} of the job's {} ranks run on the nodes that answered", job.rank_count(), size),
        "If the job has other nodes, name them all with --nodes."));
  }
  if (jobs.has_logs) return;
  add_output_gaps(job, evidence);
  // A node whose ranks have died shows none, and is the job's all the same.
  const base::Json attempt{
      {"state", "running"},
      {"start", base::format_time(std::chrono::floor<std::chrono::seconds>(workload.lifetime.since))},
      {"nodes", base::format_hostlist(job.ranks_elsewhere() > 0 ? workload.hosts : job.hosts())},
      {"tasks", size}};
  const base::Json record{{"schema", "gpuforensics.workload/1"},
                          {"scheduler", "none"},
                          {"id", job.id()},
                          {"attempts", base::Json::array({attempt})}};
  evidence.store(workload_record("workload.json", "workload"), record.dump(2) + "\n");
}

}  // namespace gpuforensics::collect
