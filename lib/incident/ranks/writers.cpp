#include "incident/ranks/writers.hpp"

#include <set>

#include "extract/log/capture.hpp"
#include "incident/path_hints.hpp"

namespace gpuforensics::incident {
namespace {

/// The process that wrote all of a file, if one did.
std::optional<extract::Place> only_writer(const Evidence& evidence) {
  if (!evidence.is_job || evidence.is_shared) return std::nullopt;
  const PathHints hints = read_path(evidence.name());
  std::set<base::Rank> ranks;
  std::set<std::pair<std::string, std::int64_t>> processes;
  std::set<int> devices;
  extract::Place writer;
  for (const extract::WriterSummary& summary : evidence.findings.log.writers) {
    if (summary.place.rank) ranks.insert(*summary.place.rank);
    if (summary.place.pid && summary.place.cuda_device)
      processes.emplace(summary.place.host, *summary.place.pid);
    if (summary.place.cuda_device) devices.insert(*summary.place.cuda_device);
    extract::complete_place(writer, {.host = summary.place.host, .rank = summary.place.rank});
  }
  const bool is_named_for_one = hints.rank || hints.local_rank;
  // A process that started again has a new pid, so pids are left to the lines that carry them.
  const bool has_one_process = processes.size() <= evidence.findings.log.restarts.size() + 1;
  if (ranks.size() > 1 || !has_one_process ||
      (!is_named_for_one && (processes.empty() || devices.size() > 1)))
    return std::nullopt;
  if (!writer.rank) writer.rank = hints.rank;
  writer.local_rank = hints.local_rank;
  if (processes.size() == 1) writer.pid = processes.begin()->second;
  if (!evidence.findings.log.restarts.empty()) writer.host.clear();
  if (writer.host.empty()) writer.host = evidence.host;
  return writer;
}

}  // namespace

void identify_own_files(Evidences& evidences) {
  std::vector<std::optional<extract::Place>> writers;
  std::map<std::string_view, extract::Place> by_folder;
  for (const Evidence& evidence : evidences) {
    const auto& writer = writers.emplace_back(only_writer(evidence));
    if (writer && writer->local_rank) extract::complete_place(by_folder[folder_of(evidence.name())], *writer);
  }
  for (std::size_t i = 0; i < evidences.size(); ++i) {
    if (!writers[i]) continue;
    const extract::Place& writer =
        writers[i].value().local_rank ? by_folder[folder_of(evidences[i].name())] : writers[i].value();
    for_each_place(evidences[i], [&](extract::Place& place) {
      if (!place.rank || !writer.rank || place.rank == writer.rank) extract::complete_place(place, writer);
    });
  }
}

}  // namespace gpuforensics::incident
