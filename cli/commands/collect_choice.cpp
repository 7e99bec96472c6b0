#include "cli/commands/collect_choice.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <iostream>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "cli/framework/console.hpp"
#include "collect/run/find_job.hpp"
#include "collect/run/logged_job.hpp"
#include "collect/schedulers/registry.hpp"
#include "collect/this_machine.hpp"
#include "collect/transports/running_jobs.hpp"
#include "render/terminal/collection_text.hpp"

namespace gpuforensics::cli {
namespace {

using collect::ListedJob;

/// As many as fit on a screen with their commands.
constexpr std::size_t most_jobs_listed = 10;

constexpr const char* ways_to_name_a_job =
    "Name a job (--job 8812, or --k8s NAMESPACE/NAME), nodes (--nodes gpu[01-04], or --local), or a folder "
    "of "
    "logs (gpuforensics collect logs/).";

/// The flags as they stand, with no scheduler chosen.
collect::Request typed_request(const CaptureFlags& common, const LiveFlags& live) {
  const bundle::Overrides typed = common.input.overrides();
  const bool names_pods = !(live.kubernetes + live.selector).empty();
  if (int{!typed.job.empty()} + int{names_pods} + int{live.all_failed} > 1)
    throw base::Error("", "--job, --k8s and --all-failed each name a different workload",
                      "Give one of them.");
  if (live.last && (names_pods || live.all_failed || !common.input.paths.empty())) {
    throw base::Error("--last", "it picks a job from the scheduler's list, and a job is already named",
                      "Give it alone, or with --job NAME.");
  }
  const base::Zone zone = typed.tz.empty() ? collect::local_zone() : base::Zone::parse(typed.tz);
  return {.job = {typed.job + live.kubernetes, live.selector, typed.attempt},
          .nodes = base::expand_hostlist(typed.nodes, common.input.limits.hosts),
          .local = live.local || (!live.pid.empty() && typed.nodes.empty()),
          .since = base::parse_time(typed.since, zone),
          .until = base::parse_time(typed.until, zone),
          .trigger_dump = live.trigger_dump,
          .vendor = live.vendor,
          .pid = live.pid,
          .inputs = common.input.paths};
}

/// --since and --until have said which jobs to list, so the job is collected whole.
collect::Request request_for_listed(const ListedJob& job, const collect::Scheduler& lister,
                                    collect::Request request, const collect::Config& config) {
  request.scheduler = &collect::describer_for(lister, config);
  request.job.id = job.id;
  request.since = request.until = std::nullopt;
  request.is_from_list = true;
  return request;
}

void show_on_stderr(const std::string& text) { std::fputs(text.c_str(), stderr); }

std::vector<ListedJob> newest_listed(std::vector<ListedJob> jobs) {
  jobs.resize(std::min(jobs.size(), most_jobs_listed));
  return jobs;
}

void note_unlisted(const std::vector<ListedJob>& jobs) {
  if (jobs.size() <= most_jobs_listed) return;
  note(fmt::format("These are the newest {} of {}. --since, --until and --job NAME narrow the list.",
                   most_jobs_listed, jobs.size()));
}

void list_with_commands(const std::vector<ListedJob>& jobs, const collect::Scheduler& scheduler,
                        const LiveFlags& live) {
  std::string command = "gpuforensics collect";
  if (!live.config.empty()) command += " --config " + base::shell_quote(live.config);
  if (!live.scheduler.empty()) command += " --scheduler " + live.scheduler;
  const auto command_for = [&](const ListedJob& job) {
    return fmt::format("{} {} {}", command, scheduler.job_flag(), base::shell_quote(job.id));
  };
  show_on_stderr("\n" + render::listed_jobs_table(newest_listed(jobs), stderr_terminal(), command_for) +
                 "\n");
  note_unlisted(jobs);
}

/// Empty if the operator declines.
std::optional<ListedJob> ask_which_job(const std::vector<ListedJob>& all) {
  const std::vector<ListedJob> jobs = newest_listed(all);
  show_on_stderr("\n" + render::listed_jobs_table(jobs, stderr_terminal()) + "\n");
  note_unlisted(all);
  for (;;) {
    show_on_stderr(fmt::format("Collect which one? [1-{}, Enter for 1, q to quit] ", jobs.size()));
    std::string line;
    if (!std::getline(std::cin, line)) return std::nullopt;
    const std::string_view answer = base::trim(line);
    if (answer == "q") return std::nullopt;
    const std::int64_t row = answer.empty() ? 1 : base::parse_int(answer).value_or(0);
    if (row >= 1 && row <= std::ssize(jobs)) return jobs[static_cast<std::size_t>(row - 1)];
    const auto with_id = std::ranges::find(all, answer, &ListedJob::id);
    if (with_id != all.end()) return *with_id;
  }
}

std::string period_in_words(const collect::JobSearch& search, collect::Window window) {
  if (!search.until)
    return "in the last " +
           base::format_duration(std::chrono::round<std::chrono::minutes>(window.until - window.since));
  const auto minute = [](base::Time time) { return base::format_time(time, "%Y-%m-%d %H:%M"); };
  return fmt::format("between {} and {} UTC", minute(window.since), minute(window.until));
}

void explain_no_candidate(const collect::FoundJobs& found, const collect::JobSearch& search,
                          const LiveFlags& live) {
  const std::string_view title = found.scheduler->title();
  const std::string period = period_in_words(search, found.window);
  if (!search.name.empty()) {
    report({"--job", fmt::format("{} lists no job called '{}' that ran {}", title, search.name, period),
            "Check the name, give the job's id, or look further back with --since."});
    return;
  }
  if (!found.of_others.empty()) {
    report({"",
            fmt::format("none of your jobs in {} failed {} or looks hung, but {} of other users did:", title,
                        period, base::counted(found.of_others.size(), "job")),
            ""});
    list_with_commands(found.of_others, *found.scheduler, live);
    note("--all-users chooses among everybody's jobs.");
    return;
  }
  report({"", fmt::format("no job in {} failed {} or looks hung", title, period), ""});
  if (!found.running.empty()) {
    note("These are running:");
    list_with_commands(found.running, *found.scheduler, live);
  }
  note("Look further back with --since 7d, or start from the job's log: gpuforensics collect LOG --via auto");
}

std::optional<ListedJob> pick_candidate(const collect::FoundJobs& found, const collect::JobSearch& search,
                                        const LiveFlags& live) {
  const std::vector<ListedJob>& jobs = found.candidates;
  if (jobs.size() == 1 || live.last) {
    const auto failed = std::ranges::find(jobs, ListedJob::Standing::failed, &ListedJob::standing);
    return failed != jobs.end() ? *failed : jobs.front();
  }
  const std::string several =
      search.name.empty()
          ? fmt::format("{} jobs failed {} or look hung", jobs.size(), period_in_words(search, found.window))
          : fmt::format("{} jobs are called '{}'", jobs.size(), search.name);
  if (::isatty(STDIN_FILENO) != 0 && ::isatty(STDERR_FILENO) != 0) {
    note(several + ":");
    return ask_which_job(jobs);
  }
  report({"", several + ":", ""});
  list_with_commands(jobs, *found.scheduler, live);
  note("Run one of these, or add --last for the newest failure.");
  return std::nullopt;
}

/// For a job's name, or for no job at all.
std::optional<collect::Request> request_from_list(const collect::Request& request, const LiveFlags& live,
                                                  const collect::Context& context) {
  const collect::JobSearch search{request.since, request.until, live.all_users, request.job.id};
  const collect::FoundJobs found = collect::find_jobs(search, context);
  const bool is_unasked = search.name.empty() && !live.last && live.scheduler.empty();
  const bool lists_nothing = found.candidates.empty() && found.running.empty() && found.of_others.empty();
  if (is_unasked && lists_nothing && collect::ranks_run_here(context)) {
    note(
        "No scheduler has a job to collect, and ranks are running on this node. Collecting it, as --local "
        "does.");
    collect::Request local = request;
    local.local = true;
    return local;
  }
  if (found.scheduler == nullptr) {
    throw base::Error(
        "",
        found.problems.empty()
            ? "there is nothing to collect: no scheduler is installed here, and no ranks run here"
            : "no scheduler answered: " + base::join(found.problems, "; "),
        ways_to_name_a_job);
  }
  for (const std::string& problem : found.problems) {
    if (found.candidates.empty() || problem.starts_with(found.scheduler->title())) warn(problem + ".");
  }
  if (found.candidates.empty()) {
    explain_no_candidate(found, search, live);
    return std::nullopt;
  }
  const std::optional<ListedJob> job = pick_candidate(found, search, live);
  if (!job) return std::nullopt;
  note(fmt::format("Collecting {} {}.", found.scheduler->title(), render::listed_job_phrase(*job)));
  return request_for_listed(*job, *found.scheduler, request, context.config);
}

/// What INPUT says of its job. A pipe is not read for it, since it could not be read again.
collect::LoggedJob job_in_input(const InputFlags& flags, const collect::Request& request) {
  const bundle::Input input = flags.input();
  if (!bundle::can_be_read_again(input)) return {.id = request.job.id};
  base::ThreadPool pool(static_cast<unsigned>(flags.threads));
  bundle::Overrides overrides = flags.overrides();
  overrides.attempt.clear();  // the scheduler may know of attempts that the log does not show
  collect::LoggedJob job =
      collect::logged_job(attribute::analyse(input, overrides, attribute::load_ruleset(flags.rules), pool));
  // What was typed can say more than the log does, such as which PBS server ran the job.
  if (job.id.empty() || (!request.job.id.empty() && base::is_digit(request.job.id.front())))
    job.id = request.job.id;
  return job;
}

}  // namespace

std::optional<collect::Request> choose_request(const CaptureFlags& common, const LiveFlags& live,
                                               const collect::Context& context) {
  collect::Request request = typed_request(common, live);
  if (!(live.kubernetes + live.selector).empty()) {
    request.scheduler = &collect::kubernetes_scheduler();
    return request;
  }
  const bool names_nodes = !request.nodes.empty() || request.local;
  if (request.job.id.empty() && names_nodes && !live.last) return request;
  if (!common.input.paths.empty()) {
    collect::request_job_or_nodes(job_in_input(common.input, request), request, context);
    return request;
  }
  if (request.job.id.empty()) {
    for (const collect::Scheduler* scheduler : collect::present_schedulers(context.config)) {
      if (live.last || live.all_users || scheduler->surrounding_job().empty()) continue;
      request.scheduler = &collect::describer_for(*scheduler, context.config);
      request.job.id = scheduler->surrounding_job();
      return request;
    }
    return request_from_list(request, live, context);
  }
  // With its nodes named, a job is worth collecting even if its scheduler is down.
  if (names_nodes && base::is_digit(request.job.id.front())) {
    collect::request_job_or_nodes({.id = request.job.id}, request, context);
    return request;
  }
  request.scheduler = collect::scheduler_for_id(request.job.id, context);
  return request.scheduler != nullptr ? request : request_from_list(request, live, context);
}

std::vector<collect::Request> failed_job_requests(const CaptureFlags& common, const LiveFlags& live,
                                                  const collect::Context& context) {
  if (!common.input.paths.empty())
    throw base::Error("--all-failed", "it takes no INPUT", "Name the folder for the bundles with -o.");
  const collect::Request typed = typed_request(common, live);
  // A timer that runs as root is the site's, and root runs no jobs.
  const bool all_users = live.all_users || ::geteuid() == 0;
  const collect::FoundJobs found = collect::find_failed_jobs({typed.since, typed.until, all_users}, context);
  for (const std::string& problem : found.problems) {
    if (problem.starts_with(found.scheduler->title())) warn(problem + ".");
  }
  std::vector<collect::Request> requests;
  for (auto job = found.candidates.rbegin(); job != found.candidates.rend(); ++job)
    requests.push_back(request_for_listed(*job, *found.scheduler, typed, context.config));
  return requests;
}

}  // namespace gpuforensics::cli
