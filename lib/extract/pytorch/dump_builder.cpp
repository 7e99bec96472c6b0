#include "extract/pytorch/dump_builder.hpp"

#include <algorithm>
#include <utility>

#include "base/cursor.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace gpuforensics::extract::job {
namespace {

using Progress = DumpedOperation::Progress;

/// Ranks are compared only around the point where they stopped, so a group keeps just the operations on
/// either side of it.
constexpr std::size_t kept_ended = 2;
constexpr std::size_t kept_unfinished = 6;
constexpr std::size_t kept_transfers = 16;
constexpr std::size_t longest_name = 100;

std::int64_t count_elements(const base::Json::array_t& shapes) {
  constexpr double most = 1e15;
  double total = 0;
  for (const base::Json& shape : shapes) {
    double elements = 1;
    for (const base::Json& extent : base::json_items(shape)) {
      elements = std::clamp(elements * static_cast<double>(base::json_int(extent).value_or(1)), 0.0, most);
    }
    total = std::min(total + elements, most);
  }
  return static_cast<std::int64_t>(total);
}

std::string item_text(const base::Json& entry, std::string_view key, std::size_t index) {
  const auto& items = base::json_items(entry, key);
  return index < items.size() ? base::shorten(base::json_text(items[index]), longest_name) : "";
}

Progress progress_of(const base::Json& entry) {
  const std::string state = base::json_text(entry, "state");
  if (state == "completed") return Progress::completed;
  if (base::json_at(entry, "retired") == true) return Progress::retired;
  return state == "started" ? Progress::started : Progress::scheduled;
}

/// "nccl:all_reduce", "nccl:send 0->1" or "nccl:recv 1<-0".
void read_profiling_name(std::string_view text, DumpedOperation& operation) {
  text.remove_prefix(text.find(':') + 1);
  operation.name = base::shorten(base::take_while(text, [](char c) { return c != ' '; }), longest_name);
  base::take_spaces(text);
  if (base::take_number(text) && (base::take(text, "->") || base::take(text, "<-"))) {
    operation.peer = base::numbered<base::GroupRank>(base::take_number(text));
  }
}

bool is_transfer(const DumpedOperation& operation) {
  return operation.name.starts_with("send") || operation.name.starts_with("recv");
}

/// The ranks are the text of a list, or a real list in a dump that Python saved again.
Members read_members(const base::Json& ranks, std::uint64_t most) {
  const std::string list = ranks.is_array() ? ranks.dump() : base::json_text(ranks);
  Members members;
  for (std::string_view text = list; members.size() <= most;) {
    base::take_while(text, [](char c) { return !base::is_digit(c); });
    const auto rank = base::numbered<base::Rank>(base::take_number(text));
    if (!rank) return members;
    if (static_cast<std::uint64_t>(base::number(*rank)) >= most) break;
    members.add(*rank);
  }
  return {};
}

}  // namespace

void DumpBuilder::add(const base::Json& entry, std::string site, std::uint32_t line) {
  DumpedOperation operation;
  read_profiling_name(base::json_text(entry, "profiling_name"), operation);
  operation.type = item_text(entry, "input_dtypes", 0);
  operation.site = std::move(site);
  operation.sequence = std::clamp<std::int64_t>(
      base::json_int(entry, entry.contains("seq_id") ? "seq_id" : "collective_seq_id").value_or(0), 0,
      INT64_MAX / 2);
  operation.record = records_++;
  operation.inputs = count_elements(base::json_items(entry, "input_sizes"));
  operation.outputs = count_elements(base::json_items(entry, "output_sizes"));
  operation.created = base::Time(base::Duration(base::json_int(entry, "time_created_ns").value_or(0) / 1000));
  operation.line = line;
  operation.progress = progress_of(entry);
  last_ = operation;

  std::string name = item_text(entry, "process_group", 0);
  if (name.empty()) name = base::json_text(entry, "pg_id");
  Group& group = groups_[name];
  group.facts.description = item_text(entry, "process_group", 1);
  group.local_id = base::json_int(entry, "pg_id");
  // Transfers have their own counter, and carry the number of the collective before them.
  if (!entry.contains("seq_id") || !is_transfer(operation)) {
    group.facts.reached = std::max(group.facts.reached.value_or(0), operation.sequence);
  }
  // Batched sends and receives never record their own end. They have ended when the entry that closes the
  // batch has.
  if (!operation.unfinished() && !is_transfer(operation)) {
    for (auto part = group.operations.rbegin(); part != group.operations.rend() && part->unfinished();
         ++part) {
      if (operation.name == "coalesced" || operation.progress == Progress::completed)
        part->progress = operation.progress;
    }
  }
  group.has_transfers |= is_transfer(operation);
  const bool closes_transfers =
      operation.name == "coalesced" && !group.operations.empty() && is_transfer(group.operations.back());
  if (!closes_transfers) group.operations.push_back(std::move(operation));
}

