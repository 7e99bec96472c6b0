#include "incident/jobs/records.hpp"

#include <algorithm>

#include "base/collections.hpp"

namespace gpuforensics::incident {
namespace {

using extract::SchedulerRecord;

/// The more a state says about why a job ended, the higher.
int how_telling(TerminalState state) {
  switch (state) {
    case TerminalState::unknown:
      return 0;
    case TerminalState::running:
    case TerminalState::hung:
      return 1;
    case TerminalState::completed:
      return 2;
    case TerminalState::failed:
      return 3;
    default:
      return 4;
  }
}

void merge_record(SchedulerRecord& into, SchedulerRecord other) {
  if (how_telling(other.state) > how_telling(into.state)) std::swap(into, other);
  for (auto member : {&SchedulerRecord::job, &SchedulerRecord::name, &SchedulerRecord::cluster}) {
    if ((into.*member).empty()) into.*member = other.*member;
  }
  for (auto member : {&SchedulerRecord::restarts, &SchedulerRecord::tasks, &SchedulerRecord::gpus}) {
    into.*member = std::max(into.*member, other.*member);
  }
  if (!into.start) into.start = other.start;
  if (!into.end) into.end = other.end;
  base::append(into.hosts, std::move(other.hosts));
  base::sort_unique(into.hosts);
  for (const auto& [name, value] : other.details) {
    if (!into.details.has(name)) into.details.set(name, value);
  }
}

std::vector<SchedulerRecord> merged_by_time(std::vector<SchedulerRecord> sorted, const Clocks& clocks) {
  const auto at = [&](const base::Stamp& stamp) { return clocks.moment("", stamp).nominal; };
  std::stable_sort(sorted.begin(), sorted.end(), [&](const auto& a, const auto& b) {
    return at(a.start).value_or(base::Time::max()) < at(b.start).value_or(base::Time::max());
  });
  std::vector<SchedulerRecord> attempts;
  for (SchedulerRecord& record : sorted) {
    const SchedulerRecord* last = attempts.empty() ? nullptr : &attempts.back();
    const bool follows_last = last != nullptr && record.start && last->end &&
                              at(record.start) >= at(last->end) && at(record.start) > at(last->start);
    // Without times, each row of one listing is an attempt of its own.
    const bool is_next_row = last != nullptr && record.is_batch_job && !record.start && !last->start &&
                             record.citation.file == last->citation.file && record.job == last->job;
    if (last == nullptr || follows_last || is_next_row) {
      attempts.push_back(std::move(record));
    } else {
      merge_record(attempts.back(), std::move(record));
    }
  }
  return attempts;
}

}  // namespace

std::vector<SchedulerRecord> records_by_attempt(const Incident& incident, const Clocks& clocks) {
  // A Kubernetes job's own object lasts through all its attempts, which only its pods tell apart.
  std::vector<SchedulerRecord> single;
  std::vector<SchedulerRecord> overall;
  for (const SchedulerRecord& record : incident.job_facts.records)
    (record.details.get("covers") == "all attempts" ? overall : single).push_back(record);
  std::vector<SchedulerRecord> attempts = merged_by_time(std::move(single), clocks);
  if (attempts.size() < 2 && !overall.empty()) return merged_by_time(incident.job_facts.records, clocks);
  for (SchedulerRecord& record : overall) {
    record.start = {};
    merge_record(attempts.back(), std::move(record));
  }
  return attempts;
}

}  // namespace gpuforensics::incident
