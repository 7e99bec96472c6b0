#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

#include "attribute/detectors/nodes/node_input.hpp"
#include "base/hostlist.hpp"
#include "incident/nodes/versions.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

using Versions = std::vector<const extract::Version*>;

struct Component {
  std::string_view id;
  std::string_view name;
  /// The kind of event for nodes that differ in it: only some differences break a job.
  std::string_view kind;
};
constexpr std::array<Component, 8> compared_components{{{"nccl", "NCCL", "version.nccl_drift"},
                                                        {"amdgpu", "amdgpu driver", "version.differs"},
                                                        {"rocm", "ROCm", "version.differs"},
                                                        {"torch", "PyTorch", "version.drift"},
                                                        {"driver", "GPU driver", "version.drift"},
                                                        {"rdma", "RDMA stack", "version.differs"},
                                                        {"nic_firmware", "NIC firmware", "version.differs"},
                                                        {"kernel", "kernel", "version.differs"}}};

bool share_a_version(const Versions& a, const Versions& b) {
  const auto release = [](const extract::Version* v) {
    return std::string_view(v->version).substr(0, v->version.find('+'));
  };
  return std::find_first_of(a.begin(), a.end(), b.begin(), b.end(), [&](const auto* x, const auto* y) {
           return incident::is_same_version(release(x), release(y));
         }) != a.end();
}

/// Nodes that agree on a component. A node can have several versions, in its container and outside it.
struct VersionGroup {
  Versions versions;
  std::vector<std::string> hosts;

  const extract::Version& version() const { return *versions.back(); }
};

void join_group(std::vector<VersionGroup>& groups, const std::string& host, const Versions& versions) {
  const auto group = std::find_if(groups.begin(), groups.end(), [&](const VersionGroup& known) {
    return share_a_version(known.versions, versions);
  });
  (group != groups.end() ? *group : groups.emplace_back(VersionGroup{versions})).hosts.push_back(host);
}

std::string hosts_in_words(const std::vector<std::string>& hosts) {
  const bool are_named = std::all_of(hosts.begin(), hosts.end(), incident::is_named_host);
  return are_named ? base::format_hostlist(hosts) : base::counted(hosts.size(), "node");
}

/// The largest group is taken as right. An even split names no host.
void report_drift(const NodeDetectorInput& input, const Component& component,
                  std::vector<VersionGroup> groups) {
  if (groups.size() < 2) return;
  std::stable_sort(groups.begin(), groups.end(),
                   [](const auto& a, const auto& b) { return a.hosts.size() > b.hosts.size(); });
  const VersionGroup& usual = groups.front();
  for (auto odd = groups.begin() + 1; odd != groups.end(); ++odd) {
    const bool is_outnumbered = odd->hosts.size() < usual.hosts.size();
    for (const std::string& host : is_outnumbered ? odd->hosts : std::vector<std::string>{""}) {
      incident::PlacedEvent& event = input.report(std::string(component.kind), {host}, odd->version().source,
                                                  {{"component", std::string(component.name)},
                                                   {"version", odd->version().version},
                                                   {"odd_hosts", hosts_in_words(odd->hosts)},
                                                   {"usual", usual.version().version},
                                                   {"usual_hosts", hosts_in_words(usual.hosts)}});
      event.support.push_back(usual.version().source.citation);
    }
  }
}

/// Fabric Manager and NVML must be of exactly the loaded driver's version.
void report_driver_mismatches(const NodeDetectorInput& input, const NodeView& node,
                              const std::map<std::string, Versions>& versions) {
  const Versions* drivers = base::lookup(versions, "driver");
  if (drivers == nullptr) return;
  const bool fabric_is_up = std::any_of(node.gpus.begin(), node.gpus.end(), [](const GpuView& gpu) {
    return gpu.history.text("fabric_state") == "completed";
  });
  for (const std::string component : {"fabric_manager", "nvml"}) {
    const Versions* others = base::lookup(versions, component);
    if (others == nullptr || share_a_version(*drivers, *others) ||
        (fabric_is_up && component == "fabric_manager"))
      continue;
    input
        .report("version." + component + "_mismatch", {node.host}, others->back()->source,
                {{"version", others->back()->version}, {"driver", drivers->back()->version}})
        .support.push_back(drivers->back()->source.citation);
  }
}

}  // namespace

void detect_version_faults(const NodeDetectorInput& input) {
  std::map<std::string_view, std::vector<VersionGroup>> groups;
  for (const NodeView& node : input.nodes) {
    if (!input.is_in_job(node.host)) continue;
    const auto versions = incident::versions_of(input.job.incident, input.job.attempt, node);
    report_driver_mismatches(input, node, versions);
    for (const Component& component : compared_components) {
      const Versions* seen = base::lookup(versions, std::string(component.id));
      if (seen != nullptr && !node.host.empty()) join_group(groups[component.id], node.host, *seen);
    }
  }
  for (const Component& component : compared_components) report_drift(input, component, groups[component.id]);
}

}  // namespace gpuforensics::attribute::detectors
