#include "incident/jobs/find_jobs.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "incident/jobs/comparison.hpp"
#include "incident/jobs/folder_owners.hpp"
#include "incident/jobs/partition.hpp"
#include "incident/path_hints.hpp"
#include "incident/ranks/hosts.hpp"

namespace gpuforensics::incident {
namespace {

/// The hosts that file names may be named for. A log's bare "train: " prefix is none of them.
HostSet hosts_to_find_in_names(const Evidences& evidences, const Listings& listings) {
  base::HashSet<std::string> hosts;
  for (const Evidence& evidence : evidences) {
    for (const extract::WriterSummary& writer : evidence.findings.log.writers) {
      if (writer.place.pid) hosts.insert(writer.place.host);
    }
    for (const PlacedEvent& event : evidence.events) {
      if (event.place.pid || event.place.task || is_on_node(event)) hosts.insert(event.place.host);
    }
    for (const extract::HostAlias& alias : evidence.findings.job.aliases) hosts.insert(alias.alias);
  }
  for (const auto& job : listings.jobs())
    hosts.insert(job.second.footprint.hosts.begin(), job.second.footprint.hosts.end());
  hosts.erase("");
  return {hosts.begin(), hosts.end()};
}

/// A copy of a folder loses its files' times. Ids rise with time, so a job without stamps comes after the one
/// with the next lower id.
std::vector<Job> oldest_first(std::vector<Job> jobs) {
  std::sort(jobs.begin(), jobs.end(),
            [](const Job& a, const Job& b) { return base::natural_less(a.name, b.name); });
  std::vector<std::pair<std::optional<base::Time>, std::size_t>> order;
  std::optional<base::Time> of_lower_id;
  for (const Job& job : jobs) {
    const bool is_numbered = !job.id.empty() && job.name == job.id && base::is_digit(job.id.front());
    if (is_numbered && job.has_stamps) of_lower_id = job.rough_time;
    order.emplace_back(is_numbered ? of_lower_id : job.rough_time, order.size());
  }
  std::sort(order.begin(), order.end());
  std::vector<Job> sorted;
  sorted.reserve(jobs.size());
  for (const auto& entry : order) sorted.push_back(std::move(jobs[entry.second]));
  return sorted;
}

class JobFinder {
 public:
  JobFinder(const Evidences& evidences, const Listings& listings, const std::string& hint)
      : evidences_(evidences),
        listings_(listings),
        logs_(identify_logs(evidences, hosts_to_find_in_names(evidences, listings), hint)) {}

  std::vector<Job> run(const extract::Catalogue& catalogue) {
    groups_ = partition_logs(logs_, evidences_, catalogue);
    if (groups_.empty()) take_syslogs_as_logs();
    match_with_listings();
    place_silent_logs();
    std::vector<Job> jobs;
    for (const Footprint& group : groups_) jobs.push_back(job_of(group));
    add_listed_jobs(jobs);
    give_arrays_files_to_tasks(jobs);
    name_jobs(jobs);
    return oldest_first(std::move(jobs));
  }

 private:
  const std::string& name_of(const LogFile& log) const { return evidences_[log.evidence].name(); }

  /// Where there is no other log, what a job wrote through the nodes' syslogs is its log.
  void take_syslogs_as_logs() {
    for (std::size_t i = 0; i < evidences_.size(); ++i) {
      if (!evidences_[i].findings.types.contains("job_log") || listings_.has_records()) continue;
      groups_.resize(1);
      groups_.front().files.push_back(logs_.size());
      logs_.push_back({.evidence = i});
    }
  }

  /// A log that gives no id gets that of the job which the scheduler says was running there and then.
  void match_with_listings() {
    const auto& listed = listings_.jobs();
    if (groups_.size() == 1 && groups_.front().id.empty() && listed.size() == 1) {
      groups_.front().id = listed.begin()->first;
      return;
    }
    std::map<std::string, std::size_t> by_id;
    for (std::size_t i = 0; i < groups_.size(); ++i) by_id.emplace(groups_[i].id, i);
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      Footprint& group = groups_[i];
      const auto id =
          group.id.empty() && likely_id_of(group).empty() ? listings_.job_that_wrote(group) : std::nullopt;
      if (!id) continue;
      if (const auto [holder, is_first] = by_id.emplace(*id, i); is_first) {
        group.id = *id;
      } else if (share_a_host(group, listed.at(*id).footprint)) {
        groups_[holder->second].absorb(std::exchange(group, {}));
      }
    }
    std::erase_if(groups_, [](const Footprint& group) { return group.files.empty(); });
  }

  std::string likely_id_of(const Footprint& group) const {
    for (const std::size_t file : group.files) {
      if (!logs_[file].likely_id.empty()) return logs_[file].likely_id;
    }
    return {};
  }

