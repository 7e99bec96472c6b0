#include "incident/ranks/rank_blocks.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "incident/unambiguous.hpp"

namespace gpuforensics::incident {
namespace {

/// The largest nodes have this many GPUs.
constexpr int most_ranks_on_a_node = 16;
constexpr int usual_ranks_on_a_node = 8;

/// The least and the greatest of some values.
template <typename T>
struct Extremes {
  std::optional<T> least;
  std::optional<T> greatest;

  void insert(const T& value) {
    if (!least || value < *least) least = value;
    if (!greatest || *greatest < value) greatest = value;
  }
  bool empty() const { return !least; }
  bool all_alike() const { return least == greatest; }
};

/// What one log shows of the nodes that wrote it.
struct LogShape {
  Extremes<std::string> hosts;
  Extremes<int> firsts;  // global rank less local rank
  Extremes<int> ranks;
  Extremes<base::Task> tasks;
  base::HashSet<std::int64_t> children;  // pids that a launcher in it reported on
  int launcher_exits = 0;
  int local_ranks = 0;
  bool tells_of_more_nodes = false;
  /// A launcher's log holds its workers' output too, unless that was sent to files of their own.
  bool holds_workers = false;

  void note(const Mention& mention) {
    const extract::Place& place = *mention.place;
    const PlacedEvent* event = mention.event;
    if (!place.host.empty()) hosts.insert(place.host);
    if (place.rank) ranks.insert(base::number(*place.rank));
    if (place.task) tasks.insert(*place.task);
    if (place.local_rank) local_ranks = std::max(local_ranks, base::number(*place.local_rank) + 1);
    if (place.rank && place.local_rank)
      firsts.insert(base::number(*place.rank) - base::number(*place.local_rank));
    holds_workers |= place.rank && (event == nullptr || event->fields.has("group_rank"));
    tells_of_more_nodes |= place.local_rank && place.task && base::number(*place.task) > 0;
    if (event == nullptr) return;
    if (place.pid && event->meaning != nullptr && event->meaning->defaults.has("launcher"))
      children.insert(*place.pid);
    if (event->kind == "torchrun.exit") ++launcher_exits;
    local_ranks = std::max(local_ranks, base::numbered<int>(event->fields.number("per_node")).value_or(0));
    if (const auto node = base::numbered<int>(event->fields.number("node_rank"));
        node && event->fields.has("per_node") && local_ranks <= most_ranks_on_a_node && *node < 1'000'000) {
      firsts.insert(*node * local_ranks);
    }
    tells_of_more_nodes |=
        event->fields.number("nodes").value_or(1) > 1 || event->fields.number("node_rank").value_or(0) > 0 ||
        (!place.peer.empty() && !place.peer.starts_with("127.") && place.peer != place.host);
  }

  bool has_one_launcher() const {
    return hosts.all_alike() && firsts.all_alike() && tasks.all_alike() && launcher_exits <= 1;
  }

  /// Processes that are certainly on the launcher's node.
  int known_size() const {
    return std::min(std::max(local_ranks, has_one_launcher() ? static_cast<int>(children.size()) : 0),
                    most_ranks_on_a_node);
  }

