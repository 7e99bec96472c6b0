#include "collect/processes/running_job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "collect/processes/find_ranks.hpp"

namespace gpuforensics::collect {
namespace {

/// The master's address, or "" for one that means "this node".
std::string_view master_of(const JobPart& part) {
  const std::string_view address = value_of(part.variables, "MASTER_ADDR");
  const bool is_own =
      base::starts_with_any(address, {"localhost", "127."}) || address == "0.0.0.0" || address == "::1";
  return is_own ? "" : address;
}

bool is_numbered(const JobPart& part) { return part.ranks.front().rank.has_value(); }

/// A job that parts are still being added to.
struct PartialJob {
  RunningJob job;
  std::string master;
  std::set<std::int64_t> ranks;
  std::map<std::string, std::int64_t> owners;  // by host

  bool fits(const JobPart& part) const {
    if (!master.empty() && !master_of(part).empty() && master != master_of(part)) return false;
    const std::int64_t* owner = base::lookup(owners, part.host);
    if (owner != nullptr && (*owner != part.uid || !is_numbered(part))) return false;
    return is_numbered(part) == is_numbered(job.parts.front()) &&
           std::none_of(part.ranks.begin(), part.ranks.end(),
                        [&](const RankProcess& one) { return one.rank && ranks.contains(*one.rank); });
  }

  void add(JobPart part) {
    if (master.empty()) master = master_of(part);
    owners[part.host] = part.uid;
    for (const RankProcess& one : part.ranks) {
      if (one.rank) ranks.insert(*one.rank);
    }
    job.parts.push_back(std::move(part));
  }
};

/// RANK alone, in one process, can be anything's variable.
bool is_stray_process(const RunningJob& job) {
  const JobPart& part = job.parts.front();
  return job.rank_count() == 1 && is_numbered(part) && part.launchers.empty() &&
         job_signature(part.variables).empty();
}

void set_aside_shared_outputs(std::vector<RunningJob>& jobs) {
  const auto key_of = [](const OutputFile& file) {
    return std::tuple(file.machine, file.device, file.inode);
  };
  std::map<std::tuple<std::string, std::string, std::string>, std::set<const RunningJob*>> writers;
  for (const RunningJob& job : jobs) {
    for (const JobPart& part : job.parts) {
      for (const OutputFile& file : part.outputs) writers[key_of(file)].insert(&job);
    }
  }
  const auto is_shared = [&](const OutputFile& file) { return writers.at(key_of(file)).size() > 1; };
  for (RunningJob& job : jobs) {
    for (JobPart& part : job.parts) {
      for (const OutputFile& file : part.outputs) {
        if (!is_shared(file)) continue;
        part.missed.push_back(
            {fmt::format("another running job also prints to {}, so their lines are mixed", file.path),
             "Add it with --path if you want it all the same."});
      }
      std::erase_if(part.outputs, is_shared);
    }
  }
}

}  // namespace

Pid RunningJob::pid() const {
  const JobPart& part = parts.front();
  return part.launchers.empty() ? part.ranks.front().pid : part.launchers.back();
}

std::string RunningJob::id() const { return fmt::format("pid{}", pid()); }

std::vector<std::string> RunningJob::hosts() const {
  std::vector<std::string> names;
  names.reserve(parts.size());
  for (const JobPart& part : parts) names.push_back(part.host);
  base::sort_unique(names, base::natural_less);
  return names;
}

std::int64_t RunningJob::rank_count() const {
  std::int64_t count = 0;
  for (const JobPart& part : parts) count += std::ssize(part.ranks);
  return count;
}

std::int64_t RunningJob::ranks_elsewhere() const {
  return std::max<std::int64_t>(0, world_size_of(parts.front().variables).value_or(0) - rank_count());
}

base::Duration RunningJob::age() const {
  base::Duration oldest{};
  for (const JobPart& part : parts) oldest = std::max(oldest, part.age);
  return oldest;
}

std::optional<base::Duration> RunningJob::silence() const {
  std::optional<base::Duration> least;
  for (const JobPart& part : parts) {
    if (!part.missed.empty()) return std::nullopt;
    for (const OutputFile& file : part.outputs) least = std::min(least.value_or(file.silence), file.silence);
  }
  return least;
}

std::vector<RunningJob> join_job_parts(std::vector<JobPart> parts) {
  // Parts of one job start at about the same time, which tells apart two jobs that are otherwise alike.
  std::stable_sort(parts.begin(), parts.end(),
                   [](const JobPart& a, const JobPart& b) { return a.age > b.age; });
  std::map<std::string, std::vector<PartialJob>> by_signature;
  for (JobPart& part : parts) {
    std::vector<PartialJob>& alike = by_signature[job_signature(part.variables)];
    const auto fitting =
        std::find_if(alike.begin(), alike.end(), [&](const PartialJob& job) { return job.fits(part); });
    (fitting != alike.end() ? *fitting : alike.emplace_back()).add(std::move(part));
  }
  std::vector<RunningJob> jobs;
  for (auto& [signature, alike] : by_signature) {
    for (PartialJob& partial : alike) {
      std::vector<JobPart>& joined = partial.job.parts;
      std::stable_sort(joined.begin(), joined.end(),
                       [](const JobPart& a, const JobPart& b) { return base::natural_less(a.host, b.host); });
      if (!is_stray_process(partial.job)) jobs.push_back(std::move(partial.job));
    }
  }
  set_aside_shared_outputs(jobs);
  // A job whose output cannot be seen may be silent, so it comes before one that printed a moment ago.
  constexpr std::chrono::seconds assumed_silence(10);
  const auto urgency = [&](const RunningJob& job) {
    return std::pair(job.rank_count() + job.ranks_elsewhere() > 1, job.silence().value_or(assumed_silence));
  };
  std::stable_sort(jobs.begin(), jobs.end(),
                   [&](const RunningJob& a, const RunningJob& b) { return urgency(a) > urgency(b); });
  return jobs;
}

}  // namespace gpuforensics::collect
