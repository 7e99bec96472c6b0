#include "attribute/detectors/waits/follow.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "attribute/detectors/log_detectors.hpp"
#include "attribute/detectors/waits/phrases.hpp"
#include "base/collections.hpp"
#include "base/text.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

/// Without dumps, at most one rank in this many is named as a culprit.
constexpr std::size_t ranks_for_each_culprit = 4;
/// A finding quotes this many culprits' lines, and a sentence lists this many operations.
constexpr std::size_t most_parts_of_a_finding = 3;

/// A process that others wait for, and the wait that shows it best.
struct Absence {
  const Awaited* awaited = nullptr;
  const Wait* wait = nullptr;
  std::size_t waits = 0;
};
using Absences = std::map<ProcessId, Absence>;

/// How well a wait shows the cause; higher is better. A wait that is some waiter's oldest call is nearer to
/// the cause than one that it queued afterwards.
auto merit_of(const Wait& wait) {
  const bool is_oldest = std::any_of(wait.waiters.begin(), wait.waiters.end(),
                                     [](const Waiter& waiter) { return waiter.call.is_oldest; });
  return std::tuple(is_oldest, wait.call().proof.dump != nullptr, !wait.is_transfer, wait.size());
}

Absences awaited_processes(const WaitGraph& graph) {
  std::multimap<decltype(merit_of(Wait{})), const Wait*, std::greater<>> by_merit;
  for (const Wait& wait : graph.waits) {
    if (!wait.awaited.empty()) by_merit.emplace(merit_of(wait), &wait);
  }
  Absences absences;
  for (const auto& [merit, wait] : by_merit) {
    for (const Awaited& awaited : wait->awaited)
      ++absences.try_emplace(awaited.process, Absence{&awaited, wait}).first->second.waits;
  }
  return absences;
}

/// Drops the absences for which `is_doubtful` holds, unless that would drop them all.
template <typename Test>
void prefer_firm_absences(Absences& absences, Test is_doubtful) {
  if (!std::all_of(absences.begin(), absences.end(), is_doubtful)) std::erase_if(absences, is_doubtful);
}

Absences ends_of_waits(const WaitGraph& graph) {
  Absences ends = awaited_processes(graph);
  std::erase_if(ends, [&](const auto& end) {
    const JobProcess& process = graph.processes[end.first];
    const auto* info =
        process.place.rank ? base::lookup(graph.input.attempt->ranks, *process.place.rank) : nullptr;
    // A log that was cut short may have lost the line that shows it waiting.
    return process.waits() ||
           (end.second.awaited->proof.event != nullptr && info != nullptr && info->log_is_cut);
  });
  prefer_firm_absences(ends, [&](const auto& end) { return graph.processes[end.first].seems_to_wait; });
  // Some sources count waiters without naming them, so a process that seems absent may be one of those. The
  // process that is missing from the most waits is the safest to name.
  const auto has_unnamed = [](const Wait& wait) { return wait.unnamed_waiters > 0; };
  if (std::any_of(graph.waits.begin(), graph.waits.end(), has_unnamed)) {
    std::size_t most = 0;
    for (const auto& end : ends) most = std::max(most, end.second.waits);
    prefer_firm_absences(ends, [&](const auto& end) { return end.second.waits < most; });
  }
  return ends;
}

std::string reason_for_absence(const JobProcess& process) {
  if (process.never_began) return "it was queued, but its GPU never began it";
  if (process.is_overtaken) return "it had stopped in an earlier one, which the others finished";
  return process.doing;
}

/// The wait that holds up each process, by its oldest call. A dump shows that better than a log does.
std::vector<const Wait*> blocking_waits(const WaitGraph& graph) {
  std::vector<const Wait*> blocking(graph.processes.size());
  for (const Wait& wait : graph.waits) {
    for (const Waiter& waiter : wait.waiters) {
      const bool is_best_source =
          waiter.call.proof.dump != nullptr || !graph.processes[waiter.process].is_blocked_in_dump;
      const Wait*& known = blocking[waiter.process];
      if (waiter.call.is_oldest && is_best_source && (known == nullptr || !known->leads_on())) known = &wait;
    }
  }
  return blocking;
}

