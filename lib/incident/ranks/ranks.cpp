#include "incident/ranks/ranks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "extract/log/capture.hpp"
#include "incident/ranks/hosts.hpp"
#include "incident/ranks/rank_blocks.hpp"
#include "incident/ranks/torn_lines.hpp"
#include "incident/unambiguous.hpp"

namespace gpuforensics::incident {
namespace {

using base::Rank;
using extract::Place;

std::optional<int> stated_world_size(const std::vector<Mention>& mentions) {
  std::optional<int> size;
  for (const Mention& mention : mentions) {
    if (mention.event != nullptr)
      size = std::max(size, base::numbered<int>(mention.event->fields.number("world_size")));
  }
  return size;
}

bool is_top_level_communicator(const Mention& mention) {
  return mention.event != nullptr && mention.event->fields.has("comm_size") &&
         mention.event->fields.has("group_rank") && !mention.event->fields.has("parent");
}

/// Nothing labels NCCL's world communicator. It is the largest, if it is as large as the job and no two
/// processes claim one place in it.
void rank_by_world_communicator(const std::vector<Mention>& mentions, Attempt& attempt) {
  std::int64_t largest = 0;
  std::int64_t least_size = attempt.world_size.value_or(0);
  for (const Mention& mention : mentions) {
    if (is_top_level_communicator(mention))
      largest = std::max(largest, mention.event->fields.number("comm_size").value_or(0));
    if (mention.place->rank)
      least_size = std::max<std::int64_t>(least_size, base::number(mention.place->rank.value()) + 1);
  }
  if (largest == 0 || largest < least_size) return;
  std::vector<std::pair<Place*, Rank>> members;
  Unambiguous<Rank, std::pair<std::string, std::optional<std::int64_t>>> claims;
  for (const Mention& mention : mentions) {
    if (!is_top_level_communicator(mention) || mention.event->fields.number("comm_size") != largest) continue;
    const auto rank = base::numbered<Rank>(mention.event->fields.number("group_rank"));
    if (!rank || (mention.place->rank && mention.place->rank != rank)) return;
    claims.add(*rank, {mention.place->host, mention.place->pid});
    if (!claims.find(*rank)) return;
    members.emplace_back(mention.place, *rank);
  }
  for (const auto& [place, rank] : members) place->rank = rank;
  attempt.world_size = base::numbered<int>(largest);
}

/// Gloo's world is likewise its largest group. Its ranks print their lines at one moment and tear them, so
/// most of the group must be seen.
void rank_by_gloo_world(const std::vector<Mention>& mentions, Attempt& attempt) {
  std::map<std::int64_t, std::vector<std::pair<const Mention*, Rank>>, std::greater<>> by_size;
  std::int64_t least_size = attempt.world_size.value_or(2);
  for (const Mention& mention : mentions) {
    if (mention.place->rank)
      least_size = std::max<std::int64_t>(least_size, base::number(mention.place->rank.value()) + 1);
    const auto peers =
        mention.event != nullptr ? base::numbered<int>(mention.event->fields.number("peers")) : std::nullopt;
    const auto rank = peers ? base::numbered<Rank>(mention.event->fields.number("member")) : std::nullopt;
    if (rank && base::number(*rank) <= *peers)
      by_size[std::int64_t{*peers} + 1].emplace_back(&mention, *rank);
  }
  for (const auto& [size, members] : by_size) {
    if (size < least_size) return;
    Unambiguous<Rank, std::pair<const Evidence*, std::string>> claims;
    for (const auto& [mention, rank] : members) {
      claims.add(rank, {mention->evidence, mention->place->host});
      if (!claims.find(rank) || (mention->place->rank && mention->place->rank != rank)) return;
    }
    if (2 * std::ssize(claims.entries()) <= size) continue;
    for (const auto& [mention, rank] : members) mention->place->rank = rank;
    attempt.world_size = base::numbered<int>(size);
    return;
  }
}

/// The default group is the world. PyTorch 2.1 and older name no group and print no global rank: there the
/// number is taken as global only while no two timeouts share it.
void rank_by_process_group(const std::vector<Mention>& mentions) {
  std::vector<std::pair<Place*, Rank>> untagged;
  base::HashSet<Rank> seen;
  bool is_plausible = true;
  for (const Mention& mention : mentions) {
    const PlacedEvent* event = mention.event;
    const auto rank = event != nullptr && !event->fields.has("comm_size")
                          ? base::numbered<Rank>(event->fields.number("group_rank"))
                          : std::nullopt;
    if (!rank) continue;
    if (mention.place->rank) {
      is_plausible &= mention.place->rank == rank;
    } else if (event->fields.get("group_name") == "default_pg") {
      mention.place->rank = rank;
    } else if (!event->fields.has("group")) {
      untagged.emplace_back(mention.place, *rank);
      if (event->kind == "torch.watchdog_timeout")
        is_plausible &= event->count == 1 && seen.insert(*rank).second;
    }
  }
  if (!is_plausible) return;
  for (const auto& [place, rank] : untagged) place->rank = rank;
}

/// Under plain srun a task is a rank. Under a launcher it is a whole node.
void rank_by_task(const std::vector<Mention>& mentions, Attempt& attempt) {
  int tasks = attempt.record ? attempt.record->tasks.value_or(0) : 0;
  int ranks = attempt.world_size.value_or(0);
  std::optional<bool> agrees;
  bool has_launcher = false;
  for (const Mention& mention : mentions) {
    const Place& place = *mention.place;
    if (place.task) tasks = std::max(tasks, base::number(*place.task) + 1);
    if (place.rank) ranks = std::max(ranks, base::number(*place.rank) + 1);
    if (place.task && place.rank)
      agrees = agrees.value_or(true) && base::number(*place.task) == base::number(*place.rank);
    has_launcher |=
        place.local_rank.has_value() || (mention.event != nullptr && mention.event->meaning != nullptr &&
                                         mention.event->meaning->defaults.has("launcher"));
  }
  const bool confirmed = agrees.value_or(false) && (!has_launcher || tasks >= ranks) && tasks > 1;
  if (!confirmed && (agrees == false || has_launcher || (attempt.world_size && ranks > tasks))) return;
  for (const Mention& mention : mentions) {
    if (mention.place->task && !mention.place->rank)
      mention.place->rank = Rank{base::number(mention.place->task.value())};
    if (mention.event != nullptr && mention.event->fields.has("tasks") && !mention.place->rank) {
      mention.event->ranks = base::parse_ranks(mention.event->fields.get("tasks"), base::Limits{}.ranks)
                                 .value_or(std::vector<Rank>{});
    }
  }
}

/// Each way of naming a process that a line can use, and the rank that it leads to.
class RankDirectory {
 public:
  explicit RankDirectory(const std::vector<Mention>& mentions) {
    for (const Mention& mention : mentions) learn(mention);
  }

