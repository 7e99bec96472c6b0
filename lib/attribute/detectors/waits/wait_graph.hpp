#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "attribute/detectors/detector.hpp"
#include "base/hash_map.hpp"

// Who waits for whom. Logs, dumps, RAS reports, traces and samples each say where some processes stand, in
// their own terms. sources.hpp turns them all into this one graph, and follow.hpp reads the answer off it.
namespace gpuforensics::attribute::detectors {

/// An index into `WaitGraph::processes`.
using ProcessId = std::size_t;
using CallState = extract::DumpedOperation::Progress;

/// Where the evidence shows something. A large job has millions of these, so a citation is made only for
/// the few that a finding quotes.
struct ProofLine {
  /// One of: an event, a plain line, or a dump with the group and perhaps the entry.
  const incident::PlacedEvent* event = nullptr;
  const extract::Citation* line = nullptr;
  const extract::FlightDump* dump = nullptr;
  const extract::DumpedGroup* group = nullptr;
  const extract::DumpedOperation* entry = nullptr;
};

/// One process's part in a collective, a send or a receive.
struct Call {
  /// As its source spells it. Empty if the source does not say.
  std::string_view operation;
  /// Counted from 1 within the group. 0 for a send or receive, or if the source does not say.
  std::int64_t sequence = 0;
  CallState state = CallState::scheduled;
  /// The process has no earlier call that is unfinished, as far as the source shows.
  bool is_oldest = true;
  /// Every member must make the same call. Then `elements` and `type` are set where they must agree too.
  bool must_agree = false;
  std::optional<std::int64_t> elements;
  std::string_view type;
  ProofLine proof;

  bool is_open() const { return state < CallState::retired; }
};

/// Where one process stands in one group.
struct GroupMember {
  ProcessId process = 0;
  /// The number of the last collective that it entered.
  std::optional<std::int64_t> entered;
  ProofLine proof;
  /// Its unfinished calls and the last few before them, in order.
  std::vector<Call> calls;
  /// Its last call ended, and the source cannot tell a success from a timeout.
  bool may_have_timed_out = false;
};

/// A process group or communicator, as one source shows it.
struct GroupPositions {
  /// A phrase, such as "the default process group". Empty if the source does not say.
  std::string name;
  std::vector<GroupMember> members;
  /// Members of which the source shows nothing. Empty if the source does not list the members.
  std::optional<std::vector<ProcessId>> unheard;
  /// The last collective that some member finished.
  std::int64_t finished = 0;
  /// Every member must have entered the collectives up to this one. A lower count is an older reading.
  std::int64_t settled = 0;
};

struct Waiter {
  ProcessId process = 0;
  Call call;
};

/// A process that others wait for.
struct Awaited {
  ProcessId process = 0;
  std::optional<std::int64_t> entered;
  ProofLine proof;
};

/// The processes in one operation, and those that keep it from finishing.
struct Wait {
  std::string group;
  std::vector<Waiter> waiters;
  /// They have not entered it.
  std::vector<Awaited> awaited;
  /// They have queued it, behind an earlier collective of theirs that has not finished.
  std::vector<ProcessId> queued;
  /// As in `GroupPositions`.
  std::optional<std::vector<ProcessId>> unheard;
  /// A RAS report in text only counts the majority.
  std::size_t unnamed_waiters = 0;
  std::size_t unnamed_awaited = 0;
  Call call_of_unnamed;
  bool is_transfer = false;

  const Call& call() const { return waiters.empty() ? call_of_unnamed : waiters.front().call; }
  std::size_t size() const { return waiters.size() + unnamed_waiters; }
  bool leads_on() const { return !awaited.empty() || !queued.empty() || unnamed_awaited > 0; }
};

/// Members that made different calls as one collective. A camp is the members that made the same call, and
/// the largest comes first.
struct Disagreement {
  std::string group;
  std::vector<std::vector<Waiter>> camps;
};

/// What all the sources together say of one process.
struct JobProcess {
  extract::Place place;
  /// What to call it if its rank is unknown.
  std::string label;

  /// It reported a timeout itself, so it was alive and waiting.
  bool timed_out = false;
  /// It has an unfinished call.
  bool is_blocked = false;
  /// Its dump shows an unfinished call, and so which of its calls is the oldest.
  bool is_blocked_in_dump = false;
  bool oldest_call_is_collective = false;
  /// Other members have finished a collective that it has not. Unless it timed out there, its GPU or its
  /// watchdog stopped, and its unfinished calls are only the last that it recorded.
  bool is_overtaken = false;
  /// Other members' GPUs began its oldest collective, and its own did not.
  bool never_began = false;
  /// A weaker sign: it lost a peer, its GPU spins, or its stack is in a collective.
  bool seems_to_wait = false;
  /// It wrote a line or a dump after the trouble began, so what it did not write was not merely lost.
  bool was_heard = false;
  /// What samples show it doing that is no wait, as a clause, and their lines.
  std::string doing;
  std::vector<extract::Citation> samples;

  bool waits() const { return !never_began && (timed_out || (is_blocked && !is_overtaken)); }
};

class WaitGraph {
 public:
  explicit WaitGraph(const DetectorInput& detector_input) : input(detector_input) {}

  ProcessId process_of(base::Rank rank);
  /// For a process whose rank is unknown. The same `label` and host give the same process.
  ProcessId process_named(const std::string& label, const extract::Place& place);
  /// Null if no source has mentioned the rank.
  const JobProcess* find(base::Rank rank) const;

  /// Compares the members, and adds the waits and the disagreement that they show.
  void add(const GroupPositions& group);
  void add(Wait wait);

  const DetectorInput& input;
  std::vector<JobProcess> processes;
  std::vector<Wait> waits;
  std::vector<Disagreement> disagreements;
  /// The earliest line on which a process gave up waiting, and on which one lost a peer.
  const incident::PlacedEvent* first_timeout = nullptr;
  const incident::PlacedEvent* first_lost_peer = nullptr;
  /// Set if the job has stopped making progress.
  const incident::PlacedEvent* stall = nullptr;

 private:
  base::HashMap<base::Rank, ProcessId> by_rank_;
  base::HashMap<std::string, ProcessId> by_label_;
};

/// The root of one of these can finish before the other members arrive, and they wait for it in turn.
bool has_root(std::string_view operation);

}  // namespace gpuforensics::attribute::detectors
