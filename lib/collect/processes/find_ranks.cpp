#include "collect/processes/find_ranks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "base/collections.hpp"
#include "base/text.hpp"

namespace gpuforensics::collect {
namespace {

using Processes = std::vector<const NodeProcess*>;

/// Those that give a rank in the whole job. The first that is set counts: an inner launcher sets the earlier
/// ones.
constexpr std::array<std::string_view, 7> rank_variables{
    "RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID", "FLUX_TASK_RANK", "SLURM_PROCID"};

/// How much a process looks like one that takes part in collectives, whatever its variables.
enum class Likeness { other, python, has_library, has_communicator, has_collective_threads };

Likeness likeness_of(const NodeProcess& process) {
  const auto has = [&](std::initializer_list<std::string_view> traits) {
    return std::any_of(traits.begin(), traits.end(),
                       [&](auto trait) { return process.traits.contains(trait); });
  };
  // PyTorch names these threads, and a forked data loader has none of them.
  if (has({"pt_nccl", "pt_gloo", "gloo_"})) return Likeness::has_collective_threads;
  if (has({"notebook"})) return Likeness::python;
  // Importing PyTorch loads NCCL. Other programs load it in order to use it.
  if (has({"/dev/shm/nccl-", "/dev/shm/rccl-"}) || (has({"libnccl", "librccl"}) && !has({"libtorch"})))
    return Likeness::has_communicator;
  if (has({"libtorch"})) return Likeness::has_library;
  return has({"python"}) ? Likeness::python : Likeness::other;
}

bool is_launcher_program(const NodeProcess& process) {
  return process.traits.contains("launcher") || process.traits.contains("relay");
}

bool may_be_rank(const NodeProcess& process) {
  const Likeness likeness = likeness_of(process);
  if (likeness == Likeness::has_collective_threads) return true;
  if (is_launcher_program(process) || process.name == "tee") return false;
  // Every process of a Slurm job has SLURM_PROCID.
  const bool has_rank = std::any_of(process.variables.begin(), process.variables.end(),
                                    [](const auto& entry) { return base::contains(entry.first, "RANK"); });
  return has_rank || likeness >= Likeness::has_communicator ||
         (likeness == Likeness::has_library && process.variables.contains("SLURM_PROCID"));
}

/// It was given no rank. If it has one, it set its variables itself, which /proc does not show.
bool is_anonymous(const NodeProcess& process) {
  return std::none_of(process.variables.begin(), process.variables.end(), [](const auto& entry) {
    return base::contains(entry.first, "RANK") || entry.first == "SLURM_PROCID";
  });
}

/// Such as torchrun, or a script that calls torch.multiprocessing.spawn. A shell may start unrelated jobs.
bool starts_one_job(const NodeProcess* process) {
  return process != nullptr && (is_launcher_program(*process) || process->name == "raylet" ||
                                likeness_of(*process) >= Likeness::has_library);
}

/// A process and those of its descendants that have kept its variables: a wrapper, a rank and its data
/// loaders.
struct Family {
  const NodeProcess* head = nullptr;
  Processes members;
  Likeness best = Likeness::other;
};

std::map<Pid, Family> families_in(const ProcessTable& table) {
  std::map<Pid, Family> families;
  for (const auto& [pid, process] : table.processes) {
    if (!may_be_rank(process)) continue;
    const NodeProcess* head = &process;
    for (const NodeProcess* ancestor : table.ancestors_of(process)) {
      if (ancestor->variables != process.variables || !may_be_rank(*ancestor)) break;
      head = ancestor;
    }
    Family& family = families[head->pid];
    family.head = head;
    family.members.push_back(&process);
    family.best = std::max(family.best, likeness_of(process));
  }
  return families;
}

/// Drops the families that have a rank's variables only because everything around them has. A PyTorchJob
/// gives RANK to a whole container, and `srun --mpi=pmix` gives PMIX_RANK to torchrun.
void drop_bystanders(const ProcessTable& table, std::map<Pid, Family>& families) {
  std::set<ProcessVariables> of_launchers;
  std::map<ProcessVariables, Likeness> best;
  for (const auto& [pid, family] : families) {
    const ProcessVariables& variables = family.head->variables;
    best[variables] = std::max(best[variables], family.best);
    for (const NodeProcess* ancestor : table.ancestors_of(*family.head)) {
      if (ancestor->variables != variables) of_launchers.insert(ancestor->variables);
    }
  }
  std::erase_if(families, [&](const auto& entry) {
    const Family& family = entry.second;
    if (family.best == Likeness::has_collective_threads || is_anonymous(*family.head)) return false;
    const bool is_ours = std::any_of(family.members.begin(), family.members.end(),
                                     [&](const NodeProcess* member) { return member->pid == table.self; });
    return of_launchers.contains(family.head->variables) || family.best < best[family.head->variables] ||
           (is_ours && family.best == Likeness::other);
  });
}

/// The members that look most like a rank, without their own forks. One family has several where a process
/// spawns the ranks and they set their variables themselves.
Processes ranks_in(const Family& family, const ProcessTable& table) {
  Processes best = family.members;
  std::erase_if(best, [&](const NodeProcess* member) { return likeness_of(*member) < family.best; });
  const std::set<const NodeProcess*> all(best.begin(), best.end());
  std::erase_if(best, [&](const NodeProcess* member) {
    const Processes ancestors = table.ancestors_of(*member);
    return family.best != Likeness::has_collective_threads &&
           std::any_of(ancestors.begin(), ancestors.end(), [&](auto* other) { return all.contains(other); });
  });
  if (family.best < Likeness::has_communicator && best.size() > 1) best.resize(1);
  return best;
}

/// The nearest ancestor that is a launcher or has loaded PyTorch, and the launchers above it.
std::vector<Pid> launchers_of(const NodeProcess& rank, const ProcessTable& table) {
  std::vector<Pid> launchers;
  for (const NodeProcess* ancestor : table.ancestors_of(rank)) {
    if (ancestor->uid != rank.uid) break;
    const bool spawns = launchers.empty() && likeness_of(*ancestor) == Likeness::has_library;
    if (spawns || is_launcher_program(*ancestor)) launchers.push_back(ancestor->pid);
  }
  return launchers;
}

std::optional<std::int64_t> stated_rank(const NodeProcess& process) {
  for (const std::string_view name : rank_variables) {
    if (process.variables.contains(name)) return base::parse_int(value_of(process.variables, name));
  }
  return std::nullopt;
}

bool has_distinct_ranks(const std::vector<RankProcess>& ranks) {
  std::set<std::int64_t> numbers;
  return std::all_of(ranks.begin(), ranks.end(),
                     [&](const RankProcess& one) { return one.rank && numbers.insert(*one.rank).second; });
}

/// A number that several processes have inherited is their node's or their task's, and no rank.
std::vector<RankProcess> numbered(const Processes& processes, const ProcessVariables& variables) {
  std::vector<RankProcess> stated;
  std::vector<RankProcess> local;
  std::vector<RankProcess> unknown;
  for (const NodeProcess* process : processes) {
    stated.push_back({process->pid, stated_rank(*process)});
    // Lightning's first process becomes rank 0 after it has started, and starts the others.
    local.push_back({process->pid, base::parse_int(value_of(process->variables, "LOCAL_RANK")).value_or(0)});
    unknown.push_back({process->pid, std::nullopt});
  }
  if (has_distinct_ranks(stated)) return stated;
  return world_size_of(variables) == std::ssize(processes) && has_distinct_ranks(local) ? local : unknown;
}

JobPart part_of(const Processes& ranks, const ProcessTable& table, const std::string& host) {
  const NodeProcess& first = *ranks.front();
  JobPart part{.host = host,
               .uid = first.uid,
               .ranks = numbered(ranks, first.variables),
               .launchers = launchers_of(first, table),
               .variables = first.variables,
               .is_python = first.traits.contains("python")};
  for (const NodeProcess* rank : ranks) part.age = std::max(part.age, rank->age);
  for (const Pid pid : part.launchers) part.age = std::max(part.age, table.processes.at(pid).age);
  part.launcher_stops_ranks =
      !part.launchers.empty() && is_launcher_program(table.processes.at(part.launchers.back()));
  return part;
}

}  // namespace

std::vector<JobPart> find_job_parts(const ProcessTable& table, const std::string& host) {
  std::map<Pid, Family> families = families_in(table);
  drop_bystanders(table, families);

  // By parent, job, and how many families with the same variables came before: one shell can start a job
  // twice.
  std::map<std::tuple<Pid, std::string, int>, Processes> siblings;
  std::map<std::pair<Pid, ProcessVariables>, int> repeats;
  for (const auto& [pid, family] : families) {
    const NodeProcess& head = *family.head;
    const Processes ranks = ranks_in(family, table);
    if (ranks.empty()) continue;
    const bool is_spawned = starts_one_job(base::lookup(table.processes, head.parent));
    const Pid starter = is_spawned || !is_anonymous(head) ? head.parent : head.pid;
    const int repeat = is_spawned ? 0 : repeats[{starter, head.variables}]++;
    const std::string job =
        job_signature(head.variables) + std::string(value_of(head.variables, "MASTER_ADDR"));
    base::append(siblings[{starter, job, repeat}], ranks);
  }

  // A rank that started other ranks belongs with them.
  std::map<Pid, Processes*> groups_by_rank;
  for (auto& [key, ranks] : siblings) {
    if (ranks.size() == 1) groups_by_rank[ranks.front()->pid] = &ranks;
  }
  for (auto& [key, ranks] : siblings) {
    Processes* const* starter = base::lookup(groups_by_rank, std::get<0>(key));
    if (starter != nullptr && *starter != &ranks) base::append(ranks, std::exchange(**starter, {}));
  }

  std::vector<JobPart> parts;
  for (const auto& [key, ranks] : siblings) {
    if (!ranks.empty()) parts.push_back(part_of(ranks, table, host));
  }
  return parts;
}

bool has_hidden_launcher(const ProcessTable& table) {
  const auto is_unseen = [](const Descriptor& stream) { return stream.target.empty(); };
  return std::any_of(table.processes.begin(), table.processes.end(), [&](const auto& entry) {
    const NodeProcess& process = entry.second;
    return is_launcher_program(process) &&
           std::all_of(process.streams.begin(), process.streams.end(), is_unseen);
  });
}

std::optional<std::int64_t> world_size_of(const ProcessVariables& variables) {
  for (const char* name : {"WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (variables.contains(name)) return base::parse_int(value_of(variables, name));
  }
  return std::nullopt;
}

std::string job_signature(const ProcessVariables& variables) {
  std::string signature;
  for (const auto& [name, value] : variables) {
    const bool is_own = base::contains(name, "RANK") || name == "SLURM_PROCID" || name == "HOSTNAME";
    // The first node may call the master "localhost", and each node's torchrun may be a step of its own.
    const bool may_differ =
        name == "MASTER_ADDR" || (name == "PMIX_NAMESPACE" && variables.contains("MASTER_PORT"));
    if (!is_own && !may_differ) signature += fmt::format("{}={} ", name, value);
  }
  return signature;
}

}  // namespace gpuforensics::collect
