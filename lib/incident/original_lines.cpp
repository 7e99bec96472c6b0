#include "incident/original_lines.hpp"

#include <algorithm>

namespace gpuforensics::incident {
namespace {

template <typename Fact, typename Restore>
void restore_facts(std::vector<Fact>& facts, const Restore& restore) {
  for (Fact& fact : facts) {
    if constexpr (requires { fact.source; }) restore(fact.source.citation);
    if constexpr (requires { fact.citation; }) restore(fact.citation);
    if constexpr (requires { fact.readings.values; }) {
      for (auto& [name, reading] : fact.readings.values) restore(reading.source.citation);
    }
  }
}

}  // namespace

bool has_rewritten_files(const Incident& incident) {
  return std::any_of(incident.files.begin(), incident.files.end(),
                     [](const File& file) { return !file.line_map.empty(); });
}

std::uint64_t original_line(const Incident& incident, const extract::Citation& citation) {
  const auto file =
      std::lower_bound(incident.files.begin(), incident.files.end(), citation.file,
                       [](const File& one, const std::string& name) { return one.name < name; });
  return file != incident.files.end() && file->name == citation.file ? file->line_map.original(citation.line)
                                                                     : citation.line;
}

void restore_original_lines(Incident& incident) {
  const auto restore = [&incident](extract::Citation& citation) {
    citation.line = original_line(incident, citation);
  };
  for (PlacedEvent& event : incident.events) {
    event.last_line = original_line(incident, {event.citation.file, event.last_line, {}});
    restore(event.citation);
    for (extract::Citation& line : event.support) restore(line);
  }
  for (Attempt& attempt : incident.attempts) {
    restore(attempt.last_step);
    restore(attempt.ending.last_progress);
    restore(attempt.ending.last_step);
    for (auto& rank : attempt.ranks) restore(rank.second.last_line);
    for (extract::CollectiveTrace& trace : attempt.traces) restore(trace.last);
    if (attempt.record) restore(attempt.record.value().citation);
  }
  for (auto& [host, node] : incident.nodes) {
    std::apply([&](auto&... facts) { (restore_facts(facts, restore), ...); },
               std::tie(node.gpus, node.ports, node.interfaces, node.versions, node.settings, node.clocks,
                        node.gpu_counts, node.pci_devices, node.relations, node.fabric_ports));
  }
  restore_facts(incident.job_facts.records, restore);
  restore_facts(incident.job_facts.bandwidth_runs, restore);
  for (extract::BandwidthRun& run : incident.job_facts.bandwidth_runs) {
    restore(run.summary);
    restore_facts(run.rows, restore);
  }
}

}  // namespace gpuforensics::incident
