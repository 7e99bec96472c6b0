#include "collect/transports/fanout.hpp"

#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <set>

#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "base/system/threads.hpp"
#include "base/text.hpp"
#include "collect/command_text.hpp"
#include "collect/transports/connection.hpp"
#include "extract/system/live_samples.hpp"

namespace gpuforensics::collect {
namespace {

class HostProgress {
 public:
  HostProgress(std::size_t total, const Context& context) : total_(total), context_(context) {}

  void begin(const Node& node) {
    const std::lock_guard lock(mutex_);
    active_.insert(node.name);
    show();
  }

  void end(const Node& node) {
    const std::lock_guard lock(mutex_);
    active_.erase(node.name);
    ++done_;
    failed_ += node.given_up.empty() ? 0 : 1;
    show();
  }

 private:
  void show() const {
    std::string text = fmt::format("Probed {} of {}", done_, base::counted(total_, "node"));
    if (failed_ > 0) text += fmt::format(", {} without an answer", failed_);
    if (!active_.empty()) text += "; waiting for " + base::format_hostlist({active_.begin(), active_.end()});
    context_.progress(text);
  }

  std::size_t total_;
  const Context& context_;
  std::mutex mutex_;
  std::set<std::string> active_;
  std::size_t done_ = 0;
  std::size_t failed_ = 0;
};

/// As many as the limit on open files has room for.
unsigned connections_allowed(std::uint64_t wanted) {
  constexpr rlim_t files_each = 8;
  constexpr rlim_t files_reserved = 64;
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    wanted = std::min<std::uint64_t>(
        wanted, (std::max(limit.rlim_cur, files_reserved) - files_reserved) / files_each);
  }
  return static_cast<unsigned>(std::max<std::uint64_t>(wanted, 1));
}

base::Duration time_allowed(const std::vector<Phase>& phases, const Context& context) {
  base::Duration allowed = context.config.host_timeout;
  for (const Probe& probe : context.catalogue.probes) {
    if (probe.phase == Phase::vendor && base::has(phases, probe.phase))
      allowed += probe.timeout.value_or(base::Duration());
  }
  return allowed;
}

/// A path that means something else on each machine.
bool is_node_local(const FilePattern& pattern, const Workload& workload) {
  constexpr std::array<std::string_view, 4> folders{"/tmp/", "/var/", "/dev/", "~/"};
  const std::string work_dir = workload.work_dir + "/";
  const bool is_in_work_dir =
      work_dir != "/" && !base::has(folders, work_dir) && pattern.glob.starts_with(work_dir);
  return pattern.source != FilePattern::Source::output && !is_in_work_dir &&
         std::any_of(folders.begin(), folders.end(),
                     [&](auto folder) { return pattern.glob.starts_with(folder); });
}

}  // namespace

Fanout::Fanout(const Workload& workload, const Context& context)
    : workload_(workload), context_(context), preamble_(probe_preamble(workload, context.catalogue)) {
  for (const std::string& host : workload.hosts) nodes_.push_back({.name = host});
}

void Fanout::visit(const std::vector<std::string>& hosts, const std::vector<Phase>& phases) {
  for_each_shell(hosts, phases, [&](Node& node, Shell& shell) {
    visit_node(node, shell, phases, workload_, shared_, context_);
  });
}

void Fanout::take_over(const RunningJobs& running, const RunningJob* job) {
  std::map<std::string, Node*> by_name;
  for (Node& node : nodes_) {
    node.job.emplace();
    by_name[host_record(node.name, "", "").host] = &node;
  }
  for (const bundle::Record& record : running.unreached) {
    by_name.at(record.host)->given_up = record.reason;
    context_.evidence.add_gap(record);
  }
  for (const bundle::Record& record : running.gaps) context_.evidence.add_gap(record);
  if (job == nullptr) return;
  for (const JobPart& part : job->parts) {
    std::optional<std::vector<JobPart>>& parts = by_name.at(host_record(part.host, "", "").host)->job;
    if (parts) parts->push_back(part);
  }
  // A second more, as files' times are in whole seconds.
  const base::Duration needed = extract::node::stillness_of_a_hang + std::chrono::seconds(1);
  shared_.watch.sees_all_output = job->silence().has_value();
  // With no output to go by, the stillness is counted from the first sample, which is a login away.
  const base::Duration head_start = job->silence().value_or(-std::chrono::seconds(2));
  if (!context_.config.sample_interval) shared_.watch.until = running.seen + needed - head_start;
}

void Fanout::for_each_shell(const std::vector<std::string>& hosts, const std::vector<Phase>& phases,
                            const std::function<void(Node&, Shell&)>& use) {
  std::set<std::string> wanted;
  for (const std::string& host : hosts) wanted.insert(base::short_host(host));
  std::vector<Node*> chosen;
  for (Node& node : nodes_) {
    if (node.given_up.empty() && wanted.contains(base::short_host(node.name))) chosen.push_back(&node);
  }
  if (chosen.empty() || context_.config.via == "none") return;
  HostProgress progress(chosen.size(), context_);
  base::ThreadPool pool(connections_allowed(std::min<std::uint64_t>(context_.config.fanout, chosen.size())));
  base::parallel_for(pool, chosen.size(), [&](std::size_t index) {
    progress.begin(*chosen[index]);
    visit_one(*chosen[index], phases, use);
    progress.end(*chosen[index]);
  });
}

void Fanout::visit_one(Node& node, const std::vector<Phase>& phases,
                       const std::function<void(Node&, Shell&)>& use) {
  const base::Duration allowed = time_allowed(phases, context_);
  const Destination destination{node.name, workload_, context_.config, base::has(phases, Phase::live)};
  Connection connection = connect_to(destination, preamble_, gate_, context_, allowed);
  if (!connection.shell) {
    node.given_up = connection.record.reason;
    context_.evidence.add_gap(std::move(connection.record));
    return;
  }
  node.reached = true;
  Shell& shell = *connection.shell;
  use(node, shell);
  const bool is_lost = shell.is_lost();
  const base::ProcessResult transport = shell.close();
  if (!is_lost) return;

  std::string reason = "its connection ended early: " + complaint(transport.err, "no reason was given");
  if (transport.timed_out) reason = "it stopped answering";
  if (Clock::now() >= shell.deadline())
    reason = "it had not finished after " + base::format_duration(allowed);
  node.given_up = context_.stopped() ? stopped_reason : reason;
  context_.evidence.add_gap(as_gap(std::move(connection.record), Status::timed_out, node.given_up,
                                   "Collect from it again with --nodes, and a longer --host-timeout."));
}

void Fanout::read_shared_files() {
  std::vector<FilePattern> patterns = workload_.files;
  std::erase_if(patterns, [&](const FilePattern& pattern) {
    return pattern.source == FilePattern::Source::user || is_node_local(pattern, workload_);
  });
  if (patterns.empty()) return;
  // Each read has its own timeout, and the job's output is not subject to a node's cap.
  constexpr std::chrono::hours no_deadline(24);
  Shell shell(local_shell_command(), Clock::now() + no_deadline, context_.cancelled);
  std::uint64_t budget = base::Limits{}.total_bytes;
  if (shell.open("", context_.config.probe_timeout)) {
    fetch_files(patterns, {shell, "", {}, budget}, workload_, shared_.claims, context_);
  }
  shell.close();
}

}  // namespace gpuforensics::collect
