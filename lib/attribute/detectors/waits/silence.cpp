#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "attribute/detectors/log_detectors.hpp"
#include "attribute/detectors/waits/follow.hpp"
#include "attribute/detectors/waits/phrases.hpp"
#include "base/collections.hpp"
#include "incident/wording.hpp"

// Finds the culprit by elimination: where the waits lead to nobody in particular, it is among the ranks that
// show no sign of waiting. That holds only as far as their logs are whole.
namespace gpuforensics::attribute::detectors {
namespace {

using base::Rank;
using incident::PlacedEvent;

/// Several quiet ranks stand out only among this many times as many waiters.
constexpr std::size_t waiters_for_each_quiet = 3;
/// The highest rank gives the job's size only if one rank in four is seen and, where some are not, several
/// timed out.
constexpr std::size_t ranks_for_each_seen = 4;
constexpr std::ptrdiff_t fewest_timeouts_for_a_size = 3;
/// Watchdogs poll, and their stamps are in whole seconds.
constexpr auto watchdog_slack = std::chrono::seconds(3);

bool shows_a_wait(const JobProcess* process) {
  return process != nullptr && (process->waits() || process->seems_to_wait);
}

/// Whether the evidence would show a rank's timeout if it had had one.
class LogCoverage {
 public:
  explicit LogCoverage(const WaitGraph& graph) : graph_(graph), attempt_(*graph.input.attempt) {
    std::vector<std::int64_t> last_steps;
    std::size_t waiting = 0;
    for (const auto& [rank, info] : attempt_.ranks) {
      if (info.has_log) ++writers_[info.file];
      if (!shows_a_wait(graph.find(rank))) continue;
      ++waiting;
      if (info.steps.size() < 2) continue;
      last_steps.push_back(info.steps.back().step);
      interval_ = std::max<std::int64_t>(1, info.steps.back().step - info.steps[info.steps.size() - 2].step);
    }
    if (!last_steps.empty() && 2 * last_steps.size() > waiting) usual_last_step_ = base::median(last_steps);
  }

  bool shows_the_end_of(Rank rank) const {
    if (const JobProcess* process = graph_.find(rank); process != nullptr && process->was_heard) return true;
    const incident::RankInfo* info = base::lookup(attempt_.ranks, rank);
    if (info == nullptr || info->file.empty())
      return shares_a_log(Rank{base::number(rank) - 1}) || shares_a_log(Rank{base::number(rank) + 1});
    if (info->log_is_cut) return false;
    // Ranks run in lockstep, so a log whose last step is well before the others' has lost its end.
    return !usual_last_step_ ||
           (!info->steps.empty() && info->steps.back().step >= *usual_last_step_ - interval_);
  }

 private:
  bool shares_a_log(Rank neighbour) const {
    const incident::RankInfo* info = base::lookup(attempt_.ranks, neighbour);
    return info != nullptr && info->has_log && writers_.at(info->file) > 1 && !usual_last_step_;
  }

