#include "collect/schedulers/slurm_client.hpp"

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "collect/schedulers/records.hpp"
#include "collect/schedulers/slurm_files.hpp"
#include "collect/this_machine.hpp"

namespace gpuforensics::collect {
namespace {

constexpr const char* slurm_failed_states = "FAILED,NODE_FAIL,BOOT_FAIL,OUT_OF_MEMORY,TIMEOUT,DEADLINE";

base::Process squeue_listing(const JobQuery& query) {
  std::vector<std::string> argv{"squeue",
                                "--federation",
                                "--all",
                                "--array",
                                "--noheader",
                                ("--Format=JobArrayID:|,JobID:|,UserName:|,State:|,StartTime:|,EndTime:|,"
                                 "NodeList:|,WorkDir:|,StdOut:|,Name:"),
                                query.name.empty()
                                    ? std::string("--states=RUNNING,COMPLETING,") + slurm_failed_states
                                    : "--states=all"};
  if (!query.name.empty()) argv.push_back("--name=" + query.name);
  if (!query.all_users) argv.push_back("--user=" + this_user());
  return slurm_command(argv);
}

/// Under this heading, in sacct's words, the rows of `squeue_listing` read as sacct's do.
constexpr const char* squeue_heading =
    "JobID|JobIDRaw|User|State|Start|End|NodeList|WorkDir|StdOut|JobName\n";

base::Process sacct_listing(const JobQuery& query) {
  std::vector<std::string> argv{
      "sacct", "--federation", "--duplicates", "--allocations", "--parsable2",
      "--format=JobID,User,State,Start,End,NodeList,JobName",
      query.name.empty() ? std::string("--state=") + slurm_failed_states : "--name=" + query.name,
      "--starttime=" + slurm_time(query.window.since), "--endtime=" + slurm_time(query.window.until),
      // Left to itself, sacct shows root everybody's jobs.
      query.all_users ? "--allusers" : "--user=" + this_user()};
  return slurm_command(argv);
}

}  // namespace

base::Process slurm_command(std::vector<std::string> argv, const std::string& cluster) {
  // sacct alone ignores SLURM_CLUSTERS, and would tell of this cluster's job with the same number.
  const std::string asked = cluster.empty() && argv.at(0) == "sacct" ? variable("SLURM_CLUSTERS") : cluster;
  if (!asked.empty()) argv.insert(argv.begin() + 1, "--clusters=" + asked);
  return {.argv = std::move(argv), .environment = {{"SLURM_TIME_FORMAT", "%s"}, {"TZ", "UTC"}}};
}

std::string slurm_time(base::Time time) {
  return base::format_time(std::chrono::floor<std::chrono::seconds>(time), "%Y-%m-%dT%H:%M:%S");
}

std::vector<ListedJob> list_slurm_jobs(const JobQuery& query, const Context& context) {
  const base::Process squeue = squeue_listing(query);
  const base::Process sacct = sacct_listing(query);
  const base::ProcessResult queue = context.run(squeue);
  const base::ProcessResult accounting = context.run(sacct);
  const std::string queue_problem = describe_run({}, squeue.argv, queue).reason;
  if (!queue.ok() && !accounting.ok())
    throw base::Error("", queue_problem, "Check that 'squeue' works here.");
  if (!queue.ok()) report_partial_list("running jobs could not be listed: " + queue_problem, context);
  if (!accounting.ok()) {
    report_partial_list(
        "only the jobs of the last few minutes are known: " + describe_run({}, sacct.argv, accounting).reason,
        context);
  }

  SchedulerRecords records = scheduler_records("sacct", accounting.out);
  base::append(records, scheduler_records("squeue", squeue_heading + queue.out));
  for (extract::SchedulerRecord& record : records) record.job = whole_job_id(record);
  return listed_jobs(records, query, listed_slurm_outputs, context);
}

}  // namespace gpuforensics::collect