std::vector<ProcessId> held_up_by(const Wait& wait, const std::vector<const Wait*>& blocking) {
  std::vector<ProcessId> ids = processes_of(wait.waiters);
  std::erase_if(ids, [&](ProcessId id) { return blocking[id] != &wait; });
  return ids;
}

const Call& call_in(const Wait& wait, ProcessId process) {
  const auto own = std::find_if(wait.waiters.begin(), wait.waiters.end(),
                                [&](const Waiter& waiter) { return waiter.process == process; });
  return own != wait.waiters.end() ? own->call : wait.call();
}

std::string describe_signature(const Call& call) {
  std::string text(call.operation);
  if (call.elements)
    return text + fmt::format(" of {} {}", *call.elements, call.type.empty() ? "elements" : call.type);
  return call.type.empty() ? text : text + " of " + std::string(call.type);
}

std::vector<Waiter> minority_in(const Disagreement& disagreement) {
  std::vector<Waiter> others;
  for (std::size_t i = 1; i < disagreement.camps.size(); ++i) base::append(others, disagreement.camps[i]);
  return others;
}

}  // namespace

std::vector<ProcessId> waiting_processes(const WaitGraph& graph, const std::vector<ProcessId>& culprits) {
  const std::set<ProcessId> excepted(culprits.begin(), culprits.end());
  std::vector<ProcessId> ids;
  for (ProcessId id = 0; id < graph.processes.size(); ++id) {
    const JobProcess& process = graph.processes[id];
    if ((process.waits() || process.seems_to_wait) && !excepted.contains(id)) ids.push_back(id);
  }
  return ids;
}

std::vector<const Wait*> innermost_waits(const WaitGraph& graph) {
  const std::vector<const Wait*> blocking = blocking_waits(graph);
  std::vector<const Wait*> innermost;
  for (const Wait& wait : graph.waits) {
    if (!wait.leads_on() && !held_up_by(wait, blocking).empty()) innermost.push_back(&wait);
  }
  return innermost;
}

bool report_disagreement(const WaitGraph& graph, Events& found) {
  // One wrong call upsets every group that the rank uses afterwards, so only one disagreement is reported: an
  // early one, preferably one that singles out a rank, and from a dump rather than a log.
  const auto demerit = [](const Disagreement& disagreement) {
    const std::vector<Waiter>& largest = disagreement.camps.front();
    const extract::DumpedOperation* entry = largest.front().call.proof.entry;
    return std::tuple(largest.size() <= minority_in(disagreement).size(), entry == nullptr,
                      entry != nullptr ? entry->created : base::Time());
  };
  std::map<decltype(demerit(Disagreement{})), const Disagreement*> by_demerit;
  for (const Disagreement& disagreement : graph.disagreements)
    by_demerit.try_emplace(demerit(disagreement), &disagreement);
  if (by_demerit.empty()) return false;
  const Disagreement* best = by_demerit.begin()->second;
  const Call& usual = best->camps[0].front().call;
  const Call& odd = best->camps[1].front().call;
  incident::PlacedEvent& event =
      found.emplace_back(event_at(graph, "waits.odd_collective", odd, best->group));
  event.support = {cite(usual.proof)};
  event.fields.set("differs_in", odd.operation != usual.operation                 ? "operation"
                                 : odd.elements == usual.elements && odd.elements ? "type"
                                                                                  : "size");
  event.fields.set("odd_ranks", name_processes(graph, processes_of(best->camps[1])));
  event.fields.set("odd_call", describe_signature(odd));
  event.fields.set("usual_ranks", name_processes(graph, processes_of(best->camps[0])));
  event.fields.set("usual_call", describe_signature(usual));
  const std::vector<Waiter> others = minority_in(*best);
  if (best->camps[0].size() > others.size()) {
    event.ranks = ranks_of(graph, processes_of(others));
    event.place = graph.processes[others.front().process].place;
  }
  return true;
}

