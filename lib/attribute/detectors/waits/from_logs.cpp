#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "attribute/detectors/log_detectors.hpp"
#include "attribute/detectors/waits/phrases.hpp"
#include "attribute/detectors/waits/sources.hpp"
#include "base/collections.hpp"
#include "base/text.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

using base::Rank;
using extract::Mechanism;
using incident::PlacedEvent;

/// A rank that is blocked on a peer notices at once when that peer exits, and a process takes a few seconds
/// to exit. One that notices only this long after everything else was doing something other than waiting.
constexpr auto longest_cascade_gap = std::chrono::seconds(20);

bool is_lost_peer(const PlacedEvent& event) {
  return mechanism_of(event) == Mechanism::lost_peer || mechanism_of(event) == Mechanism::transfer_error;
}

void keep_earlier(const PlacedEvent*& earliest, const PlacedEvent& event) {
  if (earliest == nullptr || incident::before(event.time, earliest->time)) earliest = &event;
}

/// A rank that began to wait only after another had given up is not among the waiters: it came too late.
bool came_late(const PlacedEvent& timeout, const PlacedEvent& first_timeout) {
  const bool says_how_long = timeout.fields.has("waited_ms") || timeout.fields.has("waited_s");
  return says_how_long && incident::before(first_timeout.time, incident::onset_of(timeout));
}

/// The end of the chain of aborts, exits and lost connections that the first timeout set off.
incident::Moment end_of_cascade(const WaitGraph& graph) {
  std::vector<const PlacedEvent*> signs;
  for (const PlacedEvent* event : graph.input.events) {
    const Mechanism mechanism = mechanism_of(*event);
    const bool is_sign = mechanism == Mechanism::wait || mechanism == Mechanism::exit ||
                         is_lost_peer(*event) ||
                         (mechanism == Mechanism::abort && event->kind != "store.lost");
    if (is_sign && event->time.nominal && event->time.frame == graph.first_timeout->time.frame)
      signs.push_back(event);
  }
  std::stable_sort(signs.begin(), signs.end(), [](const PlacedEvent* a, const PlacedEvent* b) {
    return a->time.nominal < b->time.nominal;
  });
  incident::Moment end = graph.first_timeout->time;
  for (const PlacedEvent* sign : signs) {
    // A waiter's abort or exit belongs to the chain however late it comes, because PyTorch's watchdog waits a
    // minute to write its dump.
    const JobProcess* process = sign->place.rank ? graph.find(*sign->place.rank) : nullptr;
    const bool is_waiters = process != nullptr && process->timed_out;
    if (sign->time.nominal > end.nominal &&
        (is_waiters || !incident::before(end, sign->time, longest_cascade_gap)))
      end = sign->time;
  }
  return end;
}

void note_logged_signs(WaitGraph& graph) {
  for (const PlacedEvent* event : graph.input.events) {
    if (mechanism_of(*event) == Mechanism::wait) keep_earlier(graph.first_timeout, *event);
    if (is_lost_peer(*event)) keep_earlier(graph.first_lost_peer, *event);
  }
  // The ranks of a job that has finished leave one by one, and the last find their peers gone.
  if (shows_completion(graph.input)) graph.first_lost_peer = nullptr;
  bool shows_an_exit = false;
  for (const PlacedEvent* event : graph.input.events) {
    shows_an_exit |= mechanism_of(*event) == Mechanism::exit;
    if (mechanism_of(*event) == Mechanism::wait && event->place.rank &&
        !came_late(*event, *graph.first_timeout))
      graph.processes[graph.process_of(*event->place.rank)].timed_out = true;
  }
  // Without an exit to measure from, nothing says when the waiters' connections closed.
  const incident::Moment cascade =
      graph.first_timeout != nullptr && shows_an_exit ? end_of_cascade(graph) : incident::Moment{};
  for (const PlacedEvent* event : graph.input.events) {
    const Mechanism mechanism = mechanism_of(*event);
    const bool is_own_line = mechanism == Mechanism::wait || mechanism == Mechanism::abort ||
                             is_lost_peer(*event) || event->fields.has("enqueued");
    if (!is_own_line || !event->place.rank) continue;
    JobProcess& process = graph.processes[graph.process_of(*event->place.rank)];
    process.was_heard = true;
    // Losing the store is no sign that a process was waiting: a background thread polls it, whatever the main
    // thread does.
    const bool is_sign =
        is_lost_peer(*event) || (mechanism == Mechanism::abort && event->kind != "store.lost");
    process.seems_to_wait |= is_sign && !incident::before(cascade, event->time, longest_cascade_gap);
  }
}

bool is_logged_transfer(std::string_view operation) {
  return base::has(std::array{"SEND", "RECV", "RECVANYSOURCE", "COALESCED"}, operation);
}

Call logged_call(const PlacedEvent& event) {
  const std::string_view operation = event.fields.get("operation");
  Call call{.operation = operation,
            .sequence = event.fields.number("sequence").value_or(0),
            .type = event.fields.get("tensor"),
            .proof = {.event = &event}};
  call.must_agree = !operation.empty() && call.sequence > 0 && !is_logged_transfer(operation);
  if (base::has(std::array{"ALLREDUCE", "BROADCAST", "_ALLGATHER_BASE", "_REDUCE_SCATTER_BASE"}, operation))
    call.elements = event.fields.number("elements");
  return call;
}

bool has_global_number(const PlacedEvent& event) {
  return event.fields.number("group_rank").value_or(base::number(event.place.rank.value())) ==
         base::number(event.place.rank.value());
}

/// A key for the event's process group that is the same on every member, or empty. Without a GUID, each
/// process numbers its groups itself, so the number is used only where the group's ranks are the global ones.
std::string logged_group_key(const PlacedEvent& status) {
  if (status.fields.has("guid")) return std::string(status.fields.get("guid"));
  return has_global_number(status) ? "number " + std::string(status.fields.get("group")) : "";
}

