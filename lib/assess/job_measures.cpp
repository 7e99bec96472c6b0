#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "assess/measures.hpp"

namespace gpuforensics::assess {
namespace {

constexpr std::size_t most_rank_ranges = 12;

/// The share of the job's ranks that `is_covered` holds for.
template <typename Predicate>
Measurement rank_coverage(const NodeEvidence& evidence, Predicate is_covered, std::string reason) {
  const incident::Attempt* attempt = evidence.attempt;
  if (attempt == nullptr) return {Answer::missing, "no ranks", "the evidence holds no log of a job"};
  const int highest = attempt->ranks.empty() ? 0 : base::number(attempt->ranks.rbegin()->first) + 1;
  const int size = attempt->world_size.value_or(highest);
  std::vector<base::Rank> missing;
  for (int number = 0; number < size; ++number) {
    const incident::RankInfo* rank = base::lookup(attempt->ranks, static_cast<base::Rank>(number));
    if (rank == nullptr || !is_covered(*rank)) missing.push_back(static_cast<base::Rank>(number));
  }
  const std::size_t covered = size - missing.size();
  const Answer status = covered == 0 ? Answer::missing : Answer::partial;
  if (!attempt->world_size) {
    return {status, base::counted(covered, "rank") + " of an unknown number",
            "no line says how many ranks the job had"};
  }
  const std::string share = fmt::format("{} of {}", covered, base::counted(size, "rank"));
  if (missing.empty()) return {Answer::pass, share};
  return {status, covered == 0 ? share : share + "; missing " + base::format_ranks(missing, most_rank_ranges),
          std::move(reason)};
}

base::Duration time_bound(const MeasureInput& measuring) {
  return measuring.options.time_bound.value_or(measuring.catalogue.time_bound);
}

}  // namespace

Measurement measure_rank_logs(const MeasureInput& measuring, const NeedEntry& /*need*/) {
  Measurement logs = rank_coverage(
      measuring.evidence, [](const incident::RankInfo& rank) { return rank.has_log; },
      "no line in the evidence can be traced to them");
  if (!measuring.recipe.last_good_step.empty())
    logs.answer = "The last step that finished was " + measuring.recipe.last_good_step + ".";
  return logs;
}

Measurement measure_first_failure(const MeasureInput& measuring, const NeedEntry& /*need*/) {
  const attribute::Finding* first = first_failure(measuring.evidence);
  if (first == nullptr) {
    const bool completed =
        measuring.evidence.analysis.verdict.terminal_state == incident::TerminalState::completed;
    return completed ? Measurement{Answer::pass, "nothing failed"}
                     : Measurement{Answer::missing, "no failure seen", "no line shows a failure"};
  }
  if (!first->time.utc())
    return {Answer::missing, "no time",
            "neither the failure's line nor its neighbours have a time that relates to UTC"};
  const auto uncertainty = first->time.uncertainty();
  const std::string time = base::format_time(std::chrono::floor<std::chrono::seconds>(*first->time.utc()));
  const std::string answer = "The first failure came at " + time + ".";
  if (!uncertainty)
    return {Answer::partial,
            "about " + time,
            "the failure's line has no time, and only a line on one side of it has",
            {},
            answer};
  const std::string coverage = time + " ± " + base::format_duration(*uncertainty);
  if (*uncertainty <= time_bound(measuring)) return {Answer::pass, coverage, "", {}, answer};
  return {Answer::partial,
          coverage,
          "it must be known to within " + base::format_duration(time_bound(measuring)),
          {},
          answer};
}

Measurement measure_clocks(const MeasureInput& measuring, const NeedEntry& /*need*/) {
  const NodeEvidence& evidence = measuring.evidence;
  std::vector<std::string> unrelated = evidence.hosts;
  std::vector<std::string> related;
  for (const incident::HostClock& clock : evidence.incident.clocks) {
    if (clock.offset_known && clock.uncertainty <= time_bound(measuring)) related.push_back(clock.host);
  }
  std::sort(related.begin(), related.end());
  std::erase_if(unrelated, [&](const std::string& host) {
    return std::binary_search(related.begin(), related.end(), host);
  });
  return node_coverage(evidence, std::move(unrelated),
                       "nothing measures these clocks to within " +
                           base::format_duration(time_bound(measuring)) +
                           ", so they are only assumed to agree");
}

Measurement measure_rank_devices(const MeasureInput& measuring, const NeedEntry& /*need*/) {
  const NodeEvidence& evidence = measuring.evidence;
  const bool needs_nic = !ran_on_one_node(evidence);
  const auto is_mapped = [&](const incident::RankInfo& rank) {
    const extract::Place& place = rank.place;
    return (place.pci || place.gpu || !place.gpu_uuid.empty()) && (!needs_nic || !place.nic.empty());
  };
  Measurement mapped =
      rank_coverage(evidence, is_mapped,
                    needs_nic ? "no line names both their GPU and their NIC" : "no line names their GPU");
  if (evidence.attempt == nullptr) return mapped;
  std::vector<std::string> transports;
  for (const auto& entry : evidence.attempt->ranks) transports.push_back(entry.second.transport);
  base::sort_unique(transports);
  std::erase(transports, "");
  if (!transports.empty())
    mapped.answer = "NCCL chose the " + base::join(transports, " and ") + " transport.";
  return mapped;
}

Measurement measure_launch(const MeasureInput& measuring, const NeedEntry& /*need*/) {
  const Recipe& recipe = measuring.recipe;
  if (!recipe.launch_command.empty()) return {Answer::pass, "the launch command is known"};
  if (!recipe.nodes.empty() && !recipe.ranks_per_node.empty())
    return {Answer::pass, "the nodes and their ranks are known"};
  return {Answer::missing, "unknown", "the evidence shows neither the launch command nor the job's layout"};
}

Measurement measure_recipe(const MeasureInput& measuring, const NeedEntry& /*need*/) {
  const std::vector<std::string> unknown = measuring.recipe.unknown();
  const std::size_t all = Recipe().unknown().size();
  const std::string share = fmt::format("{} of {} fields", all - unknown.size(), all);
  if (unknown.empty()) return {Answer::pass, share};
  return {unknown.size() < all ? Answer::partial : Answer::missing, share,
          "the evidence does not show: " + base::replace_all(base::join(unknown, ", "), "_", " ")};
}

Measurement measure_outcomes(const MeasureInput& measuring, const NeedEntry& /*need*/) {
  const Recipe& recipe = measuring.recipe;
  const std::string coverage = base::counted(recipe.outcomes(), "attempt") + " with an outcome";
  if (recipe.outcomes() < 2) {
    return {recipe.outcomes() == 0 ? Answer::missing : Answer::partial, coverage,
            "it takes two to tell a failure that recurs from one that does not"};
  }
  return {Answer::pass,
          coverage,
          "",
          {},
          fmt::format("{} of {} attempts failed.", recipe.failures(), recipe.outcomes())};
}

}  // namespace gpuforensics::assess
