#include <algorithm>
#include <map>
#include <utility>

#include "attribute/detectors/communicators.hpp"
#include "attribute/detectors/waits/sources.hpp"
#include "base/collections.hpp"
#include "base/text.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

/// Ranks are a small minority if this many times as many are ahead of them.
constexpr std::size_t ahead_for_each_behind = 3;

/// "AllReduce", from a trace line.
std::string_view traced_operation(std::string_view line) {
  line = line.substr(0, line.find(": opCount"));
  return line.substr(line.rfind(' ') + 1);
}

/// Whether a rank's trace stops because its log lost its end. Ranks run in lockstep, so none can really be a
/// whole progress line behind the others.
bool trace_is_cut_short(const incident::Attempt& attempt, base::Rank rank) {
  const incident::RankInfo& info = attempt.ranks.at(rank);
  const auto& steps = attempt.steps;
  const std::int64_t interval = steps.size() > 1 ? steps.back().step - steps[steps.size() - 2].step : 1;
  return info.log_is_cut ||
         (!info.steps.empty() && !steps.empty() && info.steps.back().step < steps.back().step - interval);
}

/// The files whose traces cannot be compared. Once watchdogs have fired, a stalled rank's neighbours time out
/// too. So a file of several ranks without any timeout has lost its end, or its whole host went silent.
base::HashSet<std::string_view> trace_files_cut_short(const WaitGraph& graph) {
  if (graph.first_timeout == nullptr) return {};
  base::HashMap<std::string_view, base::Rank> first_ranks;
  base::HashSet<std::string_view> shared;
  base::HashSet<std::string_view> heard;
  for (const extract::CollectiveTrace& trace : graph.input.attempt->traces) {
    if (!trace.place.rank) continue;
    const std::string_view file = trace.last.file;
    if (first_ranks.try_emplace(file, *trace.place.rank).first->second != trace.place.rank)
      shared.insert(file);
    const JobProcess* process = graph.find(*trace.place.rank);
    if (process != nullptr && (process->timed_out || process->seems_to_wait)) heard.insert(file);
  }
  for (const std::string_view file : heard) shared.erase(file);
  return shared;
}

/// How many collectives a rank can queue beyond one that another has not entered: about two steps' worth.
std::int64_t most_lead_in(const incident::Attempt& attempt, std::int64_t collectives) {
  constexpr std::int64_t steps_of_lead = 2;
  // With no steps to go by, a job is taken to have made at least this many.
  constexpr std::int64_t assumed_steps = 8;
  const auto& steps = attempt.steps;
  const std::int64_t made = steps.size() > 1 ? steps.back().step - steps.front().step : assumed_steps;
  return steps_of_lead * (collectives / std::max<std::int64_t>(1, made) + 1);
}

/// A trace shows only what a rank began. Those that began more than the others wait for them. One that is
/// further behind than the others could have run ahead has merely lost the end of its log.
void add_counted_group(WaitGraph& graph, GroupPositions group) {
  const auto fewer = [](const GroupMember& a, const GroupMember& b) { return a.entered < b.entered; };
  const std::int64_t most =
      std::max_element(group.members.begin(), group.members.end(), fewer)->entered.value();
  const std::int64_t lead = most_lead_in(*graph.input.attempt, most);
  std::erase_if(group.members, [&](const GroupMember& member) { return member.entered < most - lead; });
  const std::int64_t least =
      std::min_element(group.members.begin(), group.members.end(), fewer)->entered.value();
  for (GroupMember& member : group.members) {
    if (member.entered == least) continue;
    const bool is_at_it = member.entered == least + 1;
    member.calls.push_back({.operation = is_at_it ? traced_operation(member.proof.line->text) : "",
                            .sequence = least + 1,
                            .proof = member.proof});
  }
  graph.add(group);
}

}  // namespace

void add_traces(WaitGraph& graph) {
  const incident::Attempt& attempt = *graph.input.attempt;
  if (attempt.traces.empty()) return;
  const CommunicatorIds ids(graph.input);
  const base::HashSet<std::string_view> cut_files = trace_files_cut_short(graph);
  std::map<std::string, GroupPositions> groups;
  base::HashMap<base::Rank, const extract::CollectiveTrace*> latest;
  for (const extract::CollectiveTrace& trace : attempt.traces) {
    if (!trace.place.rank || cut_files.contains(trace.last.file) ||
        trace_is_cut_short(attempt, *trace.place.rank))
      continue;
    const extract::CollectiveTrace*& last = latest[*trace.place.rank];
    if (last == nullptr || last->last < trace.last) last = &trace;
    // A trace is used only if the log shows its communicator being set up. The counts of an excerpt start
    // late, so its rank would always seem behind.
    const std::string id = ids.find(*trace.place.rank, trace.comm);
    if (id.empty()) continue;
    groups[id].members.push_back({.process = graph.process_of(*trace.place.rank),
                                  .entered = static_cast<std::int64_t>(trace.count),
                                  .proof = {.line = &trace.last}});
  }
  for (auto& [id, group] : groups) {
    group.name = id == "world" ? "" : "communicator " + id;
    add_counted_group(graph, std::move(group));
  }
  for (const auto& [rank, info] : attempt.ranks) {
    const auto* last = base::lookup(latest, rank);
    if (last != nullptr && (*last)->is_transfer())
      graph.processes[graph.process_of(rank)].seems_to_wait = true;
  }
}

void add_steps(WaitGraph& graph) {
  std::map<std::int64_t, std::vector<base::Rank>> by_step;
  for (const auto& [rank, info] : graph.input.attempt->ranks) {
    if (!info.steps.empty() && !info.log_is_cut) by_step[info.steps.back().step].push_back(rank);
  }
  if (by_step.size() != 2) return;
  const auto& [lower, behind] = *by_step.begin();
  const auto& [higher, ahead] = *by_step.rbegin();
  // Ranks log a step at slightly different moments, so being one step behind counts only for a small
  // minority.
  if (higher - lower != 1 || ahead.size() < ahead_for_each_behind * behind.size()) return;
  const auto last_line_of = [&](base::Rank rank) {
    return ProofLine{.line = &graph.input.attempt->ranks.at(rank).last_line};
  };
  Wait wait;
  for (const base::Rank rank : ahead)
    wait.waiters.push_back({graph.process_of(rank), {.proof = last_line_of(rank)}});
  for (const base::Rank rank : behind)
    wait.awaited.push_back({.process = graph.process_of(rank), .proof = last_line_of(rank)});
  graph.add(std::move(wait));
}

}  // namespace gpuforensics::attribute::detectors
