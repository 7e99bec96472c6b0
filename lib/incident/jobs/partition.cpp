#include "incident/jobs/partition.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/collections.hpp"
#include "base/system/consume.hpp"
#include "incident/jobs/comparison.hpp"
#include "incident/path_hints.hpp"

namespace gpuforensics::incident {
namespace {

using Footprints = std::vector<Footprint>;

/// A log is compared with this many jobs that started before it, and as many that started after. That keeps
/// the cost in proportion to the number of logs.
constexpr std::size_t compared_each_way = 16;

void merge_footprint(Footprint& into, Footprint from) {
  if (from.files.size() > into.files.size()) std::swap(into, from);
  into.absorb(from);
}

/// Merges each group with the latest one before it that has one of its keys, if `may_merge` lets it.
template <typename KeysOf, typename MayMerge>
void merge_by_key(Footprints& groups, KeysOf keys_of, MayMerge may_merge) {
  using Key = typename std::invoke_result_t<KeysOf, const Footprint&>::value_type;
  base::HashMap<Key, std::size_t> latest;
  std::vector<std::size_t> moved_to(groups.size());
  std::iota(moved_to.begin(), moved_to.end(), 0);
  const auto current = [&moved_to](std::size_t i) {
    while (moved_to[i] != i) i = moved_to[i] = moved_to[moved_to[i]];
    return i;
  };
  for (std::size_t i = 0; i < groups.size(); ++i) {
    for (const Key& key : keys_of(groups[i])) {
      std::size_t& holder = latest.try_emplace(key, i).first.value();
      const std::size_t earlier = current(std::exchange(holder, i));
      if (earlier == i || !may_merge(groups[earlier], groups[i])) continue;
      merge_footprint(groups[i], std::exchange(groups[earlier], {}));
      moved_to[earlier] = i;
    }
  }
  std::erase_if(groups, [](const Footprint& group) { return group.files.empty(); });
}

base::Duration start_or_never(const Footprint& group) {
  return group.span ? group.span->first : base::Duration::max();
}

/// All as one, unless something shows two jobs among them. `groups` are in the order of their starts.
std::optional<Footprint> as_one_job(const Footprints& groups, NameKinship kinship) {
  Footprint all = groups.front();
  for (std::size_t i = 1; i < groups.size(); ++i) {
    if (are_different_jobs(all, groups[i], kinship)) return std::nullopt;
    all.absorb(groups[i]);
  }
  return all;
}

/// Sorts groups of files into jobs, where there are several. Each group joins the job that it has most in
/// common with.
class JobSorter {
 public:
  explicit JobSorter(NameKinship kinship) : kinship_(kinship) {}

  /// Groups with an id go first, and pieces of output last, so that a job exists before its pieces look for
  /// it.
  Footprints sort(Footprints groups) {
    std::stable_sort(groups.begin(), groups.end(), [](const Footprint& a, const Footprint& b) {
      return std::tuple(a.id.empty(), a.is_piece, !a.is_run) <
             std::tuple(b.id.empty(), b.is_piece, !b.is_run);
    });
    for (Footprint& group : groups) {
      const std::size_t job = (group.id.empty() ? home_of(group) : std::nullopt).value_or(jobs_.size());
      for (const std::size_t process : group.processes) by_process_[process] = job;
      if (job < jobs_.size()) {
        merge_footprint(jobs_[job], std::move(group));
      } else {
        by_start_.emplace(start_or_never(group), job);
        jobs_.push_back(std::move(group));
      }
    }
    return std::move(jobs_);
  }

 private:
  std::vector<std::size_t> candidates_for(const Footprint& group) const {
    std::vector<std::size_t> found;
    auto earlier = by_start_.upper_bound(start_or_never(group));
    auto later = earlier;
    for (std::size_t n = 0; n < compared_each_way; ++n) {
      if (earlier != by_start_.begin()) found.push_back((--earlier)->second);
      if (later != by_start_.end()) found.push_back((later++)->second);
    }
    for (const std::size_t process : group.processes) {
      if (const std::size_t* job = base::lookup(by_process_, process)) found.push_back(*job);
    }
    base::sort_unique(found);
    return found;
  }

  std::optional<std::size_t> home_of(const Footprint& group) const {
    std::vector<std::size_t> possible = candidates_for(group);
    const bool saw_all = possible.size() == jobs_.size();
    std::erase_if(possible, [&](std::size_t job) { return are_different_jobs(jobs_[job], group, kinship_); });
    int strongest = 0;
    std::optional<std::size_t> home;
    for (const std::size_t job : possible) {
      const int strength = strength_of_tie(jobs_[job], group, kinship_);
      if (strength == strongest && kinship_ != NameKinship::slots) home.reset();
      if (strength > strongest) home = job;
      strongest = std::max(strongest, strength);
    }
    const bool fits_only_one = saw_all && possible.size() == 1 && group.is_piece &&
                               (!jobs_[possible.front()].is_piece || !group.is_run);
    return fits_only_one ? possible.front() : home;
  }

