#include "attribute/detectors/waits/wait_graph.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "base/collections.hpp"
#include "base/text.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

/// Members can be stuck at as many different collectives as there are members. Only this many of those
/// waits list every process that is behind, so that the graph stays linear in the size of the job.
constexpr std::size_t most_waits_listed_in_full = 4;

/// The earliest unfinished collective on which the members differ.
std::vector<std::vector<Waiter>> camps_in(const GroupPositions& group) {
  using Signature = std::tuple<std::string_view, std::optional<std::int64_t>, std::string_view>;
  std::map<std::int64_t, std::set<Signature>> signatures;
  std::set<std::int64_t> unfinished;
  for (const GroupMember& member : group.members) {
    for (const Call& call : member.calls) {
      if (!call.must_agree) continue;
      signatures[call.sequence].emplace(call.operation, call.elements, call.type);
      if (call.state != CallState::completed) unfinished.insert(call.sequence);
    }
  }
  const auto disputed = std::find_if(unfinished.begin(), unfinished.end(),
                                     [&](std::int64_t sequence) { return signatures[sequence].size() > 1; });
  if (disputed == unfinished.end()) return {};
  std::map<Signature, std::vector<Waiter>> callers;
  for (const GroupMember& member : group.members) {
    const auto call = std::find_if(member.calls.begin(), member.calls.end(), [&](const Call& one) {
      return one.must_agree && one.sequence == *disputed;
    });
    if (call != member.calls.end())
      callers[{call->operation, call->elements, call->type}].push_back({member.process, *call});
  }
  std::vector<std::vector<Waiter>> camps;
  camps.reserve(callers.size());
  for (auto& camp : callers) camps.push_back(std::move(camp.second));
  std::stable_sort(camps.begin(), camps.end(),
                   [](const auto& a, const auto& b) { return a.size() > b.size(); });
  return camps;
}

/// The members that have entered fewest collectives. Where none is known to be behind the others, those of
/// which the source shows nothing in this group are.
std::vector<Awaited> rearmost_members(const GroupPositions& group) {
  std::map<std::int64_t, std::vector<Awaited>> by_count;
  std::vector<Awaited> unplaced;
  for (const GroupMember& member : group.members) {
    const Awaited awaited{member.process, member.entered, member.proof};
    if (!member.entered && member.calls.empty()) unplaced.push_back(awaited);
    if (member.entered >= group.settled) by_count[member.entered.value()].push_back(awaited);
  }
  return by_count.empty() || (by_count.size() == 1 && !unplaced.empty()) ? unplaced
                                                                         : by_count.begin()->second;
}

const Call* blocking_call(const GroupMember& member) {
  const auto open = std::find_if(member.calls.begin(), member.calls.end(), std::mem_fn(&Call::is_open));
  if (open != member.calls.end()) return &*open;
  return member.may_have_timed_out ? &member.calls.back() : nullptr;
}

/// Among those who have entered a collective, finds the ones whose GPU has not reached it.
void find_late_gpus(Wait& wait, std::vector<JobProcess>& processes) {
  const auto has_started = [](const Waiter& waiter) { return waiter.call.state == CallState::started; };
  const bool some_started = std::any_of(wait.waiters.begin(), wait.waiters.end(), has_started);
  for (const Waiter& waiter : wait.waiters) {
    JobProcess& process = processes[waiter.process];
    if (has_started(waiter) || !waiter.call.is_open()) continue;
    if (!waiter.call.is_oldest && process.oldest_call_is_collective) wait.queued.push_back(waiter.process);
    if (waiter.call.is_oldest && some_started) {
      process.never_began = true;
      wait.awaited.push_back({waiter.process, waiter.call.sequence, waiter.call.proof});
    }
  }
  std::erase_if(wait.waiters, [&](const Waiter& waiter) {
    return some_started && waiter.call.is_oldest && waiter.call.state == CallState::scheduled;
  });
}

}  // namespace

bool has_root(std::string_view operation) {
  return base::has(std::array{"broadcast", "reduce", "scatter", "gather", "coalesced"},
                   base::lower(operation));
}

ProcessId WaitGraph::process_of(base::Rank rank) {
  const auto [known, is_new] = by_rank_.try_emplace(rank, processes.size());
  if (is_new) {
    extract::Place& place = processes.emplace_back().place;
    if (const incident::RankInfo* info = base::lookup(input.attempt->ranks, rank)) place = info->place;
    place.rank = rank;
    place.nic.clear();
  }
  return known->second;
}

ProcessId WaitGraph::process_named(const std::string& label, const extract::Place& place) {
  const auto [known, is_new] = by_label_.try_emplace(label + " " + place.host, processes.size());
  if (is_new) processes.push_back({.place = place, .label = label});
  return known->second;
}

const JobProcess* WaitGraph::find(base::Rank rank) const {
  const ProcessId* id = base::lookup(by_rank_, rank);
  return id != nullptr ? &processes[*id] : nullptr;
}

void WaitGraph::add(const GroupPositions& group) {
  if (auto camps = camps_in(group); !camps.empty()) disagreements.push_back({group.name, std::move(camps)});

  std::map<std::int64_t, std::vector<Waiter>> by_sequence;
  for (const GroupMember& member : group.members) {
    const Call* call = blocking_call(member);
    if (call == nullptr) continue;
    by_sequence[call->sequence].push_back({member.process, *call});
    if (call->is_open() && call->sequence <= group.finished && !has_root(call->operation))
      processes[member.process].is_overtaken = true;
  }
  const std::vector<Awaited> rearmost = rearmost_members(group);
  std::size_t listed = 0;
  for (auto& [sequence, waiters] : by_sequence) {
    const bool is_in_full = listed++ < most_waits_listed_in_full;
    Wait wait{.group = group.name, .waiters = std::move(waiters)};
    if (group.unheard) wait.unheard = is_in_full ? *group.unheard : std::vector<ProcessId>{};
    if (!rearmost.empty() && rearmost.front().entered.value_or(0) < sequence)
      wait.awaited = is_in_full ? rearmost : std::vector{rearmost.front()};
    // A call that ended was a wait only if some member is missing from it.
    const bool lacks_unheard = wait.waiters.size() == group.members.size() && wait.unheard &&
                               !wait.unheard->empty() && first_timeout != nullptr;
    if (wait.awaited.empty() && !lacks_unheard)
      std::erase_if(wait.waiters, [](const Waiter& waiter) { return !waiter.call.is_open(); });
    find_late_gpus(wait, processes);
    if (!wait.waiters.empty()) add(std::move(wait));
  }
}

void WaitGraph::add(Wait wait) {
  for (const Waiter& waiter : wait.waiters) {
    processes[waiter.process].is_blocked = true;
    processes[waiter.process].is_blocked_in_dump |= waiter.call.proof.dump != nullptr;
  }
  waits.push_back(std::move(wait));
}

}  // namespace gpuforensics::attribute::detectors