  void complete(const Mention& mention) const {
    Place& place = *mention.place;
    if (place.host.empty() && place.task) place.host = host_of_task_.find(*place.task).value_or("");
    if (place.host.empty() && place.pid) place.host = host_of_pid_.find(*place.pid).value_or("");
    if (!place.rank) place.rank = find_rank(mention);
    if (!place.local_rank && place.pid)
      place.local_rank = local_of_process_.find({mention.evidence, *place.pid});
    if (place.host.empty() && place.rank) place.host = host_of_rank_.find(*place.rank).value_or("");
  }

 private:
  void learn(const Mention& mention) {
    const Place& place = *mention.place;
    if (!place.host.empty()) {
      if (place.task) host_of_task_.add(*place.task, place.host);
      if (place.pid) host_of_pid_.add(*place.pid, place.host);
      if (place.rank) host_of_rank_.add(*place.rank, place.host);
      const auto tasks = mention.event != nullptr && mention.event->fields.has("tasks")
                             ? base::parse_ranks(mention.event->fields.get("tasks"), 4096)
                             : std::nullopt;
      for (const Rank task : tasks.value_or(std::vector<Rank>{}))
        host_of_task_.add(base::Task{base::number(task)}, place.host);
    }
    if (place.pid && place.local_rank)
      local_of_process_.add({mention.evidence, *place.pid}, *place.local_rank);
    if (!place.rank) return;
    if (place.pid) {
      by_pid_.add({place.host, *place.pid}, *place.rank);
      by_pid_in_file_.add({mention.evidence, *place.pid}, *place.rank);
      if (!place.host.empty()) by_pid_.add({"", *place.pid}, *place.rank);
      if (place.cuda_device) by_device_.add({place.host, *place.pid, *place.cuda_device}, *place.rank);
    }
    if (place.local_rank && place.task) by_task_.add({*place.task, *place.local_rank}, *place.rank);
    if (place.local_rank && !place.host.empty()) by_slot_.add({place.host, *place.local_rank}, *place.rank);
  }