bool report_absent_processes(const WaitGraph& graph, Events& found) {
  const Absences ends = ends_of_waits(graph);
  if (ends.empty()) return false;
  std::vector<ProcessId> culprits;
  std::vector<const Wait*> waits;
  bool is_all_dumped = true;
  for (const auto& [id, absence] : ends) {
    culprits.push_back(id);
    waits.push_back(absence.wait);
    is_all_dumped &= absence.awaited->proof.dump != nullptr;
  }
  const Wait& first = *waits.front();
  base::sort_unique(waits);
  std::vector<ProcessId> waiters;
  for (const Wait* wait : waits) base::append(waiters, processes_of(wait->waiters));
  base::sort_unique(waiters);
  incident::PlacedEvent event = event_at(graph, "waits.rank_absent", first.call(), first.group);
  set_subjects(graph, culprits, event);
  event.fields.set("missed",
                   waits.size() == 1 ? name_call(first.call(), first.group) : "their next operations");
  event.fields.set("waiters", name_processes(graph, waiters, first.unnamed_waiters));
  base::append(waiters, culprits);
  if (const auto rest = waiting_processes(graph, waiters); !rest.empty() && first.unnamed_waiters == 0)
    event.fields.set("followers", name_processes(graph, rest));
  // Only a dump shows all of a rank's groups. Without one, many ranks that look idle are more likely to be
  // waiting where this evidence does not reach.
  const std::size_t job_size = std::max(graph.input.attempt->ranks.size(), graph.processes.size());
  if (!is_all_dumped && culprits.size() > 1 && ranks_for_each_culprit * culprits.size() > job_size &&
      whole_host_of(graph, culprits).empty()) {
    event.kind = "waits.unaccounted";
    event.place = {};
    event.ranks.clear();
  }
  const JobProcess& process = graph.processes[culprits.front()];
  if (culprits.size() == 1) event.fields.set("basis", reason_for_absence(process));
  const bool all_finished = std::none_of(culprits.begin(), culprits.end(), [&](ProcessId id) {
    return graph.processes[id].is_blocked || graph.processes[id].never_began;
  });
  if (is_all_dumped && all_finished && event.place.rank) event.fields.set("confidence", "high");

  for (std::size_t i = 0; i < std::min(culprits.size(), most_parts_of_a_finding); ++i) {
    const Absence& absence = ends.at(culprits[i]);
    event.support.push_back(cite(absence.awaited->proof));
    event.support.push_back(cite(absence.wait->call().proof));
  }
  event.citation = event.support.front();
  base::append(event.support, process.samples);
  found.push_back(std::move(event));
  return true;
}

bool report_deadlock(const WaitGraph& graph, Events& found) {
  if (!innermost_waits(graph).empty() || !ends_of_waits(graph).empty()) return false;
  const std::vector<const Wait*> blocking = blocking_waits(graph);
  // The waits go round in a circle. The process that most others wait for is on it.
  std::map<ProcessId, std::pair<std::size_t, const Wait*>> held_for;
  for (const Wait& wait : graph.waits) {
    const std::size_t held = held_up_by(wait, blocking).size() + wait.unnamed_waiters;
    std::vector<ProcessId> missing = wait.queued;
    for (const Awaited& awaited : wait.awaited) missing.push_back(awaited.process);
    for (const ProcessId id : missing) {
      if (held == 0 || blocking[id] == nullptr) continue;
      auto& [count, largest] = held_for[id];
      count += held;
      if (largest == nullptr || wait.size() > largest->size()) largest = &wait;
    }
  }
  const auto fewer = [](const auto& a, const auto& b) { return a.second.first < b.second.first; };
  const auto most = std::max_element(held_for.begin(), held_for.end(), fewer);
  if (most == held_for.end()) return false;
  const ProcessId odd = most->first;
  const Wait& own = *blocking[odd];
  const Wait& usual = *most->second.second;
  const std::vector<ProcessId> usual_ids = held_up_by(usual, blocking);
  const Call& usual_call = usual_ids.empty() ? usual.call() : call_in(usual, usual_ids.front());

  incident::PlacedEvent event = event_at(graph, "waits.deadlock", call_in(own, odd), own.group);
  event.support = {cite(usual_call.proof)};
  event.fields.set("odd_ranks", name_processes(graph, held_up_by(own, blocking), own.unnamed_waiters));
  event.fields.set("odd_call", name_call(call_in(own, odd), own.group));
  event.fields.set("usual_ranks", name_processes(graph, usual_ids, usual.unnamed_waiters));
  event.fields.set("usual_call", name_call(usual_call, usual.group));
  const auto rivals = std::count_if(held_for.begin(), held_for.end(),
                                    [&](const auto& other) { return !fewer(other, *most); });
  if (rivals == 1) event.place = graph.processes[odd].place;
  found.push_back(std::move(event));
  return true;
}