  NameKinship kinship_;
  Footprints jobs_;
  std::multimap<base::Duration, std::size_t> by_start_;
  base::HashMap<std::size_t, std::size_t> by_process_;
};

/// One job may have a log or two that nothing ties to it. More, each with a name of its own, are several
/// runs.
bool has_many_untied_logs(const Footprints& groups) {
  return std::count_if(groups.begin(), groups.end(), [](const Footprint& group) {
           return !group.is_piece && !group.is_check && group.id.empty() && !group.span &&
                  group.ranks.empty();
         }) > 2;
}

Footprints sort_into_jobs(Footprints groups, NameKinship kinship, bool are_several = false) {
  if (groups.size() < 2) return groups;
  std::stable_sort(groups.begin(), groups.end(),
                   [](const auto& a, const auto& b) { return start_or_never(a) < start_or_never(b); });
  are_several |= kinship == NameKinship::neighbours && has_many_untied_logs(groups);
  std::optional<Footprint> one = are_several ? std::nullopt : as_one_job(groups, kinship);
  if (!one) return JobSorter(kinship).sort(std::move(groups));
  groups.resize(1);
  groups.front() = std::move(*one);
  return groups;
}

class Partitioner {
 public:
  Partitioner(const std::vector<LogFile>& logs, const Evidences& evidences)
      : logs_(logs), evidences_(evidences) {}

  Footprints run(const extract::Catalogue& catalogue) {
    take_footprints(catalogue);
    merge_certain_ties();
    merge_ranks_of_one_job();
    merge_series();
    merge_neighbours();
    merge_checks_into_only_job();
    for (Footprint& job : groups_) std::sort(job.files.begin(), job.files.end());
    std::sort(groups_.begin(), groups_.end(), [](const auto& a, const auto& b) { return a.files < b.files; });
    return std::move(groups_);
  }

 private:
  const Evidence& evidence_of(const LogFile& log) const { return evidences_[log.evidence]; }
  const LogFile& first_log(const Footprint& group) const {
    return logs_[*std::min_element(group.files.begin(), group.files.end())];
  }

  void take_footprints(const extract::Catalogue& catalogue) {
    groups_.reserve(logs_.size());
    ListedHostsByText known_lists;
    std::optional<base::Duration> year_hint;
    for (auto log = logs_.begin(); log != logs_.end() && !year_hint; ++log)
      year_hint = dated_reading_in(evidence_of(*log));
    for (std::size_t i = 0; i < logs_.size(); ++i) {
      const LogFile& log = logs_[i];
      const Evidence& evidence = evidence_of(log);
      if (const auto reading = dated_reading_in(evidence)) year_hint = reading;
      if (!evidence.is_job && log.id.empty()) continue;
      Footprint& group = groups_.emplace_back(
          evidence.is_job ? footprint_of(evidence, log.name, catalogue, year_hint, known_lists)
                          : Footprint{.is_check = false});
      group.files = {i};
      group.id = log.id;
      group.id_scope = log.id_scope;
    }
  }

  /// Merges by a key of each file. An empty key is none.
  template <typename KeyOf, typename MayMerge>
  void merge_by_file(KeyOf key_of, MayMerge may_merge) {
    const auto keys_of = [&](const Footprint& group) {
      std::vector<std::string> keys;
      for (const std::size_t file : group.files) {
        if (std::string key = key_of(logs_[file]); !key.empty()) keys.push_back(std::move(key));
      }
      return keys;
    };
    merge_by_key(groups_, keys_of, may_merge);
  }

  void merge_certain_ties() {
    const auto always = [](const Footprint&, const Footprint&) { return true; };
    merge_by_file([](const LogFile& log) { return log.id.empty() ? "" : log.id + "/" + log.id_scope; },
                  always);
    merge_by_file(
        [&](const LogFile& log) { return evidence_of(log).findings.artifact.job == "" ? "sealed" : ""; },
        always);
    merge_by_file([](const LogFile& log) { return "/" + log.name.stem; }, may_have_one_id);
    merge_by_file(
        [](const LogFile& log) { return log.likely_id.size() < digits_beyond_chance ? "" : log.likely_id; },
        may_have_one_id);
    // NCCL_COMM_ID gives every run the same communicator id, and then its members repeat.
    merge_by_key(
        groups_, [](const Footprint& group) { return group.communicators; },
        [](const Footprint& a, const Footprint& b) {
          return may_have_one_id(a, b) && are_fellow_members(a, b);
        });
  }

