#include <fmt/core.h>

#include "base/json.hpp"
#include "simulator/story.hpp"

namespace gpuforensics::simulator {
namespace {

void append_little_endian(std::string& out, std::uint64_t value, int bytes) {
  for (int i = 0; i < bytes; ++i) out += static_cast<char>(value >> (8 * i));
}

/// Protocol 2, as PyTorch writes it.
void append_pickled(std::string& out, const base::Json& value) {
  if (value.is_string()) {
    const auto& text = value.get_ref<const std::string&>();
    append_little_endian(out += 'X', text.size(), 4);
    out += text;
  } else if (value.is_boolean()) {
    out += value.get<bool>() ? '\x88' : '\x89';
  } else if (value.is_number()) {
    append_little_endian(out += "\x8a\x08", value.get<std::int64_t>(), 8);
  } else {
    out += value.is_object() ? "}(" : "](";
    for (const auto& member : value.items()) {
      if (value.is_object()) append_pickled(out, member.key());
      append_pickled(out, member.value());
    }
    out += value.is_object() ? 'u' : 'e';
  }
}

struct SimulatedGroup {
  int local_id;
  std::string name;
  std::string description;
  std::string ranks;
};

std::string rank_list(int first, int count) {
  std::string list = "[";
  for (int rank = first; rank < first + count; ++rank)
    list += fmt::format("{}{}", rank > first ? ", " : "", rank);
  return list + "]";
}

void add_dump_entry(base::Json& dump, const Run& run, int rank, const SimulatedGroup& group, bool is_done,
                    std::string_view operation = "all_reduce") {
  const std::int64_t sequence = run.next_sequence() - (is_done ? 1 : 0);
  const Time created = run.now + run.skew(run.node_of(rank)) - milliseconds(is_done ? 40 : 0);
  const base::Json shapes = base::Json::array({base::Json::array({1048576})});
  dump["pg_config"][group.name] = {{"name", group.name}, {"desc", group.description}, {"ranks", group.ranks}};
  dump["pg_status"][std::to_string(group.local_id)] = {
      {"last_enqueued_collective", sequence}, {"last_completed_collective", run.next_sequence() - 1}};
  dump["entries"].push_back({{"record_id", run.step * 8 + dump["entries"].size()},
                             {"pg_id", group.local_id},
                             {"process_group", base::Json::array({group.name, group.description})},
                             {"collective_seq_id", sequence},
                             {"profiling_name", fmt::format("nccl:{}", operation)},
                             {"time_created_ns", created.time_since_epoch().count() * 1000},
                             {"input_sizes", shapes},
                             {"input_dtypes", base::Json::array({"BFloat16"})},
                             {"output_sizes", shapes},
                             {"state", is_done ? "completed" : "scheduled"},
                             {"retired", is_done},
                             {"is_p2p", false}});
}

}  // namespace

void write_dumps(Run& run, CulpritDump culprit) {
  if (!run.scenario.dumps) return;
  const int size = run.scenario.group_size;
  const SimulatedGroup world{0, "0", "default_pg", rank_list(0, run.scenario.ranks)};
  for (int rank = 0; rank < run.scenario.ranks; ++rank) {
    if (rank == run.culprit && culprit == CulpritDump::none) continue;
    base::Json dump = {{"version", "2.4"}};
    SimulatedGroup own;
    if (size > 0) {
      own = {1, std::to_string(1 + rank / size), "tp", rank_list(rank - rank % size, size)};
      add_dump_entry(dump, run, rank, own, true);
    }
    add_dump_entry(dump, run, rank, world, true);
    const bool in_sub_group = run.shares_group_with_culprit(rank);
    if (rank != run.culprit || culprit == CulpritDump::other_operation) {
      add_dump_entry(dump, run, rank, in_sub_group ? own : world, false,
                     rank == run.culprit ? "broadcast" : "all_reduce");
    }
    std::string bytes = "\x80\x02";
    append_pickled(bytes, dump);
    run.output.append(fmt::format("dumps/nccl_trace_rank_{}", rank), bytes + ".");
  }
}

}  // namespace gpuforensics::simulator
