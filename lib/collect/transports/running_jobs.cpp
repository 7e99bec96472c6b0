#include "collect/transports/running_jobs.hpp"

#include <map>
#include <mutex>

#include "base/collections.hpp"
#include "collect/processes/find_outputs.hpp"
#include "collect/processes/find_ranks.hpp"
#include "collect/this_machine.hpp"
#include "collect/transports/fanout.hpp"
#include "collect/transports/node_access.hpp"

namespace gpuforensics::collect {
namespace {

struct NodeJobs {
  std::vector<JobPart> parts;
  std::vector<bundle::Record> gaps;
};

NodeJobs jobs_on(const std::string& host, Shell& shell, const Config& config) {
  const NodeAccess access = find_node_access(shell, config);
  const ProcessTable table = list_processes(shell, access, "", config);
  NodeJobs found{find_job_parts(table, host), {}};
  for (JobPart& part : found.parts) {
    find_outputs(part, table, [&](const std::string& call) {
      return shell.query(call, config.probe_timeout, access.can_sudo);
    });
  }
  const bundle::Record record = host_record(host, "processes", "ranks");
  if (has_hidden_launcher(table)) {
    found.gaps.push_back(
        as_gap(record, Status::unreadable,
               "another user's job runs there, and only its owner and root can see its ranks",
               "If that is the job, collect as its owner, or again with --sudo."));
  } else if (table.self == 0 && !shell.is_lost()) {
    found.gaps.push_back(
        as_gap(record, Status::timed_out, "listing the processes stalled",
               "Look for a process that is stuck in the kernel; --probe-timeout waits longer."));
  }
  return found;
}

}  // namespace

RunningJobs find_running_jobs(const Workload& nodes, const Context& context) {
  Evidence failures(nullptr, nullptr);
  const Context quiet = context.storing_into(failures);
  std::mutex mutex;
  std::map<std::string, NodeJobs> by_host;
  Fanout(nodes, quiet).for_each_shell(nodes.hosts, {Phase::live}, [&](Node& node, Shell& shell) {
    NodeJobs found = jobs_on(node.name, shell, context.config);
    const std::lock_guard lock(mutex);
    by_host[node.name] = std::move(found);
  });

  RunningJobs running{.unreached = failures.records(), .seen = Clock::now()};
  // A node that answered and then stalled may still give its kernel log.
  std::erase_if(running.unreached,
                [](const bundle::Record& record) { return record.status != Status::unreachable; });
  std::vector<JobPart> parts;
  for (auto& [host, found] : by_host) {
    base::append(parts, std::move(found.parts));
    base::append(running.gaps, std::move(found.gaps));
  }
  running.jobs = join_job_parts(std::move(parts));
  return running;
}

bool ranks_run_here(const Context& context) {
  Config config = context.config;
  config.via = "auto";
  const RunningJobs running = find_running_jobs(
      {.hosts = {this_host()}}, {config, context.catalogue, context.evidence, context.cancelled});
  return !running.jobs.empty() || !running.gaps.empty();
}

}  // namespace gpuforensics::collect
