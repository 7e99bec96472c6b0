#include "incident/jobs/job_set.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "incident/jobs/file_names.hpp"
#include "incident/jobs/find_jobs.hpp"
#include "incident/jobs/folder_owners.hpp"
#include "incident/jobs/job_ids.hpp"
#include "incident/jobs/job_lookup.hpp"
#include "io/records.hpp"

namespace gpuforensics::incident {
namespace {

Evidences in_order_of_names(Evidences evidences) {
  sort_by_name(evidences);
  return evidences;
}

/// Tells whose a file is that is no log: by an id or a log's stem in its name, or else by its folder.
class FileOwners {
 public:
  struct Owner {
    std::optional<std::size_t> job;
    /// The id in its name, where that is of no job that is known.
    std::string unknown_id;
    /// The folder whose jobs it can be about.
    std::string_view scope;
  };

  FileOwners(const std::vector<Job>& jobs, const Evidences& evidences) : folders_(jobs, evidences) {
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      for (const std::string& id : jobs[job].ids) by_id_.add(id, job);
      for (const std::size_t log : jobs[job].logs)
        by_stem_.add(read_file_name(evidences[log].name(), "").stem, job);
    }
  }

  Owner owner_of(std::string_view path, const HostSet& hosts) const {
    const FileName name = read_file_name(path, known_host_in(path, hosts));
    Owner owner{.job = by_stem_.find(name.stem), .scope = folders_.nearest_with_logs(path)};
    for (const NumberInName& number : name.numbers) {
      if (owner.job ||
          (number.sign == NumberInName::Sign::none && number.value.size() < digits_beyond_chance))
        continue;
      owner.job = by_id_.find(number.value);
      if (number.sign == NumberInName::Sign::plain && !by_id_.entries().contains(number.value))
        owner.unknown_id = number.value;
    }
    if (!owner.job && owner.unknown_id.empty()) owner.job = folders_.owner_of(owner.scope);
    return owner;
  }

  std::optional<std::size_t> job_with_id(const std::string& id) const { return by_id_.find(id); }

 private:
  FolderOwners folders_;
  Unambiguous<std::string, std::size_t> by_id_;
  Unambiguous<std::string, std::size_t> by_stem_;
};

/// Logs name pods, and node evidence the nodes that they ran on.
void add_hosts_of_pods(std::vector<Job>& jobs, const Evidences& evidences) {
  std::map<std::string, std::string> nodes;
  for (const Evidence& evidence : evidences) {
    for (const extract::HostAlias& alias : evidence.findings.job.aliases)
      nodes[alias.alias] = base::short_host(alias.host);
  }
  for (Job& job : jobs) {
    for (const std::string& host : HostSet(job.hosts)) {
      if (const std::string* node = base::lookup(nodes, host)) job.hosts.insert(*node);
    }
  }
}

[[noreturn]] void refuse_unknown_job(const std::string& wanted, const std::vector<Job>& jobs) {
  constexpr std::size_t most_named = 12;
  std::vector<std::string> namesakes;
  for (const Job& job : jobs) {
    if (job.ids.contains(wanted) && namesakes.size() < most_named) namesakes.push_back(job.name);
  }
  if (!namesakes.empty()) {
    throw base::Error("--job",
                      fmt::format("several jobs have the id {}: {}", wanted, base::join(namesakes, ", ")),
                      "Give one of those names instead.");
  }
  const std::size_t skipped = jobs.size() - std::min(jobs.size(), most_named);
  std::vector<std::string> names;
  for (std::size_t i = skipped; i < jobs.size(); ++i) names.push_back(jobs[i].name);
  throw base::Error(
      "--job",
      fmt::format("the input has nothing on job {}, only on {}{}", wanted, base::join(names, ", "),
                  skipped > 0 ? fmt::format(" and {} earlier ones", skipped) : ""),
      "Pick one of those. 'gpuforensics jobs' lists them with their files.");
}

}  // namespace