  /// A log in which nothing was recognised goes with the job that it is named like. If it is named as the
  /// jobs beside it are, it is a job that died before it said anything. Any other is nobody's log.
  void place_silent_logs() {
    std::map<std::string, std::size_t> by_key;
    std::set<std::string> families;
    std::map<std::string, std::set<std::size_t>> main_logs_by_kind;
    const bool are_several = groups_.size() > 1;
    std::vector<bool> is_placed(logs_.size());
    const auto kind_of = [this](const LogFile& log) {
      return std::string(folder_of(name_of(log))) + (log.name.log_ending == "log" ? "/log" : "/out");
    };
    const auto note = [&](const LogFile& log, std::size_t group) {
      by_key.emplace("/" + log.name.stem, group);
      if (!log.likely_id.empty()) by_key.emplace(log.likely_id, group);
    };
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      for (const std::size_t file : groups_[i].files) {
        const LogFile& log = logs_[file];
        is_placed[file] = true;
        note(log, i);
        if (!log.likely_id.empty()) families.insert(log.likely_family);
        if (groups_[i].id.empty() && !log.name.log_ending.empty()) main_logs_by_kind[kind_of(log)].insert(i);
      }
    }
    for (std::size_t file = 0; file < logs_.size(); ++file) {
      const LogFile& log = logs_[file];
      if (is_placed[file]) continue;
      const Evidence& evidence = evidences_[log.evidence];
      const std::size_t* group = base::lookup(by_key, "/" + log.name.stem);
      if (group == nullptr) group = base::lookup(by_key, log.likely_id);
      const auto* alike = base::lookup(main_logs_by_kind, kind_of(log));
      const bool is_stream = log.name.log_ending != "log";
      const bool may_be_a_job = evidence.findings.types.empty() || is_stream;
      const bool is_named_as_job = families.contains(log.likely_family) ||
                                   (are_several && is_stream && !log.likely_id.empty()) ||
                                   (alike != nullptr && alike->size() > 1 && !log.name.is_piece);
      if (group != nullptr) {
        groups_[*group].files.push_back(file);
      } else if (may_be_a_job && is_named_as_job && !evidence.findings.types.contains("kernel_log")) {
        note(log, groups_.size());
        groups_.push_back({.files = {file}});
      }
    }
  }

  Job job_of(const Footprint& group) const {
    Job job{.id = group.id.empty() ? likely_id_of(group) : group.id,
            .is_id_certain = !group.id.empty(),
            .shares_its_id = !group.id_scope.empty(),
            .hosts = group.all_hosts()};
    std::vector<std::size_t> files = group.files;
    const auto order = [this](std::size_t file) {
      return std::tuple(!evidences_[logs_[file].evidence].is_job, logs_[file].name.is_piece, file);
    };
    std::sort(files.begin(), files.end(), [&](std::size_t a, std::size_t b) { return order(a) < order(b); });
    for (const std::size_t file : files) {
      job.logs.push_back(logs_[file].evidence);
      job.ids.insert(logs_[file].stated_ids.begin(), logs_[file].stated_ids.end());
    }
    job.has_stamps = group.span.has_value();
    job.rough_time =
        group.span ? base::Time(group.span->first) : evidences_[job.logs.front()].findings.artifact.mtime;
    return job;
  }

  void add_listed_jobs(std::vector<Job>& jobs) const {
    std::set<std::string> logged;
    for (const Job& job : jobs) logged.insert(job.id);
    for (const auto& [id, listed] : listings_.jobs()) {
      if (listed.is_whole_job && !logged.contains(id)) jobs.push_back({.id = id, .is_id_certain = true});
    }
    for (Job& job : jobs) {
      if (!job.id.empty()) job.ids.insert(job.id);
      const Listings::ListedJob* listed = listings_.find(job);
      if (listed == nullptr) continue;
      job.ids.insert(listed->other_ids.begin(), listed->other_ids.end());
      job.hosts.insert(listed->footprint.hosts.begin(), listed->footprint.hosts.end());
      job.has_stamps |= listed->footprint.span.has_value();
      if (listed->footprint.span) job.rough_time = base::Time(listed->footprint.span->first);
    }
  }

  /// "8811" beside "8811_3" is that task's array, and no further job.
  static void give_arrays_files_to_tasks(std::vector<Job>& jobs) {
    std::map<std::string, const Job*> by_id;
    for (const Job& job : jobs) {
      if (job.is_id_certain && base::parse_int(job.id)) by_id[job.id] = &job;
    }
    std::set<std::string> arrays;
    for (Job& task : jobs) {
      const Job* const* array = base::lookup(by_id, task.id.substr(0, task.id.find('_')));
      if (array == nullptr || !is_task_of(task.id, (*array)->id)) continue;
      base::append(task.shared, (*array)->logs);
      arrays.insert((*array)->id);
    }
    std::erase_if(jobs, [&](const Job& job) { return arrays.contains(job.id); });
  }

  void name_jobs(std::vector<Job>& jobs) const {
    std::map<std::string, int> uses;
    for (const Job& job : jobs) ++uses[job.id];
    const FolderOwners folders(jobs, evidences_);
    for (Job& job : jobs) {
      // A number that two jobs have in their names is no id.
      if (!job.is_id_certain && uses[job.id] > 1) job.ids.erase(std::exchange(job.id, {}));
      job.name = job.shares_its_id ? "" : job.id;
      if (!job.name.empty()) continue;
      const std::string& log = evidences_[job.logs.front()].name();
      const std::string_view folder = folders.widest_of_one_job(log);
      job.name = folder.empty() || jobs.size() == 1 ? log : folder;
    }
  }

  const Evidences& evidences_;
  const Listings& listings_;
  std::vector<LogFile> logs_;
  std::vector<Footprint> groups_;
};

}  // namespace

std::vector<Job> find_jobs(const Evidences& evidences, const Listings& listings,
                           const extract::Catalogue& catalogue, const std::string& hint) {
  return JobFinder(evidences, listings, hint).run(catalogue);
}

}  // namespace gpuforensics::incident
