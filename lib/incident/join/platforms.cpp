#include "incident/join/platforms.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/collections.hpp"

namespace gpuforensics::incident {
namespace {

/// What the evidence holds that can be a platform's sign.
struct PlatformClues {
  /// The first line of each kind of event. A prefix or a tool's wording is on all of them alike.
  std::map<std::string_view, std::string_view> first_lines;
  std::set<std::string_view> artifacts;
  std::vector<std::string_view> file_names;

  bool show(const extract::PlatformSigns& signs) const {
    const auto is_its_line = [&](const auto& entry) {
      return signs.has_kind(entry.first) || signs.lines.occurs_in(entry.second);
    };
    return std::any_of(signs.artifacts.begin(), signs.artifacts.end(),
                       [&](const std::string& artifact) { return artifacts.contains(artifact); }) ||
           std::any_of(first_lines.begin(), first_lines.end(), is_its_line) ||
           std::any_of(file_names.begin(), file_names.end(),
                       [&](std::string_view name) { return signs.file_names.occurs_in(name); });
  }
};

template <typename TraitsByName>
std::string platform_shown(const TraitsByName& platforms, const PlatformClues& of_job,
                           const PlatformClues& of_nodes) {
  for (const PlatformClues* clues : {&of_job, &of_nodes}) {
    std::vector<std::string> shown;
    std::vector<std::string> outranked;
    for (const auto& [name, traits] : platforms) {
      if (!clues->show(traits.signs)) continue;
      shown.push_back(name);
      base::append(outranked, traits.signs.outranks);
    }
    if (shown.empty()) continue;
    std::erase_if(shown, [&](const std::string& name) { return base::has(outranked, name); });
    return shown.size() == 1 ? shown.front() : "";
  }
  return {};
}

std::string only_batch_script(const Evidences& evidences, const extract::SchedulerTraits& scheduler) {
  std::string found;
  for (const Evidence& evidence : evidences) {
    if (evidence.findings.text.type != extract::TextType::launch_script ||
        !scheduler.script_names.occurs_in(evidence.name()))
      continue;
    if (!found.empty()) return {};
    found = evidence.name();
  }
  return found;
}

}  // namespace

void identify_platforms(const Evidences& evidences, const extract::Platforms& platforms, Incident& incident) {
  PlatformClues of_job;
  PlatformClues of_nodes;
  for (const Evidence& evidence : evidences) {
    of_job.artifacts.insert(evidence.findings.types.begin(), evidence.findings.types.end());
    if (evidence.is_job) of_job.file_names.emplace_back(evidence.name());
    const extract::Kind* previous = nullptr;
    for (const PlacedEvent& event : evidence.events) {
      if (previous != nullptr && event.meaning == previous) continue;
      previous = event.meaning;
      (is_on_node(event) ? of_nodes : of_job).first_lines.try_emplace(event.kind, event.citation.text);
    }
  }
  const std::vector<extract::SchedulerRecord>& records = incident.job_facts.records;
  incident.scheduler =
      records.empty() ? platform_shown(platforms.schedulers(), of_job, of_nodes) : records.front().scheduler;
  if (const extract::SchedulerTraits* scheduler = base::lookup(platforms.schedulers(), incident.scheduler))
    incident.batch_script = only_batch_script(evidences, *scheduler);
  incident.gpu_vendor = platform_shown(platforms.gpu_vendors(), of_job, of_nodes);
}

}  // namespace gpuforensics::incident
