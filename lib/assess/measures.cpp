#include "assess/measures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

namespace gpuforensics::assess {
namespace {

using MeasureFunction = Measurement (*)(const MeasureInput&, const NeedEntry&);

const std::map<std::string, MeasureFunction>& measures() {
  static const std::map<std::string, MeasureFunction> all{
      {"rank_logs", measure_rank_logs},   {"first_failure", measure_first_failure},
      {"clocks", measure_clocks},         {"rank_devices", measure_rank_devices},
      {"launch", measure_launch},         {"recipe", measure_recipe},
      {"outcomes", measure_outcomes},     {"artifacts", measure_artifacts},
      {"log_window", measure_log_window}, {"state_after", measure_state_after},
      {"versions", measure_versions},     {"good_run", measure_good_run}};
  return all;
}

}  // namespace

std::vector<std::string> measure_names() {
  std::vector<std::string> names;
  for (const auto& entry : measures()) names.push_back(entry.first);
  return names;
}

Measurement measure(const MeasureInput& measuring, const NeedEntry& need) {
  return measures().at(need.measure)(measuring, need);
}

bool ran_on_one_node(const NodeEvidence& evidence) {
  const incident::Attempt* attempt = evidence.attempt;
  if (attempt == nullptr || attempt->hosts.size() != 1) return false;
  if (attempt->hosts_complete) return true;
  // Counts the ranks whose host is known. One known host does not show a one-node job: it may be one node's
  // log of a larger job.
  const auto placed = std::count_if(attempt->ranks.begin(), attempt->ranks.end(),
                                    [](const auto& entry) { return !entry.second.place.host.empty(); });
  return attempt->world_size == placed;
}

const attribute::Finding* first_failure(const NodeEvidence& evidence) {
  const attribute::Verdict& verdict = evidence.analysis.verdict;
  // A state that a probe found afterwards says nothing of when the job failed, but the job's symptoms do.
  const attribute::Finding* first = verdict.root_cause.evidence.empty() ? nullptr : &verdict.root_cause;
  for (const auto* findings : {&verdict.candidates, &verdict.symptoms}) {
    for (const attribute::Finding& finding : *findings) {
      const bool is_earlier = finding.time.utc() && first != nullptr &&
                              (!first->time.utc() || incident::before(finding.time, first->time));
      if (first == nullptr || is_earlier) first = &finding;
    }
  }
  return first;
}

Measurement node_coverage(const NodeEvidence& evidence, std::vector<std::string> missing,
                          std::string reason) {
  const std::size_t all = evidence.hosts.size();
  const std::string share = fmt::format("{} of {}", all - missing.size(), base::counted(all, "node"));
  if (missing.empty()) return {Answer::pass, share};
  const bool has_some = missing.size() < all;
  std::string coverage = has_some ? share + "; missing " + hosts_text(missing) : share;
  return {has_some ? Answer::partial : Answer::missing, std::move(coverage), std::move(reason),
          std::move(missing)};
}

}  // namespace gpuforensics::assess
