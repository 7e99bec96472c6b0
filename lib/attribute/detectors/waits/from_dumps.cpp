#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "attribute/detectors/waits/phrases.hpp"
#include "attribute/detectors/waits/sources.hpp"
#include "base/collections.hpp"
#include "base/text.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

using extract::DumpedGroup;
using extract::DumpedOperation;
using extract::FlightDump;

struct DumpWriter {
  const FlightDump* dump = nullptr;
  ProcessId process = 0;
  /// The first operation that it recorded and did not finish.
  const DumpedOperation* oldest_open = nullptr;
};

/// One dump's record of one group.
struct GroupRecord {
  const DumpWriter* writer = nullptr;
  const DumpedGroup* group = nullptr;
};

const DumpedOperation* oldest_open_in(const FlightDump& dump) {
  const DumpedOperation* oldest = nullptr;
  for (const DumpedGroup& group : dump.groups) {
    if (group.members.size() == 1) continue;
    for (const auto* operations : {&group.collectives, &group.transfers}) {
      for (const DumpedOperation& operation : *operations) {
        if (operation.unfinished() && (oldest == nullptr || operation.record < oldest->record))
          oldest = &operation;
      }
    }
  }
  return oldest;
}

/// Whether ranks may rightly pass different sizes, or none, to this operation.
bool dumped_sizes_may_differ(std::string_view name) {
  return base::contains(name, "all_to_all") || base::contains(name, "alltoall") ||
         base::contains(name, "sparse") || name == "gather" || name == "scatter" || name == "coalesced";
}

Call dumped_call(const GroupRecord& record, const DumpedOperation& entry) {
  Call call{.operation = entry.name,
            .sequence = entry.sequence,
            .state = entry.progress,
            .is_oldest = record.writer->oldest_open == nullptr || record.writer->oldest_open == &entry,
            .must_agree = true,
            .proof = {.dump = record.writer->dump, .group = record.group, .entry = &entry}};
  if (!dumped_sizes_may_differ(entry.name) && !entry.type.empty()) {
    call.elements = entry.inputs;
    call.type = entry.type;
  }
  return call;
}

class DumpComparison {
 public:
  DumpComparison(WaitGraph& graph, bool failed) : graph_(graph), failed_(failed) { choose_dumps(); }

  void add_to_graph() {
    // Groups that are split from one parent can share a name, so their members are part of the key.
    std::map<std::tuple<const std::string&, const extract::Members&>, std::vector<GroupRecord>> groups;
    for (const DumpWriter& writer : writers_) {
      for (const DumpedGroup& group : writer.dump->groups) {
        if (group.members.size() != 1)
          groups[std::tie(group.name, group.members)].push_back({&writer, &group});
      }
    }
    for (const auto& [key, records] : groups) {
      graph_.add(group_of(records));
      for (const GroupRecord& record : records) {
        for (const DumpedOperation& transfer : record.group->transfers) add_transfer(record, transfer);
      }
    }
  }

 private:
  /// The latest of each rank's dumps, and then those of unknown ranks.
  void choose_dumps() {
    const auto age = [](const FlightDump* dump) {
      return std::pair(dump->last ? dump->last->created : base::Time(), std::string_view(dump->file));
    };
    std::map<base::Rank, const FlightDump*> latest;
    std::map<std::string_view, const FlightDump*> unnamed;
    for (const FlightDump& dump : graph_.input.incident.job_facts.dumps) {
      if (!graph_.input.attempt->files.contains(dump.file)) continue;
      const FlightDump*& kept = dump.rank ? latest[*dump.rank] : unnamed[dump.file];
      if (kept == nullptr || age(&dump) > age(kept)) kept = &dump;
    }
    for (const auto& [rank, dump] : latest) {
      by_rank_[rank] = writers_.size();
      add_writer(*dump, graph_.process_of(rank));
    }
    for (const auto& [file, dump] : unnamed)
      add_writer(*dump, graph_.process_named("the rank that wrote " + dump->file, {}));
  }

  void add_writer(const FlightDump& dump, ProcessId id) {
    const DumpedOperation* oldest = oldest_open_in(dump);
    writers_.push_back({&dump, id, oldest});
    graph_.processes[id].was_heard = true;
    graph_.processes[id].oldest_call_is_collective =
        oldest != nullptr && !oldest->name.starts_with("send") && !oldest->name.starts_with("recv");
  }

