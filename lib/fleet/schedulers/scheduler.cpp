#include "fleet/schedulers/scheduler.hpp"

#include <array>

#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"

namespace gpuforensics::fleet {
namespace {

struct SchedulerKind {
  std::string_view name;
  std::unique_ptr<Scheduler> (*make)();
};

/// The first is the default.
constexpr std::array scheduler_kinds{SchedulerKind{"slurm", make_slurm_scheduler},
                                     SchedulerKind{"kubernetes", make_kubernetes_scheduler}};

}  // namespace

std::optional<std::string> node_name_in(const std::string& host, const ClusterNodes& nodes) {
  if (nodes.contains(host)) return host;
  std::vector<std::string> matches;
  for (const auto& node : nodes) {
    if (base::short_host(node.first) == host || node.first == base::short_host(host))
      matches.push_back(node.first);
  }
  if (matches.size() != 1) return std::nullopt;
  return matches.front();
}

std::vector<std::string> scheduler_names() {
  std::vector<std::string> names;
  names.reserve(scheduler_kinds.size());
  for (const SchedulerKind& kind : scheduler_kinds) names.emplace_back(kind.name);
  return names;
}

std::unique_ptr<Scheduler> make_scheduler(const std::string& name) {
  for (const SchedulerKind& kind : scheduler_kinds) {
    if (kind.name == name) return kind.make();
  }
  throw base::Error("", "nodes cannot be managed through '" + name + "'",
                    "Use " + base::join(scheduler_names(), " or ") + ".");
}

}  // namespace gpuforensics::fleet
