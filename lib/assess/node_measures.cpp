#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "assess/measures.hpp"
#include "incident/nodes/versions.hpp"

namespace gpuforensics::assess {
namespace {

/// More would not fit in the one line that says why evidence is missing.
constexpr std::size_t most_reasons = 3;

/// From a little before the first failure until the job's end.
struct FailurePeriod {
  base::Time start;
  base::Time end;
};

std::string to_the_second(base::Time time) {
  return base::format_time(std::chrono::floor<std::chrono::seconds>(time));
}

std::optional<FailurePeriod> window_of(const MeasureInput& measuring) {
  const attribute::Finding* first = first_failure(measuring.evidence);
  const auto failure = first != nullptr ? first->time.utc() : std::nullopt;
  const auto end = measuring.evidence.analysis.verdict.workload.end;
  if (!failure && !end) return std::nullopt;
  const base::Time last = end ? *end : failure.value();
  return FailurePeriod{std::min(failure.value_or(last), last) - measuring.catalogue.lead_in, last};
}

/// The latest time that a host's own evidence shows. Files that were taken together were taken no earlier.
std::optional<base::Time> taken_at(const NodeEvidence& evidence, const std::string& host) {
  std::optional<base::Time> latest;
  if (const auto* files = base::lookup(evidence.files_by_host, host)) {
    for (const incident::File* file : *files) {
      if (file->ranks.empty() && !file->types.contains("job_log"))
        latest = std::max(latest, file->last.utc());
    }
  }
  if (const auto* node = evidence.node(host)) {
    const auto note = [&](const extract::Source& source) {
      latest = std::max(latest, incident::moment_of(evidence.incident, host, source.stamp).utc());
    };
    for (const extract::Gpu& gpu : node->facts->gpus) note(gpu.source);
    for (const auto& port : node->ports) note(port.source);
    for (const extract::ClockReading& clock : node->facts->clocks) latest = std::max(latest, clock.read_at);
  }
  return latest;
}

/// Why the collector could not get a host's evidence, if it tried.
std::string recorded_reason(const NodeEvidence& evidence, const std::string& host,
                            const std::vector<std::string>& types) {
  for (const bundle::Record& record : evidence.incident.input.records) {
    const bool is_it = record.status == bundle::Record::Status::unreachable || base::has(types, record.type);
    if (record.host == host && is_it && !record.reason.empty()) return record.reason;
  }
  return "it was not collected";
}

/// Coverage by `gap_of`, which says what is wrong with a host's files, or nothing.
template <typename GapOf>
Measurement coverage_by(const NodeEvidence& evidence, const NeedEntry& need, GapOf gap_of) {
  if (need.anywhere) {
    const auto files = evidence.files_of(need.any_of);
    if (files.empty()) return {Answer::missing, "none", "it was not collected"};
    std::optional<base::Time> taken;
    for (const std::string& host : evidence.hosts) taken = std::max(taken, taken_at(evidence, host));
    const std::string gap = gap_of(files, taken);
    return {gap.empty() ? Answer::pass : Answer::partial, base::counted(files.size(), "file"), gap};
  }
  std::vector<std::string> missing;
  std::map<std::string, std::vector<std::string>> by_reason;
  bool has_some = false;
  for (const std::string& host : evidence.hosts) {
    const auto files = evidence.files_of(host, need.any_of);
    has_some |= !files.empty();
    const std::string gap = files.empty() ? recorded_reason(evidence, host, need.any_of)
                                          : gap_of(files, taken_at(evidence, host));
    if (gap.empty()) continue;
    missing.push_back(host);
    by_reason[gap].push_back(host);
  }
  std::vector<std::string> reasons;
  for (const auto& [reason, hosts] : by_reason) {
    if (reasons.size() < most_reasons)
      reasons.push_back(by_reason.size() == 1 ? reason : "on " + hosts_text(hosts) + " " + reason);
  }
  Measurement measurement = node_coverage(evidence, std::move(missing), base::join(reasons, "; "));
  if (has_some) measurement.status = std::max(measurement.status, Answer::partial);
  return measurement;
}

using Files = std::vector<const incident::File*>;

/// Why the files do not reach to the job's end, or "". `taken` is when the node's evidence was collected. It
/// serves as the end of a file without times, and of a log, which stays silent while all is well.
std::string gap_at_end(const Files& files, std::optional<base::Time> taken,
                       const std::optional<FailurePeriod>& window, bool is_log) {
  if (!window) return "nothing says when the job failed, so it cannot be matched to that time";
  std::optional<base::Time> last;
  for (const incident::File* file : files) last = std::max(last, file->last.utc());
  if (!last || is_log) last = std::max(last, taken);
  if (last >= window->end) return "";
  return "nothing shows that it was taken after the job's end at " + to_the_second(window->end);
}

std::vector<std::string> hosts_without_versions(const NodeEvidence& evidence, const NeedEntry& need) {
  std::vector<std::string> missing = evidence.hosts;
  for (const auto& node : evidence.nodes) {
    const auto versions = incident::versions_of(evidence.incident, evidence.attempt, node);
    if (std::none_of(need.any_of.begin(), need.any_of.end(),
                     [&](const std::string& name) { return versions.contains(name); }))
      continue;
    if (need.anywhere || evidence.hosts.size() == 1) return {};
    std::erase(missing, node.host);
  }
  return missing;
}

std::string changes_in(const Drift& drift) {
  if (drift.differences.empty()) {
    return "Nothing differs in the " + base::counted(drift.unchanged.size(), "value") +
           " that both runs show.";
  }
  const std::size_t more = drift.differences.size() - 1;
  return "Since the good run, " + describe(drift.differences.front()) +
         (more == 0
              ? "."
              : fmt::format(", and {}.", base::counted(more, "more value differs", "more values differ")));
}

}  // namespace

Measurement measure_artifacts(const MeasureInput& measuring, const NeedEntry& need) {
  return coverage_by(
      measuring.evidence, need,
      [](const Files& /*files*/, std::optional<base::Time> /*taken*/) { return std::string(); });
}

Measurement measure_state_after(const MeasureInput& measuring, const NeedEntry& need) {
  const auto window = window_of(measuring);
  return coverage_by(measuring.evidence, need, [&](const Files& files, std::optional<base::Time> taken) {
    const bool is_log = std::any_of(files.begin(), files.end(), [](const incident::File* file) {
      return file->types.contains("switch_events");
    });
    return gap_at_end(files, taken, window, is_log);
  });
}

Measurement measure_log_window(const MeasureInput& measuring, const NeedEntry& need) {
  const auto window = window_of(measuring);
  Measurement logs = coverage_by(
      measuring.evidence, need, [&](const Files& files, std::optional<base::Time> taken) -> std::string {
        const auto is_dated = [](const incident::File* file) { return file->first.utc().has_value(); };
        const auto starts_in_time = [&](const incident::File* file) {
          return is_dated(file) && *file->first.utc() <= window->start;
        };
        if (std::none_of(files.begin(), files.end(), is_dated))
          return "its times count from boot, and nothing relates them to the job's";
        if (window && std::none_of(files.begin(), files.end(), starts_in_time))
          return "it starts later than " + to_the_second(window->start);
        return gap_at_end(files, taken, window, true);
      });
  const auto implicated = measuring.evidence.analysis.verdict.hardware_implicated;
  if (implicated == true) logs.answer = "Yes. " + measuring.evidence.analysis.verdict.summary;
  if (implicated == false) logs.answer = "Nothing in this evidence implicates it.";
  return logs;
}

Measurement measure_versions(const MeasureInput& measuring, const NeedEntry& need) {
  std::vector<std::string> missing = hosts_without_versions(measuring.evidence, need);
  if (need.anywhere && missing.empty()) return {Answer::pass, "known"};
  return node_coverage(measuring.evidence, std::move(missing), "no file shows it");
}

Measurement measure_good_run(const MeasureInput& measuring, const NeedEntry& need) {
  const attribute::Analysis* good = measuring.options.good;
  if (good == nullptr) return {Answer::missing, "none", "no good run was given"};
  const NodeEvidence evidence = node_evidence(*good);
  Measurement versions = node_coverage(evidence, hosts_without_versions(evidence, need),
                                       "the good run's evidence does not show them");
  const Drift drift = drift_between_runs(*good, measuring.evidence.analysis, measuring.catalogue);
  if (!drift.differences.empty() || !drift.unchanged.empty()) versions.answer = changes_in(drift);
  return versions;
}

}  // namespace gpuforensics::assess
