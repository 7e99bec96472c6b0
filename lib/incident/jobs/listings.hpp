#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "incident/evidence.hpp"
#include "incident/jobs/footprint.hpp"
#include "incident/jobs/job.hpp"

namespace gpuforensics::incident {

/// What the schedulers' listings say, by job. One listing, such as a month of sacct, serves many jobs.
class Listings {
 public:
  /// Where one listing speaks of one job, as indexes.
  struct Rows {
    std::vector<std::size_t> records;
    std::vector<std::size_t> events;
  };

  struct ListedJob {
    /// By the listing's index in the evidence.
    std::map<std::size_t, Rows> rows;
    /// The hosts and the times of all of its attempts. It has no files.
    Footprint footprint;
    /// The plain ids of an array's task, or of the components of a heterogeneous job.
    std::set<std::string> other_ids;
    /// It is a batch job, whose records each describe a whole attempt.
    bool is_whole_job = false;
  };

  explicit Listings(const Evidences& evidences);

  const std::map<std::string, ListedJob>& jobs() const { return jobs_; }
  /// Null if no listing has the job.
  const ListedJob* find(const Job& job) const;
  bool has_records() const { return has_records_; }
  bool has_rows(std::size_t file) const { return files_.contains(file); }
  Rows rows_in(std::size_t file, const std::set<std::string>& ids) const;
  /// The first job that goes by a name and not by a number, or empty.
  const std::string& first_workload() const { return first_workload_; }

  /// The only job that was running, on one of the log's hosts if it names any, when the log began.
  std::optional<std::string> job_that_wrote(const Footprint& log) const;

 private:
  std::map<std::string, ListedJob> jobs_;
  std::set<std::size_t> files_;
  std::string first_workload_;
  bool has_records_ = false;
  /// By host and start. Every job is under "" too.
  std::multimap<std::pair<std::string, base::Duration>, const std::string*> by_start_;
};

/// Drops what a file says of batch jobs other than `ids` and their tasks, unless there are no `ids`.
void drop_other_jobs_rows(Evidence& evidence, const std::set<std::string>& ids);

}  // namespace gpuforensics::incident