bool report_idle_processes(const WaitGraph& graph, Events& found) {
  std::vector<ProcessId> idle;
  for (ProcessId id = 0; id < graph.processes.size(); ++id) {
    if (!graph.processes[id].doing.empty() && !graph.processes[id].waits()) idle.push_back(id);
  }
  if (idle.empty()) return false;
  const std::vector<ProcessId> waiters = waiting_processes(graph, idle);
  if (waiters.size() < idle.size()) return false;
  incident::PlacedEvent& event = found.emplace_back(derived_from(*graph.stall, "waits.rank_idle"));
  set_subjects(graph, idle, event);
  event.fields.set("waiters", name_processes(graph, waiters));
  for (const char* field : {"step", "silence", "stillness"})
    event.fields.set(field, graph.stall->fields.get(field));
  // With no steps to go by, a rank that prepares the data for the others looks the same.
  if (event.fields.has("stillness")) event.fields.set("confidence", "low");
  if (idle.size() == 1) event.fields.set("basis", graph.processes[idle.front()].doing);
  for (std::size_t i = 0; i < std::min(idle.size(), most_parts_of_a_finding); ++i)
    base::append(event.support, graph.processes[idle[i]].samples);
  event.support.push_back(std::exchange(event.citation, event.support.front()));
  return true;
}

bool report_stuck_operations(const WaitGraph& graph, Events& found) {
  std::vector<const Wait*> waits = innermost_waits(graph);
  std::erase_if(waits,
                [](const Wait* wait) { return wait->call().operation.empty() || !wait->call().is_open(); });
  const bool all_came =
      std::all_of(waits.begin(), waits.end(),
                  [](const Wait* wait) { return wait->unheard && wait->unheard->empty(); }) ||
      graph.input.attempt->world_size == std::ssize(waiting_processes(graph));
  const bool is_ahead_of_unnamed = waits.empty();
  for (const Wait& wait : graph.waits) {
    if (is_ahead_of_unnamed && wait.unnamed_awaited > 0 && !wait.waiters.empty()) waits.push_back(&wait);
  }
  if (waits.empty()) return false;
  const std::vector<const Wait*> blocking = blocking_waits(graph);
  std::vector<ProcessId> stuck;
  std::vector<std::string> parts;
  incident::PlacedEvent event =
      event_at(graph, "waits.stuck_inside", waits.front()->call(), waits.front()->group);
  for (const Wait* wait : waits) {
    const std::vector<ProcessId> ids = held_up_by(*wait, blocking);
    base::append(stuck, ids);
    if (parts.size() >= most_parts_of_a_finding) continue;
    parts.push_back(name_processes(graph, ids) + " entered " + name_call(wait->call(), wait->group));
    event.support.push_back(cite(wait->call().proof));
  }
  if (waits.size() > parts.size())
    parts.push_back("others entered " + base::counted(waits.size() - parts.size(), "more operation"));
  event.fields.set("stuck", base::join(parts, " and "));
  if (all_came && !is_ahead_of_unnamed) event.fields.set("attendance", "no rank stayed away");
  event.ranks = ranks_of(graph, stuck);
  if (const auto rest = waiting_processes(graph, stuck); !rest.empty())
    event.fields.set("followers", name_processes(graph, rest));
  const bool calls_differ = std::any_of(waits.begin(), waits.end(), [&](const Wait* wait) {
    return wait->call().operation != waits.front()->call().operation;
  });
  if (calls_differ) event.fields.set("suspects", "collective_mismatch transport");
  found.push_back(std::move(event));
  return true;
}

}  // namespace gpuforensics::attribute::detectors