void DumpBuilder::add_config(const base::Json& config, std::uint64_t most_ranks) {
  if (!config.is_object()) return;
  for (const auto& item : config.items()) {
    std::string name = item.key();
    // Gloo files every group under one empty name, which is of use only if there is one group.
    if (name.empty() && groups_.size() > 1) continue;
    if (name.empty()) name = groups_.empty() ? "0" : groups_.begin()->first;
    DumpedGroup& group = groups_[name].facts;
    group.members = read_members(base::json_at(item.value(), "ranks"), most_ranks);
    if (group.description.empty())
      group.description = base::shorten(base::json_text(item.value(), "desc"), longest_name);
  }
}

/// Only entries link a group's name to its id in pg_status. But names and ids both count up as groups are
/// made, so where the two lists are equally long they pair off in order.
void DumpBuilder::infer_local_ids(const base::Json& status) {
  if (!status.is_object() || status.size() != groups_.size()) return;
  std::map<std::int64_t, Group*> by_number;
  std::vector<std::int64_t> ids;
  for (auto& [name, group] : groups_) {
    if (const auto number = base::parse_int(name)) by_number[*number] = &group;
  }
  for (const auto& item : status.items()) ids.push_back(base::parse_int(item.key()).value_or(-1));
  if (by_number.size() != ids.size()) return;
  std::sort(ids.begin(), ids.end());
  const auto agrees = [](const auto& named, std::int64_t id) {
    return named.second->local_id.value_or(id) == id;
  };
  if (!std::equal(by_number.begin(), by_number.end(), ids.begin(), agrees)) return;
  auto id = ids.begin();
  for (const auto& named : by_number) named.second->local_id = *id++;
}

void DumpBuilder::apply_status(Group& group, const base::Json& status) {
  // The status counts whichever came last, a collective or a transfer.
  if (!group.local_id || group.has_transfers || group.facts.reached) return;
  const auto enqueued = base::json_int(status, std::to_string(*group.local_id) + ".last_enqueued_collective");
  if (enqueued) group.facts.reached = std::clamp<std::int64_t>(*enqueued, 0, INT64_MAX / 2);
}

void DumpBuilder::keep_telling_operations(Group& group) {
  std::vector<DumpedOperation>& kept = group.facts.collectives;
  std::size_t unfinished = 0;
  for (DumpedOperation& operation : group.operations) {
    if (is_transfer(operation)) {
      if (operation.unfinished() && group.facts.transfers.size() < kept_transfers) {
        group.facts.transfers.push_back(std::move(operation));
      }
    } else if (!kept.empty() && kept.back().sequence == operation.sequence) {
      continue;  // a batch is known by its first part
    } else if (!operation.unfinished()) {
      if (unfinished == 0 && kept.size() >= kept_ended) kept.erase(kept.begin());
      if (unfinished == 0) kept.push_back(std::move(operation));
    } else if (unfinished++ < kept_unfinished) {
      kept.push_back(std::move(operation));
    }
  }
  kept.shrink_to_fit();
}

FlightDump DumpBuilder::finish(const base::Json& config, const base::Json& status, std::uint64_t most_ranks) {
  add_config(config, most_ranks);
  infer_local_ids(status);
  FlightDump dump;
  dump.last = last_;
  dump.groups.reserve(groups_.size());
  for (auto& [name, group] : groups_) {
    apply_status(group, status);
    keep_telling_operations(group);
    group.facts.name = name;
    dump.groups.push_back(std::move(group.facts));
  }
  return dump;
}

}  // namespace gpuforensics::extract::job