  std::optional<Rank> find_rank(const Mention& mention) const {
    const Place& place = *mention.place;
    std::optional<Rank> rank;
    if (place.pid && place.cuda_device) rank = by_device_.find({place.host, *place.pid, *place.cuda_device});
    if (!rank && place.pid) rank = by_pid_.find({place.host, *place.pid});
    if (!rank && place.pid && place.host.empty()) rank = by_pid_in_file_.find({mention.evidence, *place.pid});
    if (!rank && place.pid && host_of_pid_.find(*place.pid)) rank = by_pid_.find({"", *place.pid});
    if (!rank && place.local_rank && place.task) rank = by_task_.find({*place.task, *place.local_rank});
    if (!rank && place.local_rank && !place.host.empty())
      rank = by_slot_.find({place.host, *place.local_rank});
    return rank;
  }

  Unambiguous<base::Task, std::string> host_of_task_;
  Unambiguous<std::int64_t, std::string> host_of_pid_;
  Unambiguous<Rank, std::string> host_of_rank_;
  Unambiguous<std::pair<const Evidence*, std::int64_t>, base::LocalRank> local_of_process_;
  Unambiguous<std::pair<std::string, std::int64_t>, Rank> by_pid_;
  Unambiguous<std::pair<const Evidence*, std::int64_t>, Rank> by_pid_in_file_;
  Unambiguous<std::tuple<std::string, std::int64_t, int>, Rank> by_device_;
  Unambiguous<std::pair<base::Task, base::LocalRank>, Rank> by_task_;
  Unambiguous<std::pair<std::string, base::LocalRank>, Rank> by_slot_;
};

void complete_from_each_other(const std::vector<Mention>& mentions) {
  const RankDirectory directory(mentions);
  for (const Mention& mention : mentions) directory.complete(mention);
}

std::vector<Rank> known_ranks(const std::vector<Mention>& mentions, const std::vector<RankBlock>& blocks,
                              int world_size, const base::Limits& limits) {
  base::HashSet<Rank> ranks;
  for (const Mention& mention : mentions) {
    if (mention.place->rank) ranks.insert(mention.place->rank.value());
  }
  if (ranks.size() > limits.ranks) {
    throw base::Error("", fmt::format("the logs show more than {} ranks", limits.ranks),
                      "Raise --max-ranks if the job was that large.");
  }
  for (int rank = 0; rank < world_size; ++rank) ranks.insert(Rank{rank});
  for (const RankBlock& block : blocks) {
    for (int local = 0; local < block.size; ++local) ranks.insert(Rank{block.first + local});
  }
  return {ranks.begin(), ranks.end()};
}

void fill_rank_map(const std::vector<Mention>& mentions, Attempt& attempt) {
  for (const Mention& mention : mentions) {
    if (!mention.place->rank) continue;
    RankInfo& info = attempt.ranks.at(mention.place->rank.value());
    Place known = *mention.place;
    // Not every line shows the rank's own device. An error names the adapter or address that failed, and a
    // process says device 0 until it has chosen one.
    const bool is_fact = mention.event != nullptr && role_of(*mention.event) == extract::Role::fact;
    if (!is_fact)
      known = {.host = known.host,
               .rank = known.rank,
               .local_rank = known.local_rank,
               .task = known.task,
               .pid = known.pid};
    if (!known.pci && !known.gpu && (mention.event == nullptr || !mention.event->fields.has("bus")))
      known.cuda_device.reset();
    extract::complete_place(info.place, known);
    const bool is_own_words =
        mention.event == nullptr || mention.event->fields.has("peers") ||
        (mention.event->fields.has("group_rank") && !mention.event->fields.has("comm_size"));
    if (is_own_words && !info.has_log) {
      info.has_log = true;
      info.file = mention.evidence->name();
    }
    if (is_fact && info.transport.empty()) info.transport = mention.event->fields.get("transport");
  }
}

/// Processes may know their node by another name than the scheduler does, such as its fabric's. If the
/// scheduler's lines already name enough nodes for all the ranks, names of another kind are no further nodes.
void drop_second_names(const std::vector<Mention>& mentions, const std::vector<RankBlock>& blocks,
                       Attempt& attempt) {
  if (attempt.hosts_complete || blocks.empty() || blocks.front().size <= 0) return;
  HostsInLists lists;
  std::set<std::string> scheduled;
  std::set<std::string_view> kinds;
  for (const Mention& mention : mentions) {
    const PlacedEvent* event = mention.event;
    if (event == nullptr || event->meaning == nullptr || !event->meaning->defaults.has("scheduler")) continue;
    scheduled.insert({event->place.host, std::string(event->fields.get("reporter"))});
    for (std::string& host : lists.hosts_if_new(event->fields.get("hosts")))
      scheduled.insert(std::move(host));
  }
  scheduled.erase("");
  for (const std::string& host : scheduled) kinds.insert(leading_letters(host));
  if (std::ssize(scheduled) * blocks.front().size <= base::number(attempt.ranks.rbegin()->first)) return;
  std::erase_if(attempt.hosts,
                [&](const std::string& host) { return !kinds.contains(leading_letters(host)); });
}

void list_hosts(const std::vector<Mention>& mentions, const Incident& incident, const base::Limits& limits,
                Attempt& attempt) {
  base::HashSet<std::string> hosts;
  for (const std::string& host : base::expand_hostlist(incident.overrides.nodes, limits.hosts))
    hosts.insert(base::short_host(host));
  if (hosts.empty() && attempt.record) {
    for (const std::string& host : attempt.record->hosts) hosts.insert(base::short_host(host));
  }
  attempt.hosts_complete = !hosts.empty();
  if (!attempt.hosts_complete) {
    HostsInLists lists;
    for (const Mention& mention : mentions) {
      hosts.insert(mention.place->host);
      if (mention.event == nullptr) continue;
      hosts.emplace(mention.event->fields.get("reporter"));
      for (std::string& host : lists.hosts_if_new(mention.event->fields.get("hosts")))
        hosts.insert(std::move(host));
    }
  }
  hosts.erase("");
  attempt.hosts.assign(hosts.begin(), hosts.end());
  std::sort(attempt.hosts.begin(), attempt.hosts.end());
}

void map_attempt(const std::vector<Mention>& mentions, const base::Limits& limits, const Incident& incident,
                 Attempt& attempt) {
  attempt.ranks = {};
  attempt.world_size = stated_world_size(mentions);
  forget_torn_ranks(mentions, attempt.world_size);
  rank_by_world_communicator(mentions, attempt);
  rank_by_process_group(mentions);
  rank_by_gloo_world(mentions, attempt);
  if (static_cast<std::uint64_t>(attempt.world_size.value_or(0)) > limits.ranks) {
    throw base::Error("",
                      fmt::format("the logs speak of {} ranks, more than the limit of {}",
                                  attempt.world_size.value(), limits.ranks),
                      "Raise --max-ranks if the job was that large.");
  }
  complete_from_each_other(mentions);
  rank_by_task(mentions, attempt);
  list_hosts(mentions, incident, limits, attempt);
  const std::vector<RankBlock> blocks = infer_rank_blocks(mentions, attempt);
  complete_from_each_other(mentions);

  attempt.ranks = RankTable<RankInfo>(known_ranks(mentions, blocks, attempt.world_size.value_or(0), limits));
  for (auto& [rank, info] : attempt.ranks) info.place.rank = rank;
  fill_rank_map(mentions, attempt);
  for (const RankBlock& block : blocks) {
    for (int local = 0; local < block.size; ++local) {
      RankInfo& info = attempt.ranks.at(Rank{block.first + local});
      extract::complete_place(
          info.place,
          {.host = block.host, .rank = Rank{block.first + local}, .local_rank = base::LocalRank{local}});
      if (info.file.empty()) info.file = block.merged_file;
    }
  }
  for (const Mention& mention : mentions) {
    if (!mention.place->rank) continue;
    Place known = attempt.ranks.at(mention.place->rank.value()).place;
    known.nic.clear();
    extract::complete_place(*mention.place, known);
  }
  if (!attempt.hosts_complete) list_hosts(mentions, incident, limits, attempt);
  drop_second_names(mentions, blocks, attempt);
}

}  // namespace

void map_ranks(Evidences& evidences, const base::Limits& limits, Incident& incident) {
  std::vector<std::vector<Mention>> mentions(incident.attempts.size());
  for (Evidence& evidence : evidences) {
    extract::LogSummary& log = evidence.findings.log;
    for (PlacedEvent& event : evidence.events) {
      if (event.attempt) mentions[*event.attempt - 1].push_back({&event.place, &evidence, &event});
    }
    for (std::size_t i = 0; i < evidence.writer_attempts.size(); ++i) {
      mentions[evidence.writer_attempts[i] - 1].push_back({&log.writers[i].place, &evidence});
    }
    for (std::size_t i = 0; i < evidence.trace_attempts.size(); ++i) {
      mentions[evidence.trace_attempts[i] - 1].push_back({&log.traces[i].place, &evidence});
    }
  }
  for (std::size_t i = 0; i < mentions.size(); ++i)
    map_attempt(mentions[i], limits, incident, incident.attempts[i]);
}

}  // namespace gpuforensics::incident
