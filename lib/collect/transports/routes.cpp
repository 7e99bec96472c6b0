#include "collect/transports/routes.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "collect/command_text.hpp"
#include "collect/this_machine.hpp"

namespace gpuforensics::collect {
namespace {

bool is_plain_host_name(std::string_view name) {
  return !name.empty() && name[0] != '-' && std::all_of(name.begin(), name.end(), [](char c) {
    return base::is_alnum(c) || base::contains("._-:", std::string_view(&c, 1));
  });
}

std::int64_t whole_seconds(base::Duration duration) {
  return std::max<std::int64_t>(1, std::chrono::ceil<std::chrono::seconds>(duration).count());
}

Route ssh_route(const std::string& host, const Config& config) {
  Route route{"ssh", config.ssh};
  base::append(route.argv,
               {"-T", "-o", "BatchMode=yes", "-o", "ForwardAgent=no", "-o",
                fmt::format("ConnectTimeout={}", whole_seconds(config.connect_timeout)), host, "sh", "-s"});
  return route;
}

/// Inside a job, Slurm's variables would give the step the job's shape, or the job's output file.
std::vector<std::string> without_slurm_variables() {
  std::vector<std::string> argv;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name = base::split(*entry, '=').front();
    const bool is_needed = name.starts_with("SLURM_CONF") || name == "SLURM_JWT" || name == "SLURM_CLUSTERS";
    if ((name.starts_with("SLURM_") || name.starts_with("SRUN_")) && !is_needed) {
      base::append(argv, {"-u", std::string(name)});
    }
  }
  if (!argv.empty()) argv.insert(argv.begin(), "env");
  return argv;
}

/// Enters `job`, or asks for an allocation if that is empty.
Route srun_route(const std::string& host, const std::string& job, const Config& config) {
  Route route{"srun", without_slurm_variables()};
  base::append(route.argv, config.srun);
  if (job.empty()) {
    const std::int64_t minutes = whole_seconds(config.host_timeout) / 60 + 15;
    base::append(route.argv, {fmt::format("--immediate={}", whole_seconds(config.connect_timeout / 2)),
                              fmt::format("--time={}", minutes)});
  } else {
    base::append(route.argv, {"--jobid=" + job, "--overlap"});
  }
  base::append(route.argv, {"--job-name=gpuforensics", "--nodes=1", "--ntasks=1", "--nodelist=" + host,
                            "--mpi=none", "--chdir=/", "--quiet", "sh", "-s"});
  return route;
}

void add_kubectl_route(const std::vector<std::string>* container, const Config& config,
                       std::vector<Route>& routes) {
  if (container == nullptr) return;
  Route route{"kubectl", config.kubectl};
  base::append(route.argv, {"exec", "-i"});
  base::append(route.argv, *container);
  base::append(route.argv, {"--", "sh", "-s"});
  routes.push_back(std::move(route));
}

bool is_refusal(std::string_view errors) {
  return base::contains_any(errors, {"Permission denied", "Host key verification failed", "Access denied",
                                     "Too many authentication failures"});
}

/// As a jump host does when too many log in at once.
bool is_overload(std::string_view errors) { return base::contains(errors, "_exchange_identification"); }

/// The transport's complaint without the host's name, so that hosts with one problem can be listed together.
std::string why_not_connected(const std::string& host, const Route& route,
                              const base::ProcessResult& result) {
  if (result.timed_out || base::contains(result.err, "timed out"))
    return route.via + " got no answer in time";
  if (base::contains(result.err, "Connection refused")) return route.via + "'s connection was refused";
  if (base::contains(result.err, "Permission denied")) return route.via + "'s login was denied";
  const std::string said = complaint(result.err, fmt::format("it exited with status {}", result.status));
  const std::string reason = base::replace_all(said, " " + host + ":", " the node:");
  return reason.starts_with(route.via + ": ") ? reason : route.via + ": " + reason;
}

struct Login {
  std::unique_ptr<Shell> shell;
  base::ProcessResult failure;
};

Login log_in(const Route& route, const std::string& preamble, Clock::time_point deadline,
             const Context& context) {
  constexpr int most_tries = 3;
  for (int tries = 1;; ++tries) {
    auto shell = std::make_unique<Shell>(route.argv, deadline, context.cancelled);
    if (shell->open(preamble, context.config.connect_timeout)) return {std::move(shell), {}};
    base::ProcessResult failure = shell->close();
    if (tries == most_tries || failure.timed_out || !is_overload(failure.err)) return {nullptr, failure};
    context.pause(tries * std::chrono::milliseconds(500));
  }
}

}  // namespace

