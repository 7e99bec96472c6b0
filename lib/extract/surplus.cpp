#include "extract/surplus.hpp"

#include "base/collections.hpp"

namespace gpuforensics::extract {
namespace {

/// Enough for a thousand samples of eight GPUs.
constexpr std::ptrdiff_t most_on_a_node = 8192;
constexpr std::ptrdiff_t most_in_a_cluster = 262'144;

void drop_middles(Findings& findings, std::ptrdiff_t most, auto&... lists) {
  const auto drop_middle = [&](auto& list) {
    if (std::ssize(list) <= most) return;
    list.erase(list.begin() + most / 4, list.end() - most / 4);
    const std::string problem =
        "it holds so much tool output that only the earliest and the latest were kept";
    if (!base::has(findings.problems, problem)) findings.problems.push_back(problem);
  };
  (drop_middle(lists), ...);
}

}  // namespace

void drop_surplus_node_facts(Findings& findings) {
  for (auto& [host, node] : findings.nodes) {
    drop_middles(findings, most_on_a_node, node.gpus, node.ports, node.interfaces, node.versions,
                 node.settings, node.clocks, node.gpu_counts, node.pci_devices, node.relations);
    drop_middles(findings, most_in_a_cluster, node.fabric_ports);
  }
}

void drop_surplus_tool_output(Findings& findings) {
  drop_surplus_node_facts(findings);
  JobFacts& job = findings.job;
  drop_middles(findings, most_in_a_cluster, findings.events, job.records, job.aliases, job.bandwidth_runs,
               job.ras_reports);
}

}  // namespace gpuforensics::extract
