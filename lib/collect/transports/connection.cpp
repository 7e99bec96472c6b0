#include "collect/transports/connection.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "collect/command_text.hpp"

namespace gpuforensics::collect {
namespace {

bool is_refusal(std::string_view errors) {
  return base::contains_any(errors, {"Permission denied", "Host key verification failed", "Access denied",
                                     "Too many authentication failures"});
}

/// As a jump host does when too many log in at once.
bool is_overload(std::string_view errors) { return base::contains(errors, "_exchange_identification"); }

/// The transport's complaint without the host's name, so that hosts with one problem can be listed together.
std::string why_not_connected(const std::string& host, const Route& route,
                              const base::ProcessResult& result) {
  const std::string name(route.transport->name());
  if (result.timed_out || base::contains(result.err, "timed out")) return name + " got no answer in time";
  if (base::contains(result.err, "Connection refused")) return name + "'s connection was refused";
  if (base::contains(result.err, "Permission denied")) return name + "'s login was denied";
  const std::string said = complaint(result.err, fmt::format("it exited with status {}", result.status));
  const std::string reason = base::replace_all(said, " " + host + ":", " the node:");
  return reason.starts_with(name + ": ") ? reason : name + ": " + reason;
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

Connection connect_to(const Destination& destination, const std::string& preamble, LoginGate& gate,
                      const Context& context, base::Duration host_timeout) {
  const std::string& host = destination.host;
  const std::vector<Route> routes = routes_to(destination);
  const Clock::time_point started = Clock::now();
  Connection connection{nullptr, host_record(host, "", "node")};
  std::vector<std::string> reasons;
  std::string remedy = "Check the node from its console or BMC, and collect from it again once it answers.";
  const std::string login_remedy =
      "Make 'ssh NODE true' work without a prompt, or ask whoever can to run this.";
  Clock::duration waited{};
  for (const Route& route : routes) {
    const Clock::time_point arrived = Clock::now();
    if (route.transport->logs_in() && !gate.enter(context)) {
      reasons.push_back(fmt::format("not tried, since on other nodes {}", gate.refusal()));
      remedy = login_remedy;
      continue;
    }
    waited += Clock::now() - arrived;
    if (context.stopped()) break;
    Login login = log_in(route, preamble, started + waited + host_timeout, context);
    connection.record.command = command_line(route.argv);
    if (login.shell) {
      if (route.transport->logs_in()) gate.leave(LoginGate::Outcome::worked, "");
      connection.shell = std::move(login.shell);
      return connection;
    }
    reasons.push_back(why_not_connected(host, route, login.failure));
    connection.record.exit_status = login.failure.status;
    const bool refused = is_refusal(login.failure.err);
    if (refused) remedy = login_remedy;
    if (route.transport->logs_in()) {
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