  void keep_groups(Footprints groups) {
    if (groups_.empty()) return groups_.swap(groups);
    base::append(groups_, std::move(groups));
  }

  std::map<std::string_view, Footprints> take_groups_by(std::string FileName::*key) {
    std::map<std::string_view, Footprints> by_key;
    base::consume(std::exchange(groups_, {}), [&](Footprint&& group) {
      Footprints& alike = by_key[first_log(group).name.*key];
      alike.push_back(std::move(group));
    });
    return by_key;
  }

  /// Files such as "train_41233.log" or "fit-8811_3.out" are named as jobs are, and may yet be one job's
  /// ranks.
  void merge_ranks_of_one_job() {
    const auto array_of = [](const Footprint& group) { return group.id.substr(0, group.id.find('_')); };
    for (auto& entry : take_groups_by(&FileName::pattern)) {
      Footprints& alike = entry.second;
      const std::string id = array_of(alike.front());
      std::vector<const Footprint*> members;
      for (const Footprint& group : alike) {
        if (array_of(group) == id && group.id_scope.empty()) members.push_back(&group);
      }
      if (alike.size() > 1 && members.size() == alike.size() && are_ranks_of_one_job(members)) {
        for (; alike.size() > 1; alike.pop_back()) merge_footprint(alike.front(), std::move(alike.back()));
        alike.front().id = id;
      }
      keep_groups(std::move(alike));
    }
  }

  /// "gpu1", "gpu8" and "gpu32" are the sizes of runs, and no nodes.
  bool counts_sizes(const Footprints& series) const {
    const auto counter_of = [this](const Footprint& group) {
      return first_log(group).name.counter.value_or(0);
    };
    const auto is_size = [&](const Footprint& group) {
      return std::has_single_bit(static_cast<std::uint64_t>(counter_of(group)));
    };
    return std::all_of(series.begin(), series.end(), is_size) &&
           std::any_of(series.begin(), series.end(),
                       [&](const Footprint& group) { return counter_of(group) > 2; });
  }

  void merge_series() {
    for (auto& entry : take_groups_by(&FileName::series)) {
      Footprints& series = entry.second;
      const bool has_slot = first_log(series.front()).name.has_slot;
      if (has_slot || !counts_sizes(series))
        series = sort_into_jobs(std::move(series), has_slot ? NameKinship::slots : NameKinship::series);
      keep_groups(std::move(series));
    }
  }

  std::string_view common_folder_of(const Footprint& group) const {
    std::string_view folder = folder_of(evidence_of(logs_[group.files.front()]).name());
    for (const std::size_t file : group.files) {
      while (!lies_in(evidence_of(logs_[file]).name(), folder)) folder = folder_of(folder);
    }
    return folder;
  }

  void merge_neighbours() {
    struct Folder {
      Footprints own;
      std::vector<Footprints> of_subfolders;
    };
    // A folder's name sorts after its parent's.
    std::map<std::string_view, Folder> folders;
    for (Footprint& group : std::exchange(groups_, {}))
      folders[common_folder_of(group)].own.push_back(std::move(group));
    while (!folders.empty()) {
      auto deepest = folders.extract(std::prev(folders.end()));
      Folder& folder = deepest.mapped();
      Footprints jobs = sort_into_jobs(std::move(folder.own), NameKinship::neighbours);
      const std::size_t sources = folder.of_subfolders.size() + (jobs.empty() ? 0 : 1);
      for (Footprints& below : folder.of_subfolders) base::append(jobs, std::move(below));
      const bool are_several = jobs.size() > sources;
      if (sources > 1) jobs = sort_into_jobs(std::move(jobs), NameKinship::neighbours, are_several);
      if (deepest.key().empty()) {
        groups_ = std::move(jobs);
      } else {
        folders[folder_of(deepest.key())].of_subfolders.push_back(std::move(jobs));
      }
    }
  }

  /// Results of nccl-tests beside one job are checks of its nodes, however many runs they come from.
  void merge_checks_into_only_job() {
    const auto checks = std::stable_partition(groups_.begin(), groups_.end(), [](const Footprint& group) {
      return !group.is_check || !group.id.empty();
    });
    if (checks - groups_.begin() != 1 || groups_.front().is_check) return;
    for (; groups_.size() > 1; groups_.pop_back()) base::append(groups_.front().files, groups_.back().files);
  }

  const std::vector<LogFile>& logs_;
  const Evidences& evidences_;
  Footprints groups_;
};

}  // namespace

std::vector<Footprint> partition_logs(const std::vector<LogFile>& logs, const Evidences& evidences,
                                      const extract::Catalogue& catalogue) {
  return Partitioner(logs, evidences).run(catalogue);
}

}  // namespace gpuforensics::incident