  bool is_from_one_node(const Evidence& evidence) const {
    if (!has_one_launcher()) return false;
    if (ranks.empty()) return !evidence.has_scheduler_lines || hosts.empty() || !firsts.empty();
    const int first = firsts.least.value_or(ranks.least.value());
    const int span = ranks.greatest.value() - first + 1;
    if (ranks.least.value() < first) return false;
    if (!firsts.empty() && span <= known_size()) return true;
    const bool may_be_merged = evidence.has_scheduler_lines || base::contains(evidence.name(), "slurm");
    return !may_be_merged && span <= (!firsts.empty() && first > 0 ? std::min(first, usual_ranks_on_a_node)
                                                                   : usual_ranks_on_a_node);
  }
};

using LogShapes = std::unordered_map<const Evidence*, LogShape>;

bool is_single_node_job(const LogShapes& shapes, const Attempt& attempt) {
  int launchers = 0;
  for (const auto& [evidence, shape] : shapes) {
    launchers += shape.launcher_exits;
    const bool is_later_node = shape.firsts.greatest > 0;
    const bool has_high_rank = shape.ranks.greatest >= std::max(usual_ranks_on_a_node, shape.local_ranks);
    if (shape.tells_of_more_nodes || is_later_node || has_high_rank || !shape.has_one_launcher())
      return false;
  }
  return launchers <= 1 && attempt.hosts.size() <= 1 &&
         attempt.world_size.value_or(0) <= usual_ranks_on_a_node;
}

/// Blocks by first rank, from every process whose global and local rank are both known.
std::map<int, RankBlock> find_blocks(const std::vector<Mention>& mentions, const LogShapes& shapes,
                                     const Attempt& attempt) {
  base::HashMap<int, RankBlock> unordered;
  Unambiguous<int, std::string> hosts;
  int size = 0;
  for (const Mention& mention : mentions) {
    const extract::Place& place = *mention.place;
    if (!place.rank || !place.local_rank || base::number(*place.rank) < base::number(*place.local_rank))
      continue;
    const int first = base::number(*place.rank) - base::number(*place.local_rank);
    const LogShape& shape = shapes.at(mention.evidence);
    RankBlock& block = unordered[first];
    block.first = first;
    size = std::max(size, shape.known_size());
    if (!place.host.empty()) hosts.add(first, place.host);
    if (mention.evidence->is_shared && shape.holds_workers) block.merged_file = mention.evidence->name();
  }
  std::map<int, RankBlock> blocks(unordered.begin(), unordered.end());
  // Nodes run equally many ranks: so the spacing of two blocks, or a block's first rank, can bound the size.
  int spacing = INT32_MAX;
  for (auto block = blocks.begin(); block != blocks.end(); ++block) {
    const int previous = block == blocks.begin() ? 0 : std::prev(block)->first;
    if (block->first > previous) spacing = std::min(spacing, block->first - previous);
  }
  const auto host_count = static_cast<int>(attempt.hosts.size());
  const bool shares_evenly = attempt.world_size && host_count > 0 && *attempt.world_size % host_count == 0;
  if (shares_evenly && (attempt.hosts_complete || std::ssize(blocks) == host_count) &&
      *attempt.world_size / host_count <= usual_ranks_on_a_node &&
      (attempt.hosts_complete || host_count > 1)) {
    size = std::max(size, *attempt.world_size / host_count);
  }
  if (spacing <= most_ranks_on_a_node && spacing < 2 * size) size = spacing;
  for (auto& [first, block] : blocks) {
    block.size = std::min({size, spacing, attempt.world_size.value_or(INT32_MAX) - first});
    block.host = hosts.find(first).value_or("");
  }
  return blocks;
}

/// With every host but one placed, the ranks that are left over are on that one.
void add_remaining_block(std::map<int, RankBlock>& blocks, const Attempt& attempt) {
  if (blocks.empty() || blocks.size() + 1 != attempt.hosts.size()) return;
  const int size = blocks.begin()->second.size;
  if (size <= 0 || attempt.world_size.value_or(0) != size * std::ssize(attempt.hosts)) return;
  std::set<std::string> hosts(attempt.hosts.begin(), attempt.hosts.end());
  for (const auto& block : blocks) hosts.erase(block.second.host);
  int first = 0;
  while (blocks.contains(first)) first += size;
  if (hosts.size() == 1) blocks[first] = {first, size, *hosts.begin(), ""};
}

}  // namespace

std::vector<RankBlock> infer_rank_blocks(const std::vector<Mention>& mentions, Attempt& attempt) {
  LogShapes shapes;
  for (const Mention& mention : mentions) shapes[mention.evidence].note(mention);
  const bool single_node = is_single_node_job(shapes, attempt);

  for (const Mention& mention : mentions) {
    extract::Place& place = *mention.place;
    const LogShape& shape = shapes[mention.evidence];
    const bool is_from_one_node = shape.is_from_one_node(*mention.evidence);
    if (place.host.empty() && attempt.hosts_complete && attempt.hosts.size() == 1)
      place.host = attempt.hosts.front();
    if (place.host.empty() && shape.hosts.all_alike() && (is_from_one_node || shape.ranks.empty()))
      place.host = mention.evidence->host;
    if (place.host.empty() && is_from_one_node && !shape.hosts.empty()) place.host = *shape.hosts.least;
    if (place.local_rank && !place.rank && is_from_one_node && (single_node || !shape.firsts.empty())) {
      place.rank = base::Rank{shape.firsts.least.value_or(0) + base::number(*place.local_rank)};
    }
  }

  std::map<int, RankBlock> blocks = find_blocks(mentions, shapes, attempt);
  add_remaining_block(blocks, attempt);
  Unambiguous<std::string, int> first_on_host;
  std::vector<RankBlock> certain;
  for (auto& [first, block] : blocks) {
    first_on_host.add(block.host, first);
    certain.push_back(std::move(block));
  }
  for (const Mention& mention : mentions) {
    extract::Place& place = *mention.place;
    if (const auto first = place.host.empty() ? std::nullopt : first_on_host.find(place.host);
        first && place.local_rank && !place.rank) {
      place.rank = base::Rank{*first + base::number(*place.local_rank)};
    }
    if (!place.rank || (!place.host.empty() && place.local_rank)) continue;
    const auto after = std::upper_bound(certain.begin(), certain.end(), base::number(*place.rank),
                                        [](int rank, const RankBlock& block) { return rank < block.first; });
    if (after == certain.begin()) continue;
    const RankBlock& block = *std::prev(after);
    if (base::number(*place.rank) >= block.first + block.size) continue;
    if (place.host.empty()) place.host = block.host;
    if (!place.local_rank && place.host == block.host)
      place.local_rank = base::LocalRank{base::number(*place.rank) - block.first};
  }
  return certain;
}

}  // namespace gpuforensics::incident