/// The watchdog's lines about one group.
struct LoggedGroup {
  std::string name;
  std::map<Rank, GroupMember> members;
  base::HashMap<std::int64_t, Rank> holders;  // of each place in the group
  /// Groups that are split from one parent can share a GUID, and then cannot be told apart.
  bool is_several = false;
};

class WatchdogLines {
 public:
  explicit WatchdogLines(WaitGraph& graph) : graph_(graph) {}

  void add_to_graph() {
    for (const PlacedEvent* event : graph_.input.events) {
      if (!event->place.rank) continue;
      if (event->fields.has("sequence")) all_numbers_global_ &= has_global_number(*event);
      if (event->fields.has("enqueued")) read_status(*event);
    }
    for (const PlacedEvent* event : graph_.input.events) {
      if (!event->place.rank) continue;
      const bool is_timeout =
          mechanism_of(*event) == Mechanism::wait && !came_late(*event, *graph_.first_timeout);
      if (is_timeout || event->kind == "torch.fingerprint_mismatch") read_call(*event);
    }
    add_desync_report();
    for (auto& [key, logged] : groups_) add_group(logged);
    for (auto& [call, waiters] : ungrouped_) graph_.add(Wait{.waiters = std::move(waiters)});
  }

 private:
  GroupMember& member_of(LoggedGroup& group, Rank rank) {
    return group.members.try_emplace(rank, GroupMember{.process = graph_.process_of(rank)}).first->second;
  }

  /// A rank's first status in a group shows where it stood when the trouble began.
  void read_status(const PlacedEvent& status) {
    const Rank rank = status.place.rank.value();
    const std::string key = logged_group_key(status);
    if (key.empty()) return;
    LoggedGroup& group = groups_[key];
    if (group.name.empty()) group.name = name_logged_group(status);
    const std::int64_t place = status.fields.number("group_rank").value_or(base::number(rank));
    group.is_several |= group.holders.try_emplace(place, rank).first->second != rank;
    if (const auto sequence = status.fields.number("sequence")) group_of_call_[{rank, *sequence}] = &group;
    GroupMember& member = member_of(group, rank);
    if (member.entered) return;
    member.entered = std::max<std::int64_t>(0, status.fields.number("enqueued").value_or(0));
    member.proof = {.event = &status};
  }

  /// A timeout's line names no group, but the same rank's status line for the same work does.
  void read_call(const PlacedEvent& event) {
    const Rank rank = event.place.rank.value();
    const Call call = logged_call(event);
    LoggedGroup* const* named = base::lookup(group_of_call_, std::pair(rank, call.sequence));
    LoggedGroup* group = named != nullptr ? *named : all_numbers_global_ ? &groups_[""] : nullptr;
    // Sends and receives have a counter of their own, so their numbers say nothing of the collectives.
    if (group != nullptr && !group->is_several && call.must_agree) {
      member_of(*group, rank).calls.push_back(call);
    } else if (mechanism_of(event) == Mechanism::wait) {
      if (named != nullptr && group != nullptr) group->members.erase(rank);
      ungrouped_[{call.operation, call.sequence}].push_back({graph_.process_of(rank), call});
    }
  }

  /// With TORCH_NCCL_DESYNC_DEBUG the ranks compare their positions themselves. The report numbers them
  /// within a group that it does not name, so it is of use only if that is the world.
  void add_desync_report() {
    const auto& events = graph_.input.events;
    const auto report = std::find_if(events.begin(), events.end(), [](const PlacedEvent* event) {
      return event->kind == "torch.desync_report";
    });
    if (report == events.end() || !all_numbers_global_ || graph_.first_timeout == nullptr) return;
    const auto lagging = base::parse_ranks(base::replace_all((*report)->fields.get("lagging"), " ", ""),
                                           graph_.input.attempt->ranks.size());
    Wait wait{.call_of_unnamed = logged_call(*graph_.first_timeout)};
    for (ProcessId id = 0; id < graph_.processes.size(); ++id) {
      if (graph_.processes[id].timed_out) wait.waiters.push_back({id, wait.call_of_unnamed});
    }
    for (const Rank rank : lagging.value_or(std::vector<Rank>{}))
      wait.awaited.push_back({.process = graph_.process_of(rank), .proof = {.event = *report}});
    if (!wait.awaited.empty()) graph_.add(std::move(wait));
  }

  void add_group(LoggedGroup& logged) {
    if (logged.is_several) return;
    GroupPositions group{.name = logged.name};
    for (auto& [rank, member] : logged.members) {
      if (!member.calls.empty()) {
        group.finished = std::max(group.finished, member.calls.front().sequence - 1);
      } else {
        // Before any work has completed, old versions print an uninitialised number.
        const std::int64_t completed = member.proof.event->fields.number("completed").value_or(0);
        const std::int64_t open = std::clamp<std::int64_t>(completed, 0, member.entered.value()) + 1;
        if (open <= member.entered.value()) member.calls.push_back({.sequence = open, .proof = member.proof});
      }
      group.members.push_back(std::move(member));
    }
    graph_.add(group);
  }

  WaitGraph& graph_;
  bool all_numbers_global_ = true;
  std::map<std::string, LoggedGroup> groups_;
  base::HashMap<std::pair<Rank, std::int64_t>, LoggedGroup*> group_of_call_;
  std::map<std::pair<std::string_view, std::int64_t>, std::vector<Waiter>> ungrouped_;
};

}  // namespace

void add_logged_waits(WaitGraph& graph) {
  note_logged_signs(graph);
  WatchdogLines(graph).add_to_graph();
}

}  // namespace gpuforensics::attribute::detectors
