#include "incident/jobs/job_lookup.hpp"

#include <algorithm>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "extract/batch/batch_records.hpp"
#include "incident/jobs/job_ids.hpp"

namespace gpuforensics::incident {
namespace {

std::optional<Job> whole_array(const std::string& id, const std::vector<Job>& jobs) {
  std::optional<Job> array;
  for (const Job& task : jobs) {
    if (!is_task_of(task.id, id)) continue;
    if (!array) array = {.name = id, .id = id, .is_id_certain = task.is_id_certain, .ids = {id}};
    array->ids.insert(task.ids.begin(), task.ids.end());
    array->hosts.insert(task.hosts.begin(), task.hosts.end());
    for (const auto list : {&Job::logs, &Job::belongings, &Job::shared, &Job::records})
      base::append((*array).*list, task.*list);
  }
  if (array) base::sort_unique(array->shared);
  return array;
}

template <typename Matches>
std::optional<Job> only_job_that(const std::vector<Job>& jobs, Matches matches) {
  const auto found = std::find_if(jobs.begin(), jobs.end(), matches);
  if (found == jobs.end() || std::any_of(std::next(found), jobs.end(), matches)) return std::nullopt;
  return *found;
}

/// People type a path from where they stand, or only its end, or leave its ending off.
bool is_same_path(const std::string& typed, const std::string& name) {
  const std::string below = "/" + name;
  const std::string_view bare = std::string_view(below).substr(0, below.rfind('.'));
  return ("/" + typed).ends_with(below) || below.ends_with("/" + typed) || bare.ends_with("/" + typed);
}

}  // namespace

std::optional<Job> look_up_job(const std::string& wanted, const std::vector<Job>& jobs,
                               const std::vector<std::string>& names) {
  if (auto job = only_job_that(jobs, [&](const Job& one) { return one.name == wanted; })) return job;
  // "8812.0" is a step, "8812+1" a component, and "8812[3].server" how PBS writes an id.
  const bool is_number = base::parse_int(wanted.substr(0, wanted.find_first_of("._+["))).has_value();
  const std::string id =
      is_number ? extract::job::batch_job_id(wanted.substr(0, wanted.find_first_of(".+"))) : wanted;
  const std::string path = wanted.substr(0, wanted.find_last_not_of('/') + 1);
  const auto has_log_at_path = [&](const Job& job) {
    return std::any_of(job.logs.begin(), job.logs.end(),
                       [&](std::size_t log) { return is_same_path(path, names[log]); });
  };
  if (auto job = only_job_that(jobs, [&](const Job& one) { return one.id == id; })) return job;
  if (auto array = whole_array(id, jobs)) return array;
  if (auto job = only_job_that(
          jobs, [&](const Job& one) { return one.ids.contains(id) || is_task_of(id, one.id); })) {
    if (job->id.empty() || is_task_of(id, job->id)) job->id = id;
    return job;
  }
  // A bare number is an id, whatever file is called so.
  if (base::parse_int(wanted)) return std::nullopt;
  if (auto job = only_job_that(jobs, has_log_at_path)) return job;
  return only_job_that(jobs, [&](const Job& job) { return is_same_path(path, job.name); });
}

}  // namespace gpuforensics::incident