  const DumpWriter* writer_of(base::Rank rank) const {
    const std::size_t* index = base::lookup(by_rank_, rank);
    return index != nullptr ? &writers_[*index] : nullptr;
  }

  /// Whether every dump's rank is known. If not, a member that seems to have left no dump may have written
  /// one of those.
  bool knows_every_writer() const { return by_rank_.size() == writers_.size(); }

  GroupPositions group_of(const std::vector<GroupRecord>& records) {
    GroupPositions group{.name = name_dumped_group(*records.front().group)};
    for (const GroupRecord& record : records) {
      GroupMember& member = group.members.emplace_back(
          GroupMember{.process = record.writer->process,
                      .entered = record.group->reached,
                      .proof = {.dump = record.writer->dump, .group = record.group}});
      for (const DumpedOperation& entry : record.group->collectives) {
        member.calls.push_back(dumped_call(record, entry));
        // Gloo retires an operation that timed out just as it does one that worked.
        const bool is_last = entry.record == record.writer->dump->last.value().record;
        member.may_have_timed_out = entry.progress == CallState::retired && is_last;
        const bool went_on = entry.progress == CallState::retired && !is_last && !failed_;
        if ((went_on || entry.progress == CallState::completed) && !has_root(entry.name))
          group.settled = std::max(group.settled, entry.sequence);
      }
      // Some dumps hold only unfinished operations. Everything before the first of those has then finished.
      const std::vector<Call>& calls = member.calls;
      if (!calls.empty() && calls.front().is_open())
        group.finished = std::max(group.finished, calls.front().sequence - 1);
    }
    group.finished = std::max(group.finished, group.settled);
    add_other_members(records, group);
    return group;
  }

  void add_other_members(const std::vector<GroupRecord>& records, GroupPositions& group) {
    const extract::Members& members = records.front().group->members;
    if (members.size() == 0) return;
    group.unheard.emplace();
    if (records.size() >= members.size()) return;
    std::set<const DumpWriter*> recorded;
    for (const GroupRecord& record : records) recorded.insert(record.writer);
    for (const base::Rank rank : members.ranks()) {
      const DumpWriter* writer = writer_of(rank);
      if (writer == nullptr && knows_every_writer()) group.unheard->push_back(graph_.process_of(rank));
      if (writer != nullptr && !recorded.contains(writer))
        group.members.push_back({.process = writer->process, .entered = 0, .proof = {.dump = writer->dump}});
    }
  }

  void add_transfer(const GroupRecord& record, const DumpedOperation& transfer) {
    const std::optional<base::Rank> own = record.writer->dump->rank;
    Call call = dumped_call(record, transfer);
    call.sequence = 0;
    Wait wait{.group = name_dumped_group(*record.group),
              .waiters = {{record.writer->process, call}},
              .is_transfer = true};
    const auto peer = transfer.peer ? record.group->members.at(*transfer.peer) : std::nullopt;
    if (own && peer) {
      wait.unheard.emplace();
      const DumpWriter* other = writer_of(*peer);
      if (other == nullptr && knows_every_writer()) wait.unheard->push_back(graph_.process_of(*peer));
      if (other != nullptr && other != record.writer && !answers(*other->dump, record, transfer))
        wait.awaited.push_back({.process = other->process, .proof = {.dump = other->dump}});
    }
    graph_.add(std::move(wait));
  }

  /// Whether `dump` holds the other half of a send or receive, unfinished too.
  static bool answers(const FlightDump& dump, const GroupRecord& record, const DumpedOperation& transfer) {
    return std::any_of(dump.groups.begin(), dump.groups.end(), [&](const DumpedGroup& group) {
      return group.name == record.group->name &&
             std::any_of(group.transfers.begin(), group.transfers.end(), [&](const DumpedOperation& half) {
               return half.name != transfer.name && half.peer &&
                      group.members.at(*half.peer) == record.writer->dump->rank;
             });
    });
  }

  WaitGraph& graph_;
  bool failed_;
  std::vector<DumpWriter> writers_;
  base::HashMap<base::Rank, std::size_t> by_rank_;
};

}  // namespace

void add_dumps(WaitGraph& graph, bool failed) { DumpComparison(graph, failed).add_to_graph(); }

}  // namespace gpuforensics::attribute::detectors