Route local_route() { return {"local", {"sh", "-s"}}; }

std::vector<Route> routes_to(const std::string& host, const Workload& workload, const Config& config,
                             bool wants_job) {
  const bool automatic = config.via == "auto";
  if (automatic && base::short_host(host) == this_host()) return {local_route()};
  if (!is_plain_host_name(host)) return {};

  std::vector<Route> routes;
  if (automatic || config.via == "srun") {
    if (!workload.slurm_id.empty() && base::has(workload.running_on, host)) {
      routes.push_back(srun_route(host, workload.slurm_id, config));
    } else if (config.allocate) {
      routes.push_back(srun_route(host, "", config));
    }
  }
  if (automatic || config.via == "kubectl") {
    add_kubectl_route(base::lookup(workload.agent_containers, host), config, routes);
    add_kubectl_route(base::lookup(workload.job_containers, host), config, routes);
    if (wants_job && config.via != "srun" && workload.slurm_id.empty())
      std::reverse(routes.begin(), routes.end());
  }
  if (config.via != "kubectl") routes.push_back(ssh_route(host, config));
  return routes;
}

bool LoginGate::enter(const Context& context) {
  // A trial that hangs says nothing about logins, so it holds up the next only briefly.
  constexpr std::chrono::milliseconds patience(750);
  std::unique_lock lock(mutex_);
  while (!worked_ && refused_ < most_trials && trying_ + refused_ >= most_trials &&
         Clock::now() < last_entry_ + patience && !context.stopped()) {
    changed_.wait_for(lock, std::chrono::milliseconds(50));
  }
  if (!worked_ && refused_ >= most_trials) return false;
  if (trying_ + refused_ >= most_trials) trying_ = 0;
  ++trying_;
  last_entry_ = Clock::now();
  return true;
}

void LoginGate::leave(Outcome outcome, const std::string& reason) {
  const std::lock_guard lock(mutex_);
  trying_ = std::max(0, trying_ - 1);
  worked_ |= outcome == Outcome::worked;
  if (outcome == Outcome::refused) {
    ++refused_;
    refusal_ = reason;
  }
  changed_.notify_all();
}

std::string LoginGate::refusal() const {
  const std::lock_guard lock(mutex_);
  return refusal_;
}

Connection connect_to(const std::string& host, const std::vector<Route>& routes, const std::string& preamble,
                      LoginGate& gate, const Context& context, base::Duration host_timeout) {
  const Clock::time_point started = Clock::now();
  Connection connection{nullptr, host_record(host, "", "node")};
  std::vector<std::string> reasons;
  std::string remedy = "Check the node from its console or BMC, and collect from it again once it answers.";
  const std::string login_remedy =
      "Make 'ssh NODE true' work without a prompt, or ask whoever can to run this.";
  Clock::duration waited{};
  for (const Route& route : routes) {
    const Clock::time_point arrived = Clock::now();
    if (route.via == "ssh" && !gate.enter(context)) {
      reasons.push_back(fmt::format("not tried, since on other nodes {}", gate.refusal()));
      remedy = login_remedy;
      continue;
    }
    waited += Clock::now() - arrived;
    if (context.stopped()) break;
    Login login = log_in(route, preamble, started + waited + host_timeout, context);
    connection.record.command = command_line(route.argv);
    if (login.shell) {
      if (route.via == "ssh") gate.leave(LoginGate::Outcome::worked, "");
      connection.shell = std::move(login.shell);
      return connection;
    }
    reasons.push_back(why_not_connected(host, route, login.failure));
    connection.record.exit_status = login.failure.status;
    const bool refused = is_refusal(login.failure.err);
    if (refused) remedy = login_remedy;
    if (route.via == "ssh") {
      gate.leave(refused ? LoginGate::Outcome::refused : LoginGate::Outcome::unknown, reasons.back());
    }
  }
  if (routes.empty() && is_plain_host_name(host)) {
    reasons = {"no running pod there could be entered"};
    remedy = "Set node_agent in the configuration, or use --via ssh.";
  } else if (routes.empty()) {
    reasons = {"its name is not a host name"};
    remedy = "Check the list of nodes.";
  }
  if (context.stopped()) {
    reasons = {stopped_reason};
    remedy = "Collect from it again with --nodes.";
  }
  connection.record.duration = std::chrono::duration_cast<base::Duration>(Clock::now() - started);
  connection.record = as_gap(connection.record, context.stopped() ? Status::timed_out : Status::unreachable,
                             base::join(reasons, "; "), remedy);
  return connection;
}

}  // namespace gpuforensics::collect
