#include "incident/jobs/comparison.hpp"

#include <algorithm>
#include <chrono>

#include "base/collections.hpp"

namespace gpuforensics::incident {
namespace {

using namespace std::chrono_literals;

/// Logs that start this close to a whole number of hours apart may have started together, in different zones.
constexpr std::chrono::seconds whole_hours_within{30};
/// A job's processes are launched within this time of each other.
constexpr auto launch_spread = 2min;
/// They may then wait this long for each other, or load their code, before one of them logs anything.
constexpr auto start_up_time = 10min;
/// The other ranks report a timeout up to this long after one has failed.
constexpr auto longest_timeout = 1h;
/// The furthest that a zone lies from UTC, and from another zone.
constexpr auto zone_from_utc = 14h;
constexpr auto zone_from_zone = 26h;
/// Schedulers let no job run for longer.
constexpr auto longest_job = std::chrono::days(30);

template <typename T>
std::size_t count_shared(const base::HashSet<T>& a, const base::HashSet<T>& b) {
  if (a.size() > b.size()) return count_shared(b, a);
  return static_cast<std::size_t>(
      std::count_if(a.begin(), a.end(), [&](const T& one) { return b.contains(one); }));
}

struct SharedRanks {
  std::size_t count = 0;
  std::size_t same_pid = 0;
  std::size_t other_pid = 0;
};

SharedRanks shared_ranks(const Footprint& a, const Footprint& b) {
  if (a.ranks.size() > b.ranks.size()) return shared_ranks(b, a);
  SharedRanks shared;
  for (const auto& [rank, pid] : a.ranks) {
    const std::optional<std::int64_t>* other = base::lookup(b.ranks, rank);
    if (other == nullptr) continue;
    ++shared.count;
    if (pid && *other) ++(pid == *other ? shared.same_pid : shared.other_pid);
  }
  return shared;
}

bool have_other_ranks(const Footprint& a, const Footprint& b) {
  return !a.ranks.empty() && !b.ranks.empty() && shared_ranks(a, b).count == 0;
}

bool share_a_process(const Footprint& a, const Footprint& b) {
  return count_shared(a.processes, b.processes) > 0 || shared_ranks(a, b).same_pid > 0;
}

/// The time from the end of one to the start of the other. It is negative if they overlap.
base::Duration gap_between(const LogSpan& a, const LogSpan& b) {
  return std::max(a.first, b.first) - std::min(a.last, b.last);
}

bool run_at_one_time(const Footprint& a, const Footprint& b) {
  return a.span && b.span && gap_between(*a.span, *b.span) <= launch_spread;
}

bool start_within(const Footprint& a, const Footprint& b, base::Duration time) {
  return a.span && b.span && std::chrono::abs(a.span->first - b.span->first) <= time;
}

bool have_other_labels(const Footprint& a, const Footprint& b) {
  if (a.labels.size() > b.labels.size()) return have_other_labels(b, a);
  return std::any_of(a.labels.begin(), a.labels.end(), [&](const auto& entry) {
    const RunLabel* other = base::lookup(b.labels, entry.first);
    if (other == nullptr || other->value == entry.second.value) return false;
    if (other->kind == RunLabel::Kind::day) return !a.span || !b.span;
    if (other->kind == RunLabel::Kind::short_number) return !have_other_ranks(a, b);
    if (!other->time || !entry.second.time) return true;
    // Each process of one job may name its file after the second in which it started.
    return std::chrono::abs(*other->time - *entry.second.time) > launch_spread;
  });
}

/// How much of the gap between two spans a difference of zones could account for.
base::Duration doubt_from_zones(const Footprint& a, const Footprint& b, NameKinship kinship) {
  const base::Duration lag = std::chrono::abs(a.span.value().first - b.span.value().first);
  const bool lag_is_hours =
      std::chrono::abs(lag - std::chrono::round<std::chrono::hours>(lag)) <= whole_hours_within;
  const bool may_be_other_nodes = kinship == NameKinship::slots || (kinship == NameKinship::series &&
                                                                    (lag_is_hours || have_other_ranks(a, b)));
  // A scheduler's lines are in the host's zone, and a container's log often in UTC.
  const bool may_be_other_writer = !a.is_run || !b.is_run || (lag_is_hours && a.id.empty() != b.id.empty());
  if (may_be_other_nodes || may_be_other_writer) return zone_from_zone;
  const bool share_a_clock = (a.span.value().has_utc && b.span.value().has_utc) ||
                             (a.span.value().has_local && b.span.value().has_local);
  return share_a_clock ? base::Duration() : zone_from_utc;
}

/// A log's stamps may cover only its start or only its end, so a gap alone shows little.
bool run_at_other_times(const Footprint& a, const Footprint& b, NameKinship kinship) {
  if (!a.span || !b.span) return false;
  if (b.span->first < a.span->first) return run_at_other_times(b, a, kinship);
  const base::Duration gap = gap_between(*a.span, *b.span) - doubt_from_zones(a, b, kinship);
  if (b.span->shows_start) {
    // Runs that a script starts one after the other are seconds apart, and each lasts far longer.
    const auto lasts = [](const Footprint& run) {
      return run.has_life && run.span->last - run.span->first > launch_spread;
    };
    if (kinship == NameKinship::neighbours && lasts(a) && lasts(b)) return gap > base::Duration();
    const bool is_over = a.span->shows_end && kinship == NameKinship::neighbours;
    return gap > (is_over ? launch_spread : start_up_time);
  }
  return gap > (a.span->shows_end && b.is_run ? base::Duration(longest_timeout) : longest_job);
}

/// Whether the same ranks wrote in both, which shows two jobs: a rank writes only one file of a kind. A few
/// in common prove nothing, since some programs call themselves rank 0 until they learn their rank.
bool repeat_their_ranks(const Footprint& a, const Footprint& b) {
  const bool is_copy = a.span && b.span && a.span->first == b.span->first;
  const bool is_later_dump =
      !a.is_run && !b.is_run && a.span && b.span && gap_between(*a.span, *b.span) <= longest_timeout;
  return !is_copy && !is_later_dump &&
         2 * count_shared(a.rank_files, b.rank_files) > std::min(a.rank_files.size(), b.rank_files.size());
}

bool have_other_processes_as_ranks(const Footprint& a, const Footprint& b) {
  const SharedRanks shared = shared_ranks(a, b);
  return shared.other_pid > 0 && shared.same_pid == 0 && !a.has_restarts && !b.has_restarts;
}

bool have_other_sizes(const Footprint& a, const Footprint& b) {
  // Libraries within a job print a world size of 1 for themselves.
  return a.world_size > 1 && b.world_size > 1 && a.world_size != b.world_size && !a.has_restarts &&
         !b.has_restarts;
}

/// A GPU serves one process of a job. An engine beside a trainer shares it, but runs at the same time.
bool reuse_their_gpus(const Footprint& a, const Footprint& b) {
  return 2 * count_shared(a.gpus, b.gpus) > std::min(a.gpus.size(), b.gpus.size()) &&
         !share_a_process(a, b) && !run_at_one_time(a, b) && !a.has_restarts && !b.has_restarts;
}

/// Whether these are two logs with unrelated names and nothing in common, each of which shows a whole run or
/// one rank's failure.
bool tell_other_stories(const Footprint& a, const Footprint& b) {
  if (a.is_piece != b.is_piece || !a.id.empty() || !b.id.empty()) return false;
  if (run_at_one_time(a, b) || have_other_ranks(a, b) || share_a_process(a, b)) return false;
  if (a.is_piece) return a.has_life && b.has_life && a.name_shape == b.name_shape;
  return (a.has_life && b.has_life) || (a.has_trouble && b.has_trouble && shared_ranks(a, b).count > 0);
}

}  // namespace

bool may_have_one_id(const Footprint& a, const Footprint& b) {
  return a.id.empty() || b.id.empty() || (a.id == b.id && a.id_scope == b.id_scope);
}

bool are_different_jobs(const Footprint& a, const Footprint& b, NameKinship kinship) {
  if (!a.id.empty() && !b.id.empty()) return !may_have_one_id(a, b);
  if (a.is_check != b.is_check) return false;
  // In a later attempt, a spare node takes over the ranks of the one that failed.
  const bool may_be_spare = kinship == NameKinship::slots && a.has_restarts && b.has_restarts;
  if (have_other_labels(a, b) || run_at_other_times(a, b, kinship) ||
      (repeat_their_ranks(a, b) && !may_be_spare) || have_other_processes_as_ranks(a, b)) {
    return true;
  }
  if (kinship == NameKinship::slots) return false;
  if (have_other_sizes(a, b) || reuse_their_gpus(a, b) ||
      (a.is_whole && b.is_whole && !a.is_check && !share_a_process(a, b)))
    return true;
  return kinship == NameKinship::neighbours && tell_other_stories(a, b);
}

int strength_of_tie(const Footprint& a, const Footprint& b, NameKinship kinship) {
  const bool is_at_one_time = run_at_one_time(a, b);
  const bool starts_together = start_within(a, b, launch_spread);
  const bool on_one_host = share_a_host(a, b);
  const int closeness = 1 + int{is_at_one_time} + int{starts_together} + int{on_one_host};
  // A process in common outweighs all three signs of closeness.
  if (share_a_process(a, b) && (is_at_one_time || a.is_piece || b.is_piece)) return 4 + closeness;
  if (kinship == NameKinship::slots || (starts_together && have_other_ranks(a, b))) return closeness;
  if (kinship == NameKinship::series || !is_at_one_time) return 0;
  const bool is_scheduled = !a.id.empty() || !b.id.empty();
  const bool is_tied = a.is_piece != b.is_piece || !a.is_run || !b.is_run ||
                       (is_scheduled && (on_one_host || start_within(a, b, start_up_time)));
  return is_tied ? closeness : 0;
}

bool are_fellow_members(const Footprint& a, const Footprint& b) {
  return count_shared(a.communicator_seats, b.communicator_seats) == 0;
}

bool are_ranks_of_one_job(const std::vector<const Footprint*>& files) {
  // Two files with ranks 0 and 1 could also be two jobs that each log from one rank, so their times must
  // agree too.
  const bool needs_times = files.size() == 2 && files[0]->ranks.size() + files[1]->ranks.size() == 2;
  base::HashSet<base::Rank> ranks;
  int highest = 0;
  for (const Footprint* file : files) {
    const bool has_times = file->span && files.front()->span;
    if (file->ranks.empty() || (has_times ? !run_at_one_time(*file, *files.front()) : needs_times))
      return false;
    for (const auto& rank : file->ranks) {
      if (!ranks.insert(rank.first).second) return false;
      highest = std::max(highest, base::number(rank.first));
    }
  }
  return std::ssize(ranks) == highest + 1;
}

bool share_a_host(const Footprint& a, const Footprint& b) {
  const auto has_host_of_b = [&b](const base::HashSet<std::string>& hosts) {
    return count_shared(hosts, b.hosts) > 0 ||
           std::ranges::any_of(b.listed_hosts, [&hosts](const ListedHosts& listed) {
             return listed.get() == &hosts || count_shared(hosts, *listed) > 0;
           });
  };
  return has_host_of_b(a.hosts) || std::ranges::any_of(a.listed_hosts, [&](const ListedHosts& listed) {
           return has_host_of_b(*listed);
         });
}

}  // namespace gpuforensics::incident
