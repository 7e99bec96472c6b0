#include "attribute/detectors/waits/phrases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "attribute/detectors/log_detectors.hpp"
#include "base/collections.hpp"
#include "base/text.hpp"
#include "incident/wording.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

/// Up to this many culprits, the first is as good a place to start as any. More have a cause in common.
constexpr std::size_t most_separate_culprits = 4;

std::string name_process_group(std::string_view name, std::string_view description) {
  if (description == "default_pg") return "the default process group";
  if (description.empty() || description == "undefined") return fmt::format("process group {}", name);
  return fmt::format("process group {} ({})", name, description);
}

std::string describe_entry(const ProofLine& proof) {
  static constexpr std::array states{"scheduled", "started", "retired", "completed"};
  const extract::DumpedOperation& entry = *proof.entry;
  const auto peer = entry.peer ? proof.group->members.at(*entry.peer) : std::nullopt;
  return fmt::format(
      "{} {} in {}: {}{}{}, {}", entry.name,
      peer ? "with " + incident::name_group({*peer}, {}) : fmt::format("number {}", entry.sequence),
      name_dumped_group(*proof.group), base::counted(entry.inputs, "element"),
      entry.type.empty() ? "" : " of " + entry.type, entry.site.empty() ? "" : ", from " + entry.site,
      states.at(static_cast<std::size_t>(entry.progress)));
}

std::vector<std::string> hosts_of(const WaitGraph& graph, const std::vector<ProcessId>& ids) {
  std::vector<std::string> hosts;
  hosts.reserve(ids.size());
  for (const ProcessId id : ids) hosts.push_back(graph.processes[id].place.host);
  base::sort_unique(hosts);
  return hosts;
}

}  // namespace

std::string name_dumped_group(const extract::DumpedGroup& group) {
  return name_process_group(group.name, group.description);
}

std::string name_logged_group(const incident::PlacedEvent& status) {
  const extract::Fields& fields = status.fields;
  const std::string_view name = fields.get(fields.has("guid") ? "guid" : "group");
  return name_process_group(name, name == "0" ? "default_pg" : fields.get("group_name"));
}

std::vector<ProcessId> processes_of(const std::vector<Waiter>& waiters) {
  std::vector<ProcessId> ids;
  ids.reserve(waiters.size());
  for (const Waiter& waiter : waiters) ids.push_back(waiter.process);
  base::sort_unique(ids);
  return ids;
}

std::vector<base::Rank> ranks_of(const WaitGraph& graph, const std::vector<ProcessId>& ids) {
  std::vector<base::Rank> ranks;
  for (const ProcessId id : ids) {
    if (const auto rank = graph.processes[id].place.rank) ranks.push_back(*rank);
  }
  base::sort_unique(ranks);
  return ranks;
}

std::string name_processes(const WaitGraph& graph, const std::vector<ProcessId>& ids, std::size_t unnamed) {
  if (unnamed > 0) return base::counted(ids.size() + unnamed, "rank");
  if (ids.empty()) return "the others";
  const std::vector<base::Rank> ranks = ranks_of(graph, ids);
  if (ranks.size() == ids.size()) return incident::name_group(ranks, {});
  return ids.size() == 1 ? graph.processes[ids.front()].label
                         : base::counted(ids.size(), "process", "processes");
}

std::string name_call(const Call& call, const std::string& group) {
  std::string name = call.operation.empty() ? "collective" : std::string(call.operation);
  if (call.sequence > 0) name += fmt::format(" number {}", call.sequence);
  if (call.sequence == 0 && call.operation.empty()) name = "a collective";
  return group.empty() ? name : name + " in " + group;
}

extract::Citation cite(const ProofLine& proof) {
  if (proof.event != nullptr) return proof.event->citation;
  if (proof.line != nullptr) return *proof.line;
  if (proof.entry != nullptr) return {proof.dump->file, proof.entry->line, describe_entry(proof)};
  if (proof.group == nullptr || !proof.group->reached)
    return {proof.dump->file, 1, "no entry for this operation"};
  return {proof.dump->file, 1,
          fmt::format("the last collective that it entered in {} is number {}",
                      name_dumped_group(*proof.group), *proof.group->reached)};
}

incident::PlacedEvent event_at(const WaitGraph& graph, std::string kind, const Call& call,
                               const std::string& group) {
  const ProofLine& proof = call.proof;
  const incident::PlacedEvent* basis = proof.event != nullptr           ? proof.event
                                       : graph.first_timeout != nullptr ? graph.first_timeout
                                                                        : graph.stall;
  incident::PlacedEvent event = basis != nullptr ? derived_from(*basis, kind) : incident::PlacedEvent{};
  event.kind = std::move(kind);
  event.citation = cite(proof);
  event.last_line = event.citation.line;
  event.fields = {{"operation", call.operation},
                  {"sequence", call.sequence > 0 ? std::to_string(call.sequence) : ""},
                  {"site", proof.entry != nullptr ? proof.entry->site : ""},
                  {"group", group}};
  if (proof.entry != nullptr && proof.entry->created > base::Time()) {
    const JobProcess* writer = proof.dump->rank ? graph.find(*proof.dump->rank) : nullptr;
    event.stamp = base::Stamp::at(proof.entry->created);
    event.stamp_text = base::format_time(proof.entry->created);
    event.time = event.last_time =
        incident::moment_of(graph.input.incident, writer != nullptr ? writer->place.host : "", event.stamp);
  }
  return event;
}

std::string whole_host_of(const WaitGraph& graph, const std::vector<ProcessId>& ids) {
  const std::vector<std::string> hosts = hosts_of(graph, ids);
  if (ids.size() < 2 || hosts.size() != 1) return {};
  const auto& ranks = graph.input.attempt->ranks;
  const auto on_host = std::count_if(
      ranks.begin(), ranks.end(), [&](const auto& rank) { return rank.second.place.host == hosts.front(); });
  return on_host <= std::ssize(ids) ? hosts.front() : "";
}

void set_subjects(const WaitGraph& graph, const std::vector<ProcessId>& ids, incident::PlacedEvent& event) {
  const std::vector<std::string> hosts = hosts_of(graph, ids);
  event.ranks = ranks_of(graph, ids);
  event.place = {.host = hosts.size() == 1 ? hosts.front() : ""};
  if (ids.size() <= most_separate_culprits && whole_host_of(graph, ids).empty()) {
    const auto by_rank = [&](ProcessId a, ProcessId b) {
      return graph.processes[a].place.rank < graph.processes[b].place.rank;
    };
    event.place = graph.processes[*std::min_element(ids.begin(), ids.end(), by_rank)].place;
  }
  event.fields.set("absent", name_processes(graph, ids) +
                                 (base::has(hosts, "") ? "" : " on " + incident::name_hosts(hosts)));
}

}  // namespace gpuforensics::attribute::detectors
