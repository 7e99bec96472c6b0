#include "collect/run/find_job.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "collect/schedulers/registry.hpp"

namespace gpuforensics::collect {
namespace {

constexpr std::chrono::days recent_period(1);
constexpr std::chrono::days period_for_name(30);

Window searched_window(const JobSearch& search, std::chrono::days period) {
  const base::Time until = search.until.value_or(base::now());
  return {search.since.value_or(until - period), until};
}

bool has_failed(const ListedJob& job) { return job.standing == ListedJob::Standing::failed; }
bool is_troubled(const ListedJob& job) { return has_failed(job) || looks_hung(job); }

/// Newest first. Empty, with the reason in `problems`, if the scheduler did not answer.
std::optional<std::vector<ListedJob>> ask_for_jobs(const Scheduler& scheduler, const JobQuery& query,
                                                   const Context& context,
                                                   std::vector<std::string>& problems) {
  const auto add_problem = [&](const std::string& reason) {
    const std::string problem = fmt::format("{}: {}", scheduler.title(), reason);
    if (std::ranges::find(problems, problem) == problems.end()) problems.push_back(problem);
  };
  Evidence gaps(nullptr, nullptr);
  std::vector<ListedJob> jobs;
  try {
    jobs = scheduler.list_jobs(query, context.storing_into(gaps));
  } catch (const base::Error& error) {
    add_problem(error.cause());
    return std::nullopt;
  }
  for (const bundle::Record& gap : gaps.records()) add_problem(gap.reason);
  std::ranges::sort(jobs, [](const ListedJob& a, const ListedJob& b) {
    return a.time != b.time ? a.time > b.time : base::natural_less(b.id, a.id);
  });
  return jobs;
}

/// The queries to try until one finds a candidate: the user's own jobs come before anybody's.
std::vector<JobQuery> widening_queries(const JobSearch& search) {
  std::vector<JobQuery> queries;
  for (const bool all_users : {false, true}) {
    if (search.all_users && !all_users) continue;
    queries.push_back({searched_window(search, recent_period), all_users, search.name});
    if (!search.name.empty() && !search.since)
      queries.push_back({searched_window(search, period_for_name), all_users, search.name});
  }
  return queries;
}

FoundJobs search_scheduler(const Scheduler& scheduler, const JobSearch& search, const Context& context,
                           std::vector<std::string>& problems) {
  FoundJobs found;
  for (const JobQuery& query : widening_queries(search)) {
    const auto jobs = ask_for_jobs(scheduler, query, context, problems);
    if (!jobs) break;
    found.scheduler = &scheduler;
    found.window = query.window;
    // A name says which job is meant, whoever owns it.
    const bool is_asked_for = query.all_users == search.all_users || !search.name.empty();
    const bool takes_all = !search.name.empty() && std::ranges::none_of(*jobs, is_troubled);
    for (const ListedJob& job : *jobs) {
      if (takes_all || is_troubled(job)) {
        (is_asked_for ? found.candidates : found.of_others).push_back(job);
      } else if (is_asked_for && job.standing == ListedJob::Standing::running) {
        found.running.push_back(job);
      }
    }
    if (!found.candidates.empty()) break;
  }
  return found;
}

base::Error no_scheduler_here(const std::string& flag) {
  return {flag, "the commands of Slurm, PBS and LSF are not in PATH",
          "Run this on a login node; or give the job's logs as INPUT, its nodes with --nodes, or another "
          "scheduler's workload_command in the configuration."};
}

}  // namespace

bool looks_hung(const ListedJob& job) {
  return job.standing == ListedJob::Standing::running && job.last_output &&
         base::now() - *job.last_output >= hung_silence;
}

FoundJobs find_jobs(const JobSearch& search, const Context& context) {
  FoundJobs best;
  std::vector<std::string> problems;
  for (const Scheduler* scheduler : present_schedulers(context.config)) {
    FoundJobs found = search_scheduler(*scheduler, search, context, problems);
    if (best.scheduler == nullptr || !found.candidates.empty()) best = std::move(found);
    if (!best.candidates.empty()) break;
  }
  best.problems = std::move(problems);
  return best;
}

FoundJobs find_failed_jobs(const JobSearch& search, const Context& context) {
  FoundJobs found{.window = searched_window(search, recent_period)};
  for (const Scheduler* scheduler : present_schedulers(context.config)) {
    const auto jobs = ask_for_jobs(*scheduler, {found.window, search.all_users}, context, found.problems);
    if (!jobs) continue;
    found.scheduler = scheduler;
    std::ranges::copy_if(*jobs, std::back_inserter(found.candidates), has_failed);
    return found;
  }
  if (found.problems.empty()) throw no_scheduler_here("--all-failed");
  throw base::Error("--all-failed", "cannot list the failed jobs: " + base::join(found.problems, "; "),
                    "Run this where the scheduler's own commands work.");
}

const Scheduler* scheduler_for_id(const std::string& id, const Context& context) {
  std::vector<const Scheduler*> takers = present_schedulers(context.config);
  if (takers.empty()) throw no_scheduler_here("--job");
  std::erase_if(takers, [&](const Scheduler* scheduler) {
    return scheduler->job_flag() != "--job" || !scheduler->is_job_id(id);
  });
  if (takers.empty()) return nullptr;
  if (takers.size() == 1 || takers.front() == &site_scheduler()) return takers.front();
  std::vector<std::string> answers;
  std::string remedy;
  for (const Scheduler* scheduler : takers) {
    try {
      preview_job(*scheduler, id, context);
      return scheduler;
    } catch (const base::Error& error) {
      answers.push_back(error.cause());
      remedy = error.remedy();
    }
  }
  throw base::Error("--job", base::join(answers, "; "), remedy);
}

Workload preview_job(const Scheduler& scheduler, const std::string& id, const Context& context) {
  Evidence unused(nullptr, nullptr);
  return scheduler.describe({.id = id}, context.storing_into(unused));
}

}  // namespace gpuforensics::collect