  const WaitGraph& graph_;
  const incident::Attempt& attempt_;
  base::HashMap<std::string_view, std::size_t> writers_;
  std::optional<std::int64_t> usual_last_step_;
  std::int64_t interval_ = 1;
};

/// How many different processes the launchers stopped.
std::size_t count_stopped_processes(const DetectorInput& input) {
  base::HashSet<std::pair<std::string_view, std::optional<std::int64_t>>> stopped;
  for (const PlacedEvent* event : input.events) {
    if (event->kind == "torchrun.stopping") stopped.emplace(event->place.host, event->place.pid);
  }
  return stopped.size();
}

/// Every rank of the job, or none if its size is in doubt.
std::vector<Rank> all_ranks_of(const WaitGraph& graph) {
  const incident::Attempt& attempt = *graph.input.attempt;
  if (attempt.ranks.empty()) return {};
  const auto size = static_cast<std::size_t>(base::number(attempt.ranks.rbegin()->first)) + 1;
  const auto timeouts = std::count_if(graph.processes.begin(), graph.processes.end(),
                                      [](const JobProcess& process) { return process.timed_out; });
  // Without a stated size, the highest rank seen gives one. That needs care: an excerpt can show two timeouts
  // out of hundreds, and the lower ranks are then missing from it, not silent.
  const bool shows_every_rank = attempt.ranks.size() == size && count_stopped_processes(graph.input) <= size;
  if (size > ranks_for_each_seen * attempt.ranks.size() ||
      !(attempt.world_size || shows_every_rank || timeouts >= fewest_timeouts_for_a_size))
    return {};
  std::vector<Rank> ranks(size);
  for (std::size_t i = 0; i < size; ++i) ranks[i] = Rank{static_cast<std::int32_t>(i)};
  return ranks;
}

/// The members without a position that most of these waits lack. Empty if some wait's members are unknown.
std::optional<std::vector<Rank>> unheard_members_of(const WaitGraph& graph,
                                                    const std::vector<const Wait*>& waits) {
  if (waits.empty()) return std::nullopt;
  std::map<ProcessId, std::size_t> lacked;
  std::size_t most = 0;
  for (const Wait* wait : waits) {
    if (!wait->unheard) return std::nullopt;
    for (const ProcessId id : *wait->unheard) {
      if (!shows_a_wait(&graph.processes[id])) most = std::max(most, ++lacked[id]);
    }
  }
  std::vector<ProcessId> ids;
  for (const auto& [id, count] : lacked) {
    if (count == most) ids.push_back(id);
  }
  return ranks_of(graph, ids);
}

/// A launcher that kills the job at the first timeout also silences waiters whose own timeouts were still to
/// come. Those would have come about as far apart as the ones that were logged, or within a step.
bool every_waiter_had_time(const WaitGraph& graph) {
  std::optional<base::Time> first;
  std::optional<base::Time> last;
  std::optional<base::Time> stop;
  for (const PlacedEvent* event : graph.input.events) {
    const extract::Mechanism mechanism = mechanism_of(*event);
    const bool is_stop = mechanism == extract::Mechanism::teardown || mechanism == extract::Mechanism::exit;
    if (!is_stop && mechanism != extract::Mechanism::wait) continue;
    const auto time = event->stamp ? event->time.utc() : std::nullopt;
    if (!time && !is_stop) return false;
    if (!time) continue;
    if (is_stop) stop = std::min(stop.value_or(*time), *time);
    if (!is_stop) first = std::min(first.value_or(*time), *time);
    if (!is_stop) last = std::max(last.value_or(*time), *time);
  }
  const auto& steps = graph.input.attempt->steps;
  const base::Duration step = base::from_seconds(steps.empty() ? 0 : steps.back().seconds.value_or(0));
  return first && (!stop || *stop - last.value() > std::max(last.value() - *first, step) + watchdog_slack);
}

/// Ranks that a launcher found alive and stopped cannot be the peer whose connections closed.
void drop_stopped_ranks(const DetectorInput& input, std::vector<Rank>& ranks) {
  std::set<Rank> stopped;
  for (const PlacedEvent* event : input.events) {
    if (event->kind == "torchrun.stopping" && event->place.rank) stopped.insert(*event->place.rank);
  }
  std::erase_if(ranks, [&](Rank rank) { return stopped.contains(rank); });
}

struct Suspects {
  std::vector<Rank> quiet;   // the evidence would show its wait, and shows none
  std::vector<Rank> unseen;  // its log is absent, or was cut off while the job still ran
};

Suspects sort_suspects(const WaitGraph& graph, const std::vector<Rank>& ranks) {
  const LogCoverage coverage(graph);
  Suspects suspects;
  for (const Rank rank : ranks) {
    if (!shows_a_wait(graph.find(rank)))
      (coverage.shows_the_end_of(rank) ? suspects.quiet : suspects.unseen).push_back(rank);
  }
  return suspects;
}

std::string kind_of_silence(const WaitGraph& graph, const Suspects& suspects,
                            const std::vector<ProcessId>& quiet, std::size_t waiters) {
  if (!whole_host_of(graph, quiet).empty()) return "waits.host_silent";
  if (graph.first_timeout == nullptr && graph.first_lost_peer != nullptr)
    return quiet.size() == 1 && suspects.unseen.empty() ? "waits.rank_vanished" : "";
  const bool are_few = suspects.unseen.empty() && waiters_for_each_quiet * quiet.size() <= waiters &&
                       every_waiter_had_time(graph);
  // Beside a rank whose log is lost, a quiet one stands out only if it was heard from after the timeouts.
  const bool is_alone =
      quiet.size() == 1 && (suspects.unseen.empty() || graph.processes[quiet.front()].was_heard);
  return is_alone || (quiet.size() > 1 && are_few) ? "waits.rank_silent" : "waits.unaccounted";
}

}  // namespace

bool report_silent_ranks(WaitGraph& graph, Events& found) {
  const std::vector<const Wait*> waits = innermost_waits(graph);
  const PlacedEvent* basis = graph.first_timeout != nullptr ? graph.first_timeout : graph.first_lost_peer;
  if (waits.empty() && basis == nullptr) return false;
  const std::optional<std::vector<Rank>> members = unheard_members_of(graph, waits);
  std::vector<Rank> ranks = members ? *members : all_ranks_of(graph);
  if (graph.first_timeout == nullptr) drop_stopped_ranks(graph.input, ranks);
  Suspects suspects = sort_suspects(graph, ranks);
  const std::vector<ProcessId> waiters = waiting_processes(graph);
  if ((suspects.quiet.empty() && suspects.unseen.empty()) || waiters.empty()) return false;
  if (!members && waiters.size() < suspects.quiet.size()) return false;

  std::vector<ProcessId> quiet;
  quiet.reserve(suspects.quiet.size());
  for (const Rank rank : suspects.quiet) quiet.push_back(graph.process_of(rank));
  const std::string kind = kind_of_silence(graph, suspects, quiet, waiters.size());
  if (kind.empty()) return false;
  // The operation is named only if it is the one that they all waited in.
  PlacedEvent event =
      basis != nullptr ? derived_from(*basis, kind) : event_at(graph, kind, waits.front()->call(), "");
  event.fields = {{"waiters", name_processes(graph, waiters)}};
  if (waits.size() == 1 && processes_of(waits.front()->waiters).size() == waiters.size())
    event.fields.set("operation", waits.front()->call().operation);
  if (kind == "waits.unaccounted") {
    base::append(suspects.quiet, suspects.unseen);
    event.fields.set("absent", incident::name_group(suspects.quiet, {}));
    found.push_back(std::move(event));
    return true;
  }
  set_subjects(graph, quiet, event);
  if (!suspects.unseen.empty()) event.fields.set("confidence", "low");
  const incident::RankInfo* info = base::lookup(graph.input.attempt->ranks, suspects.quiet.front());
  if (info != nullptr && !info->steps.empty() && quiet.size() == 1)
    event.fields.set("step", std::to_string(info->steps.back().step));
  if (info != nullptr && !info->last_line.file.empty()) event.support.push_back(info->last_line);
  found.push_back(std::move(event));
  return true;
}

}  // namespace gpuforensics::attribute::detectors
