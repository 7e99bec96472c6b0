#include "incident/jobs/listings.hpp"

#include <algorithm>
#include <chrono>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "incident/jobs/job_ids.hpp"

namespace gpuforensics::incident {

Listings::Listings(const Evidences& evidences) {
  for (std::size_t file = 0; file < evidences.size(); ++file) {
    const Evidence& evidence = evidences[file];
    if (!is_listing(evidence)) continue;
    const std::vector<extract::SchedulerRecord>& records = evidence.findings.job.records;
    for (std::size_t i = 0; i < records.size(); ++i) {
      ListedJob& job = jobs_[listed_id(records[i].job)];
      job.rows[file].records.push_back(i);
      job.footprint.absorb(footprint_of(records[i]));
      if (first_workload_.empty() && !records[i].is_batch_job) first_workload_ = records[i].job;
      has_records_ = true;
      job.is_whole_job |= records[i].is_batch_job;
      if (records[i].details.has("raw_id")) job.other_ids.emplace(records[i].details.get("raw_id"));
    }
    for (std::size_t i = 0; i < evidence.events.size(); ++i) {
      if (is_listed_event(evidence.events[i]))
        jobs_[listed_id(evidence.events[i].fields.get("job"))].rows[file].events.push_back(i);
    }
  }
  for (const auto& [id, job] : jobs_) {
    for (const auto& rows : job.rows) files_.insert(rows.first);
    if (!job.is_whole_job || !job.footprint.span) continue;
    by_start_.emplace(std::pair("", job.footprint.span->first), &id);
    for (const std::string& host : job.footprint.hosts)
      by_start_.emplace(std::pair(host, job.footprint.span->first), &id);
  }
}

const Listings::ListedJob* Listings::find(const Job& job) const {
  return job.id.empty() || job.shares_its_id ? nullptr : base::lookup(jobs_, job.id);
}

std::optional<std::string> Listings::job_that_wrote(const Footprint& log) const {
  // More jobs than this are seldom on one node at once, and on a whole cluster so many leave no single match.
  constexpr int most_compared = 32;
  constexpr auto clock_error = std::chrono::minutes(1);
  if (!log.span) return std::nullopt;
  const auto hosts = log.all_hosts();
  const std::string host = hosts.empty() ? "" : *hosts.begin();
  std::optional<std::string> found;
  auto entry = by_start_.upper_bound({host, log.span->first + clock_error});
  for (int n = 0; n < most_compared && entry != by_start_.begin(); ++n) {
    --entry;
    if (entry->first.first != host) break;
    if (jobs_.at(*entry->second).footprint.span.value().last + clock_error < log.span->last) continue;
    if (found) return std::nullopt;
    found = *entry->second;
  }
  return found;
}

Listings::Rows Listings::rows_in(std::size_t file, const std::set<std::string>& ids) const {
  Rows all;
  for (const std::string& id : ids) {
    const ListedJob* job = base::lookup(jobs_, id);
    const Rows* rows = job != nullptr ? base::lookup(job->rows, file) : nullptr;
    if (rows == nullptr) continue;
    base::append(all.records, rows->records);
    base::append(all.events, rows->events);
  }
  std::sort(all.records.begin(), all.records.end());
  return all;
}

void drop_other_jobs_rows(Evidence& evidence, const std::set<std::string>& ids) {
  if (ids.empty()) return;
  const auto is_other = [&ids](std::string_view id) {
    // Only a batch job's id is a number.
    return !id.empty() && base::is_digit(id.front()) && !ids.contains(listed_id(id)) &&
           !ids.contains(std::string(id.substr(0, id.find('_'))));
  };
  std::erase_if(evidence.findings.job.records, [&](const extract::SchedulerRecord& record) {
    return record.is_batch_job && is_other(record.job);
  });
  std::erase_if(evidence.events, [&](const PlacedEvent& event) {
    return is_listed_event(event) && is_other(event.fields.get("job"));
  });
}

}  // namespace gpuforensics::incident