JobSet::JobSet(Evidences evidences, bundle::InputReport report, const extract::Catalogue& catalogue,
               const bundle::Overrides& overrides)
    : evidences_(in_order_of_names(std::move(evidences))),
      report_(std::move(report)),
      wanted_(overrides.job),
      wanted_nodes_(overrides.nodes),
      listings_(evidences_),
      jobs_(find_jobs(evidences_, listings_, catalogue, "")) {
  for (const Evidence& evidence : evidences_) names_.push_back(evidence.name());
  std::erase_if(report_.records, bundle::is_of_other_job);
  std::set<std::string> sealed_for;
  for (const bundle::BundleInfo& info : report_.bundles) sealed_for.insert(info.overrides.job);
  sealed_for.erase("");
  const auto is_loose_log = [this](std::size_t log) { return !evidences_[log].findings.artifact.job; };
  const auto is_loose_job = [&](const Job& job) {
    return !job.logs.empty() && std::all_of(job.logs.begin(), job.logs.end(), is_loose_log);
  };
  const bool has_loose_job = std::any_of(jobs_.begin(), jobs_.end(), is_loose_job);
  const bool has_sealed_job = std::any_of(
      jobs_.begin(), jobs_.end(), [&](const Job& job) { return !job.logs.empty() && !is_loose_job(job); });
  is_wanted_by_bundle_ = wanted_.empty() && sealed_for.size() == 1 && !(has_loose_job && has_sealed_job);
  if (is_wanted_by_bundle_) wanted_ = *sealed_for.begin();
  // Nothing shows that "fit-12.out" holds an id, except that somebody asks for job 12.
  if (!wanted_.empty() && !look_up_job(wanted_, jobs_, names_))
    jobs_ = find_jobs(evidences_, listings_, catalogue, wanted_);
  logged_jobs_ = static_cast<std::size_t>(
      std::count_if(jobs_.begin(), jobs_.end(), [](const Job& job) { return !job.logs.empty(); }));
  if (jobs_.size() > 1 || logged_jobs_ < jobs_.size()) hand_out_other_files();
}

void JobSet::hand_out_other_files() {
  add_hosts_of_pods(jobs_, evidences_);
  HostSet used_hosts;
  std::vector<bool> is_log(evidences_.size());
  for (const Job& job : jobs_) {
    used_hosts.insert(job.hosts.begin(), job.hosts.end());
    for (const std::size_t file : job.logs) is_log[file] = true;
    for (const std::size_t file : job.shared) is_log[file] = true;
  }
  const FileOwners owners(jobs_, evidences_);
  std::map<std::size_t, std::string_view> unowned;
  for (std::size_t file = 0; file < evidences_.size(); ++file) {
    if (is_log[file]) continue;
    FileOwners::Owner owner = owners.owner_of(names_[file], used_hosts);
    if (const auto& sealed_for = evidences_[file].findings.artifact.job; sealed_for && !owner.job)
      owner.job = owners.job_with_id(*sealed_for);
    if (listings_.has_rows(file) && !(owner.job && jobs_[*owner.job].shares_its_id)) {
      unowned[file] = owner.scope;
    } else if (owner.job && logged_jobs_ > 1) {
      jobs_[*owner.job].belongings.push_back(file);
    } else if (!owner.unknown_id.empty()) {
      strays_[names_[file]] = owner.unknown_id;
    } else {
      unowned[file] = logged_jobs_ > 1 ? owner.scope : "";
    }
  }
  for (std::size_t i = 0; i < report_.records.size(); ++i) {
    const bundle::Record& record = report_.records[i];
    const FileOwners::Owner owner = owners.owner_of(record.name, used_hosts);
    if (owner.job) {
      jobs_[*owner.job].records.push_back(i);
    } else if (owner.unknown_id.empty() && record.status != bundle::Record::Status::skipped) {
      common_records_.push_back(i);
    }
  }
  shared_.emplace(evidences_, unowned, used_hosts);
  for (Job& job : jobs_) {
    const Listings::ListedJob* listed = listings_.find(job);
    if (listed != nullptr) {
      for (const auto& rows : listed->rows) job.shared.push_back(rows.first);
    }
    share_with(job, listed != nullptr && !listed->footprint.hosts.empty());
  }
}

void JobSet::share_with(Job& job, bool are_hosts_complete) const {
  const std::string_view log = job.logs.empty() ? std::string_view() : names_[job.logs.front()];
  base::append(job.shared, shared_.value().files_for({job.hosts, are_hosts_complete, log}));
  base::sort_unique(job.shared);
}

const Job* JobSet::only_logged_job() const {
  if (logged_jobs_ != 1) return nullptr;
  return &*std::find_if(jobs_.begin(), jobs_.end(), [](const Job& job) { return !job.logs.empty(); });
}

