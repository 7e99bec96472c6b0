#include "collect/run/logged_job.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "collect/run/find_job.hpp"
#include "collect/schedulers/registry.hpp"
#include "collect/this_machine.hpp"
#include "collect/transports/running_jobs.hpp"

namespace gpuforensics::collect {
namespace {

/// Ids start again, and differ in meaning from one cluster to the next.
bool is_same_job(const LoggedJob& logged, const Workload& scheduled) {
  // More than any zone's offset, which the log may not state.
  constexpr std::chrono::hours slack(24);
  if (logged.span) {
    return logged.span->since <= scheduled.lifetime.until + slack &&
           logged.span->until >= scheduled.lifetime.since - slack;
  }
  return logged.hosts.empty() || std::ranges::any_of(scheduled.hosts, [&](const std::string& host) {
           return base::has(logged.hosts, base::short_host(host));
         });
}

const Scheduler& scheduler_that_ran(const LoggedJob& job, const Context& context) {
  const Scheduler* scheduler = scheduler_for_id(job.id, context);
  if (scheduler == nullptr)
    throw base::Error("", fmt::format("no scheduler here has ids like {}", job.id), "");
  if (!is_same_job(job, preview_job(*scheduler, job.id, context))) {
    throw base::Error("",
                      fmt::format("job {} in {} ran at another time or on other nodes than the log's job",
                                  job.id, scheduler->title()),
                      "");
  }
  return *scheduler;
}

}  // namespace

LoggedJob logged_job(const attribute::Analysis& analysis) {
  LoggedJob job{.id = analysis.verdict.workload.id, .hosts = analysis.verdict.workload.hosts};
  const auto include = [&](base::Time time) {
    job.span = job.span ? Window{std::min(job.span->since, time), std::max(job.span->until, time)}
                        : Window{time, time};
  };
  // Stamps without a zone were read as UTC, and are as likely to be in this machine's zone.
  const bool is_zone_known = !analysis.incident.clocks.empty() && analysis.incident.clocks.front().zone_known;
  for (const auto& time : {analysis.verdict.workload.start, analysis.verdict.workload.end}) {
    if (!time) continue;
    include(*time);
    if (!is_zone_known) include(local_zone().to_utc(time->time_since_epoch()));
  }
  return job;
}

void request_job_or_nodes(const LoggedJob& job, Request& request, const Context& context) {
  if (!job.id.empty()) {
    try {
      request.scheduler = &scheduler_that_ran(job, context);
      request.job.id = job.id;
      return;
    } catch (const base::Error& error) {
      request.gaps.push_back(as_gap(workload_record("job", "workload"), Status::unreachable, error.cause(),
                                    "Add the scheduler's record of the job as INPUT, if one was kept."));
    }
  }
  request.job = {};
  if (request.nodes.empty() && !request.local) request.nodes = job.hosts;
  if (request.nodes.empty() && !request.local && context.config.via != "none") {
    request.local = ranks_run_here(context);
    if (!request.local) {
      request.gaps.push_back(as_gap(workload_record("nodes", "workload"), Status::unreadable,
                                    "neither a scheduler nor the input names the job's nodes",
                                    "Name them with --nodes."));
    }
  }
  if (!job.span) return;
  // A log goes quiet well before a hung job ends, and what a node then reports is wanted too.
  constexpr std::chrono::hours after_last_line(1);
  if (!request.since) request.since = std::min(job.span->since, request.until.value_or(base::now()));
  if (!request.until)
    request.until = std::max(*request.since, std::min(job.span->until + after_last_line, base::now()));
}

}  // namespace gpuforensics::collect
