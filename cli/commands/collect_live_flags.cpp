#include "base/error.hpp"
#include "cli/commands/collect_live.hpp"
#include "cli/framework/values.hpp"
#include "collect/schedulers/registry.hpp"

namespace gpuforensics::cli {
namespace {

using ConfigChanges = std::vector<std::function<void(collect::Config&)>>;

/// A flag that overrides a setting of the configuration file. Its value is checked now, and applied once that
/// file is read.
Option::Setter over_config(ConfigChanges& changes,
                           const std::function<Option::Setter(collect::Config&)>& setter_for) {
  return [&changes, setter_for](const std::string& value) {
    collect::Config unused;
    setter_for(unused)(value);
    changes.emplace_back([setter_for, value](collect::Config& config) { setter_for(config)(value); });
  };
}

Option::Setter time_limit_value(base::Duration& target) {
  return [&target](const std::string& value) {
    duration_value(target)(value);
    if (target.count() == 0) throw base::Error("", "it leaves no time", "Write it like 30s or 2m.");
  };
}

}  // namespace

void LiveFlags::add_to(std::vector<Option>& options) {
  using collect::Config;
  const auto limit = [&](base::Duration Config::*member) {
    return over_config(changes, [member](Config& c) { return time_limit_value(c.*member); });
  };
  const auto size = [&](std::uint64_t Config::*member) {
    return over_config(changes, [member](Config& c) { return size_value(c.*member); });
  };
  add_section(
      options, "From a live cluster (as are --job and --nodes, without INPUT)",
      {{"--k8s", "NAMESPACE/NAME", "A Kubernetes job of any kind, or its Kueue Workload", &kubernetes},
       {"--selector", "LABELS", "Kubernetes pods by label; --k8s then names only the namespace", &selector},
       {"--local", "", "This node, and the job whose ranks run on it", &local},
       {"--pid", "[HOST:]PID", "With no scheduler: the job of this rank or launcher, if several run", &pid},
       {"--last", "", "The job that failed most recently", &last},
       {"--all-failed", "", "Each job that failed since --since, into the folder -o", &all_failed},
       {"--all-users", "", "Look at everybody's jobs, and not only yours", &all_users},
       {"--scheduler", "NAME", "Ask only this scheduler", &scheduler, false, collect::scheduler_names()},
       {"--via", "HOW", "How to reach the nodes (default: auto)", &via, false, collect::transports()},
       {"--allocate", "", "Let srun ask for nodes that the job no longer holds", &allocate},
       {"--sudo", "", "Use 'sudo -n' for the probes that see more as root", &sudo},
       {"--path", "GLOB", "Also take these files from each node; may be repeated", &paths},
       {"--trigger-dump", "", "Ask a hung job's Flight Recorder for its dumps", &trigger_dump},
       {"--vendor", "", "Run nvidia-bug-report.sh on the suspect nodes; it can change device state", &vendor},
       {"--loki", "URL", "Also read the window's logs from Loki", &loki},
       {"--prometheus", "URL", "Also read the window's metrics from Prometheus", &prometheus},
       {"--probes", "ID,...", "Run only these probes", &probes},
       {"--skip-probes", "ID,...", "Leave out these probes", &skip_probes},
       {"--config", "FILE", "The site's settings (default: from /etc and ~/.config)", &config},
       {"--dry-run", "", "Ask the scheduler, print every other command, and write nothing", &dry_run},
       {"--print-env", "", "Print the settings that make the next failure diagnosable", &print_env}});
  add_section(
      options, "Limits of a live collection",
      {{"--deadline", "DURATION", "Seal what has arrived after this long", time_limit_value(deadline)},
       {"--connect-timeout", "DURATION", "For one login (default 15s)", limit(&Config::connect_timeout)},
       {"--probe-timeout", "DURATION", "For one probe or file (default 30s)", limit(&Config::probe_timeout)},
       {"--host-timeout", "DURATION", "For one node (default 120s)", limit(&Config::host_timeout)},
       {"--fanout", "N", "Nodes at once (default 64)",
        over_config(changes, [](Config& c) { return count_value(c.fanout, 1, 1024); })},
       {"--max-file-bytes", "SIZE", "Of one probe or file on a node (default 256M)",
        size(&Config::max_file_bytes)},
       {"--max-host-bytes", "SIZE", "From one node (default 1G)", size(&Config::max_host_bytes)}});
}

bool LiveFlags::asks_cluster(const CaptureFlags& common) const {
  return common.input.paths.empty() || wants_nodes() || last || all_failed || dry_run || print_env ||
         !loki.empty() || !prometheus.empty();
}

bool LiveFlags::wants_nodes() const {
  return local || trigger_dump || vendor || sudo || allocate || !paths.empty() ||
         !(kubernetes + selector + via + probes + pid).empty();
}

}  // namespace gpuforensics::cli