/// Whether all of the input can be given to this job. That holds even where a scheduler's listing mentions
/// other jobs, as long as none of those has logs here.
bool JobSet::has_input_to_itself(const Job& job) const {
  return jobs_.size() <= 1 || (logged_jobs_ == 1 && !job.logs.empty());
}

std::optional<Job> JobSet::choose() const {
  const Job* logged = only_logged_job();
  if (!wanted_.empty()) {
    Job job = wanted_job();
    for (const std::string& host : hosts_in_list(wanted_nodes_)) job.hosts.insert(base::short_host(host));
    if (!wanted_nodes_.empty() && shared_) share_with(job, true);
    return job;
  }
  if (jobs_.size() > 1 && (logged == nullptr || !logged->is_id_certain)) return std::nullopt;
  Job job = logged != nullptr ? *logged : jobs_.empty() ? Job() : jobs_.front();
  // The printed commands use the verdict's job id, so an id that was only guessed from a name is not given
  // out.
  if (!job.is_id_certain) job.id = listings_.first_workload();
  return job;
}

Job JobSet::wanted_job() const {
  const Job* logged = only_logged_job();
  std::optional<Job> job = look_up_job(wanted_, jobs_, names_);
  if (job && !job->logs.empty()) return *job;
  // Logs that give no id of their own are taken for those of the job that is asked for.
  const bool gives_no_id =
      logged != nullptr && (!logged->is_id_certain || !base::is_digit(logged->id.front()));
  if (jobs_.empty() || (gives_no_id && (job || jobs_.size() == 1)) ||
      (logged != nullptr && is_wanted_by_bundle_)) {
    Job named = logged != nullptr ? *logged : Job();
    named.id = job ? job->id : wanted_;
    named.ids.insert(named.id);
    return named;
  }
  if (!job) refuse_unknown_job(wanted_, jobs_);
  return *job;
}

JobEvidence JobSet::take(const Job& job) {
  JobEvidence taken;
  if (has_input_to_itself(job)) {
    taken = {evidences_, report_};
  } else {
    // What was typed for another job's bundle, such as its nodes, does not hold for this one.
    std::copy_if(report_.bundles.begin(), report_.bundles.end(), std::back_inserter(taken.report.bundles),
                 [&](const bundle::BundleInfo& info) {
                   return report_.bundles.size() == 1 || info.overrides.job.empty() ||
                          job.ids.contains(info.overrides.job);
                 });
    for (const auto* files : {&job.logs, &job.belongings}) {
      for (const std::size_t file : *files) taken.evidences.push_back(std::move(evidences_[file]));
    }
    for (const std::size_t file : job.shared)
      taken.evidences.push_back(shared_.value().copy_for(file, listings_.rows_in(file, job.ids), job.hosts));
    std::vector<std::size_t> records = common_records_;
    base::append(records, job.records);
    base::sort_unique(records);
    for (const std::size_t record : records) taken.report.records.push_back(report_.records[record]);
    taken.report.damaged = bundle::has_damage(taken.report.records);
  }
  for (Evidence& evidence : taken.evidences) drop_other_jobs_rows(evidence, job.ids);
  return taken;
}

JobEvidence JobSet::take_last(const Job& job) {
  if (!has_input_to_itself(job)) {
    JobEvidence taken = take(job);
    evidences_.clear();
    return taken;
  }
  for (Evidence& evidence : evidences_) drop_other_jobs_rows(evidence, job.ids);
  return {std::move(evidences_), std::move(report_)};
}

std::map<std::string, std::string> JobSet::files_of_others(const Job& job) const {
  if (has_input_to_itself(job)) return {};
  std::map<std::string, std::string> others = strays_;
  for (const Job& other : jobs_) {
    for (const auto* files : {&other.logs, &other.belongings, &other.shared}) {
      for (const std::size_t file : *files) others.try_emplace(names_[file], other.name);
    }
    for (const std::size_t record : other.records)
      others.try_emplace(report_.records[record].name, other.name);
  }
  for (const auto* files : {&job.logs, &job.belongings, &job.shared}) {
    for (const std::size_t file : *files) others.erase(names_[file]);
  }
  for (const std::size_t record : job.records) others.erase(report_.records[record].name);
  return others;
}

}  // namespace gpuforensics::incident
