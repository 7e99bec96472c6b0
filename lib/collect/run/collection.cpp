#include "collect/run/collection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <mutex>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/system/resources.hpp"
#include "base/text.hpp"
#include "collect/backends/backends.hpp"
#include "collect/command_text.hpp"
#include "collect/probes/job_paths.hpp"
#include "collect/schedulers/kubernetes.hpp"
#include "collect/this_machine.hpp"
#include "collect/transports/transport.hpp"

namespace gpuforensics::collect {
namespace {

Workload scheduled_workload(const Request& request, const Context& context) {
  if (request.scheduler == nullptr) {
    const base::Time until = request.until.value_or(base::now());
    const Window window{request.since.value_or(until - std::chrono::hours(24)), until};
    return {.span = window, .lifetime = window};
  }
  Workload workload = request.scheduler->describe(request.job, context);
  workload.described_by = request.scheduler;
  return workload;
}

/// Whether all that `pattern` matches is one of `inputs`, or lies below one.
bool is_among_inputs(const FilePattern& pattern, const std::vector<std::string>& inputs) {
  if (inputs.empty()) return false;
  std::error_code ignored;
  const std::string glob = std::filesystem::weakly_canonical(pattern.glob, ignored).string() + "/";
  return std::ranges::any_of(inputs, [&](const std::string& input) {
    const std::string path = std::filesystem::canonical(input, ignored).string();
    return !path.empty() && glob.starts_with(path + "/");
  });
}

Workload requested_workload(const Request& request, const Context& context) {
  const Config& config = context.config;
  // A wrong URL or token is reported now, and not after the nodes have been probed.
  if (!config.loki.url.empty()) const HttpClient checked(config.loki, "--loki", config);
  if (!config.prometheus.url.empty()) const HttpClient checked(config.prometheus, "--prometheus", config);

  Workload workload = scheduled_workload(request, context);
  for (const bundle::Record& gap : request.gaps) context.evidence.add_gap(gap);
  std::erase_if(workload.files,
                [&](const FilePattern& pattern) { return is_among_inputs(pattern, request.inputs); });
  if (!request.nodes.empty() || request.local) {
    workload.hosts = request.nodes;
    if (request.local && !base::has(workload.hosts, this_host())) workload.hosts.push_back(this_host());
    std::erase_if(workload.running_on,
                  [&](const std::string& host) { return !base::has(workload.hosts, host); });
  }
  workload.span = {request.since.value_or(workload.span.since), request.until.value_or(workload.span.until)};
  if (workload.span.until < workload.span.since) {
    throw base::Error(
        request.since ? "--since" : "--until", "it leaves no time to collect",
        fmt::format("The workload lasted from {} to {}.", base::format_time(workload.lifetime.since),
                    base::format_time(workload.lifetime.until)));
  }
  if (config.via == "srun" && workload.running_on.empty() && !config.allocate &&
      request.scheduler == nullptr) {
    throw base::Error("--via srun", "there is no running job to enter",
                      "Name one with --job, let srun ask for nodes with --allocate, or use --via ssh.");
  }
  if (!config.agent_selector.empty() && (config.via == "auto" || config.via == "kubectl"))
    find_node_agents(workload, context);

  if (request.unscheduled) describe_running_job(*request.unscheduled, workload);

  for (const auto& [glob, unless] : context.catalogue.files) {
    const bool is_in_home = glob.starts_with("~/") && !workload.owner_home.empty();
    workload.files.push_back({is_in_home ? workload.owner_home + glob.substr(1) : glob});
  }
  for (const std::string& glob : config.paths) {
    const bool is_anchored = glob.starts_with('/') || glob.starts_with("~/");
    const std::string folder =
        workload.work_dir.empty() ? std::filesystem::current_path().string() : workload.work_dir;
    workload.files.push_back(
        {is_anchored ? glob : literal_glob(folder) + "/" + glob, FilePattern::Source::user});
  }
  return workload;
}

/// What `step` would run. A context that has been stopped announces each command and starts none.
std::vector<std::string> commands_of(const std::function<void(const Context&)>& step,
                                     const Context& context) {
  std::mutex mutex;
  std::vector<std::string> commands;
  Evidence unused(nullptr, nullptr);
  step({context.config,
        context.catalogue,
        unused,
        [] { return true; },
        {},
        [&](const std::string& command) {
          const std::lock_guard lock(mutex);
          commands.push_back(command);
        }});
  std::sort(commands.begin(), commands.end());
  return commands;
}

/// The nodes that a verdict blames, or cannot clear.
std::vector<std::string> suspect_hosts(const attribute::Verdict& verdict) {
  std::vector<std::string> hosts = verdict.exclude_hosts;
  if (verdict.domain == "ambiguous" || verdict.hardware_implicated.value_or(false))
    hosts.push_back(verdict.root_cause.place.host);
  std::erase(hosts, "");
  base::sort_unique(hosts);
  return hosts;
}

bool has_probe_in(Phase phase, const ProbeCatalogue& catalogue) {
  return std::any_of(catalogue.probes.begin(), catalogue.probes.end(),
                     [&](const Probe& probe) { return probe.phase == phase; });
}

std::string indented(std::string_view text) {
  return "  " + base::replace_all(base::trim(text), "\n", "\n  ") + "\n";
}

}  // namespace

void look_for_running_job(Request& request, const std::vector<std::string>& inputs, const Context& context) {
  if (request.scheduler != nullptr) {
    if (request.pid.empty()) return;
    throw base::Error("--pid", "it picks a job that has no scheduler",
                      "Use it with --local or --nodes alone.");
  }
  const Workload nodes = requested_workload(request, context);
  // What runs now is not what was asked for if the window lies in the past.
  const bool is_wanted = nodes.window().until >= base::now() &&
                         (request.trigger_dump || has_probe_in(Phase::live, context.catalogue));
  request.unscheduled =
      choose_running_job(is_wanted ? find_running_jobs(nodes, context) : RunningJobs(), request.pid, inputs);
}

Collection::Collection(Request request, const Context& context)
    : request_(std::move(request)),
      context_(context),
      workload_(requested_workload(request_, context)),
      fanout_(workload_, context) {}

std::vector<Phase> Collection::live_phases() const {
  // A job that has ended left no process, and whatever runs there now is somebody else's.
  // A dry run has not looked for ranks.
  const bool is_unknown = request_.scheduler == nullptr && !request_.unscheduled;
  const bool has_ended = is_unknown ? workload_.window().until < base::now() : workload_.running_on.empty();
  if (has_ended) return {};
  if (request_.trigger_dump) return {Phase::live, Phase::trigger_dump};
  return {Phase::live};
}

void Collection::gather() {
  if (const std::optional<UnscheduledJobs>& jobs = request_.unscheduled) {
    fanout_.take_over(jobs->running, jobs->chosen ? &*jobs->chosen : nullptr);
    store_running_job(*jobs, workload_, context_.evidence);
  }
  const std::vector<Phase> phases = live_phases();
  if (request_.trigger_dump && phases.empty()) {
    context_.evidence.add_gap(as_gap(workload_record("trigger-dump", "trigger_dump"), Status::skipped,
                                     "the job has ended, so it cannot be asked for dumps", ""));
  }
  // Every node's passing state comes before any node's lasting one.
  fanout_.visit(workload_.running_on, phases);
  if (workload_.read_logs) {
    workload_.read_logs(context_);
  } else if (!workload_.scheduler.empty()) {
    fanout_.read_shared_files();
  }
  fanout_.visit(workload_.hosts, {Phase::node});

  for (const FilePattern& pattern : workload_.files) {
    const auto stands_in = [&](const FilePattern& other) {
      return other.stands_for == pattern.glob && fanout_.has_found(other);
    };
    if (pattern.source == FilePattern::Source::inferred || !pattern.stands_for.empty() ||
        fanout_.has_found(pattern) || std::ranges::any_of(workload_.files, stands_in))
      continue;
    const bool is_output = pattern.source == FilePattern::Source::output;
    context_.evidence.add_gap(as_gap(
        workload_record("files/" + pattern.glob, is_output ? "job_log" : "job_file"), Status::unreadable,
        context_.stopped()
            ? stopped_reason
            : fmt::format("no {} matches {}", is_output ? "readable file of the job's owner" : "file",
                          pattern.glob),
        is_output ? "Collect as the job's owner, or name the output's new place with --path."
                  : "Check --path."));
  }
  if (!context_.config.loki.url.empty()) capture_loki(workload_, context_);
  if (!context_.config.prometheus.url.empty()) capture_prometheus(workload_, context_);
}

bool may_revisit(const Request& request, const Context& context) {
  return request.vendor || (context.config.via != "none" && has_probe_in(Phase::hardware, context.catalogue));
}

void Collection::revisit(const std::optional<attribute::Verdict>& verdict) {
  const std::vector<std::string> suspects = verdict ? suspect_hosts(*verdict) : std::vector<std::string>();
  if (verdict && verdict->hardware_implicated == true && has_probe_in(Phase::hardware, context_.catalogue)) {
    // Evidence of one node need not name it.
    fanout_.visit(suspects.empty() && workload_.hosts.size() == 1 ? workload_.hosts : suspects,
                  {Phase::hardware});
  }
  if (!request_.vendor) return;
  const std::vector<std::string>& hosts = workload_.hosts.size() == 1 ? workload_.hosts : suspects;
  if (hosts.empty()) {
    context_.evidence.add_gap(
        as_gap(workload_record("nvidia-bug-report", "nvidia_bug_report"), Status::unreadable,
               "it was not run, since the evidence makes no node a suspect", "Name one node with --nodes."));
  }
  fanout_.visit(hosts, {Phase::vendor});
}

std::string Collection::plan() const {
  std::string text;
  const auto section = [&](std::string_view title, const std::vector<std::string>& lines) {
    if (!lines.empty()) text += fmt::format("\n# {}\n{}\n", title, base::join(lines, "\n"));
  };
  std::vector<Phase> phases = live_phases();
  phases.push_back(Phase::node);
  phases.push_back(Phase::hardware);
  if (request_.vendor) phases.push_back(Phase::vendor);
  const std::vector<std::string> hosts =
      context_.config.via == "none" ? std::vector<std::string>() : workload_.hosts;

  if (workload_.read_logs) section("The containers' logs:", commands_of(workload_.read_logs, context_));
  std::vector<std::string> logins;
  for (const std::string& host : hosts) {
    std::vector<std::string> routes;
    for (const Route& route : routes_to({host, workload_, context_.config}))
      routes.push_back(command_line(route.argv));
    logins.push_back(routes.empty() ? "# no route to " + base::printable(host) : base::join(routes, " || "));
  }
  section("A shell on each node, by the first of these that answers:", logins);
  if (!hosts.empty()) {
    section("What each command there starts with:",
            {indented(probe_preamble(workload_, context_.catalogue))});
    section("What is asked besides the node's clock, to find this login's rights, the ranks and their files:",
            {indented(base::resource_text("matrices/collect/queries.sh"))});
    for (const Probe& probe : context_.catalogue.probes) {
      if (!base::has(phases, probe.phase)) continue;
      section(fmt::format("{}: {}{}{}{}", probe.id, probe.what, probe.twice ? ", twice" : "",
                          probe.phase == Phase::hardware ? ", where the verdict blames hardware" : "",
                          probe.root && context_.config.sudo ? ", under sudo -n" : ""),
              {indented(probe.run)});
    }
  }
  std::vector<std::string> globs;
  globs.reserve(workload_.files.size());
  for (const FilePattern& pattern : workload_.files) globs.push_back("#   " + base::printable(pattern.glob));
  section("Files that are listed with find and stat, and read with head and tail:", globs);
  if (!context_.config.loki.url.empty())
    section("Loki, for each hour of the window:", loki_requests(workload_, context_));
  if (!context_.config.prometheus.url.empty()) {
    section("Prometheus, for each hour of the window:", prometheus_requests(workload_, context_));
  }
  return text;
}

Summary Collection::summary() const {
  Summary summary{.workload = workload_, .partial = context_.stopped()};
  if (request_.unscheduled) {
    summary.running_job = request_.unscheduled->chosen;
    summary.other_jobs = request_.unscheduled->running.jobs;
  }
  for (const Node& node : fanout_.nodes()) {
    if (node.reached) summary.reached.push_back(node.name);
    if (base::has(workload_.running_on, node.name) && !workload_.is_our_own) {
      (node.sampled ? summary.sampled : summary.not_sampled).push_back(node.name);
    }
    if (!node.given_up.empty()) {
      const auto same = std::find_if(summary.silences.begin(), summary.silences.end(),
                                     [&](const Silence& other) { return other.reason == node.given_up; });
      (same != summary.silences.end() ? *same : summary.silences.emplace_back(Silence{{}, node.given_up}))
          .hosts.push_back(node.name);
    }
    summary.lacks_stacks |= node.lacks_stacks;
    summary.sudo_may_help |= node.sudo_may_help;
    if (!node.withheld.empty()) summary.withheld_on.push_back(node.name);
    for (const std::string& what : node.withheld) {
      if (!base::has(summary.withheld, what)) summary.withheld.push_back(what);
    }
  }
  return summary;
}

}  // namespace gpuforensics::collect
