#include "fleet/watch/watch.hpp"

#include <unistd.h>

#include <array>
#include <chrono>
#include <memory>
#include <thread>

#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/stop_request.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/outputs.hpp"

namespace gpuforensics::cli {
namespace {

struct WatchFlags {
  fleet::WatchSettings settings;
  std::vector<std::string> rules;
  std::string policy;
  base::Duration interval = std::chrono::seconds(5);
  bool once = false;
  bool repaired = false;
  bool json = false;
};

std::string machine_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string watched_host(const std::string& given) {
  std::string host = given.empty() ? base::short_host(machine_name()) : given;
  if (!fleet::is_plain_word(host)) {
    throw base::Error("--host", "'" + host + "' is not a host name",
                      "Give the name that the scheduler uses.");
  }
  return host;
}

Exit run_watch(WatchFlags& flags) {
  fleet::WatchSettings& settings = flags.settings;
  if (flags.repaired) {
    if (settings.state.empty())
      throw base::Error("--repaired", "it needs the monitor's state",
                        "Give the --state of this node's monitor.");
    fleet::record_repair(settings.state);
    note("The monitor will forget the faults that it has seen so far.");
    if (!flags.once) return Exit::ok;
  }
  settings.host = watched_host(settings.host);
  settings.machine_name = machine_name();
  settings.ruleset = attribute::load_ruleset(flags.rules);
  if (!flags.policy.empty()) settings.policy = fleet::load_policy(flags.policy);
  if (settings.apply && settings.policy && settings.policy->log.empty()) {
    throw base::Error(flags.policy, "it names no log, which --apply needs",
                      "Set 'log' to a file that all nodes share.");
  }
  settings.other_inputs = flags.rules;
  if (settings.policy) base::append(settings.other_inputs, {flags.policy, settings.policy->log});
  if (settings.state.empty()) warn("Without --state, a restart reports the same events again.");
  settings.cancelled = catch_stop_signals();

  fleet::Watcher watcher(settings,
                         [](const fleet::WatchEvent& event) { print(base::dump_json_line(to_json(event))); });
  while (!settings.cancelled()) {
    const auto next = std::chrono::steady_clock::now() + flags.interval;
    watcher.poll();
    if (flags.once) break;
    do {
      std::this_thread::sleep_for(
          std::chrono::milliseconds(flags.interval < std::chrono::seconds(1) ? 10 : 200));
    } while (!settings.cancelled() && std::chrono::steady_clock::now() < next);
  }
  return Exit::ok;
}

}  // namespace

Command watch_command() {
  const auto flags = std::make_shared<WatchFlags>();
  fleet::WatchSettings& settings = flags->settings;
  return {
      .name = "watch",
      .group = "Act",
      .options =
          {{"--state", "FILE", "Remembers what was reported", &settings.state},
           {"--kernel-log", "FILE", "The log to follow (default /dev/kmsg)", &settings.kernel_log},
           {"--ports", "DIR", "The RDMA devices (default /sys/class/infiniband)", &settings.ports},
           {"--maintenance-command", "COMMAND", "Prints a maintenance notice, or nothing",
            &settings.maintenance_command},
           {"--maintenance-interval", "DURATION", "How often to run it (default 1m)",
            duration_value(settings.maintenance_interval)},
           {"--interval", "DURATION", "How often to look (default 5s)", duration_value(flags->interval)},
           {"--once", "", "Look once and exit", &flags->once},
           {"--host", "NAME", "This node's name in the scheduler (default: its host name)", &settings.host},
           {"--rules", "DIR", "Add or override rules from this folder; may be repeated", &flags->rules},
           {"--forget-after", "DURATION",
            "How long a fault that can pass by itself, such as heat, marks the node (default 24h)",
            duration_value(settings.forget_after)},
           {"--repaired", "", "Tell the monitor with this --state that the node was repaired, and exit",
            &flags->repaired},
           {"--textfile", "FILE", "Write metrics for Prometheus's textfile collector", &settings.textfile},
           force_option(settings.force),
           {"--node-condition", "", "Publish the Kubernetes node condition GPUNodeProblem",
            &settings.node_condition},
           {"--collect", "DIR", "After a fault, seal this node's evidence here, at most once an hour",
            &settings.collect_folder},
           {"--remediate", "POLICY", "Hand faults to remediate, which may drain this node", &flags->policy},
           {"--apply", "", "Let --node-condition and --remediate change the cluster", &settings.apply},
           {"--json", "", "Accepted for symmetry: the output is always JSON lines", &flags->json}},
      .run = [flags] { return run_watch(*flags); }};
}

}  // namespace gpuforensics::cli
