#include "collect/schedulers/slurm_files.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <map>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "collect/command_text.hpp"
#include "collect/probes/job_paths.hpp"
#include "collect/schedulers/batch_job.hpp"
#include "collect/schedulers/slurm_client.hpp"

namespace gpuforensics::collect {
namespace {

/// The job's name is the likeliest argument to hold a space, which would pass for the end of the options.
std::vector<std::string> submitted_words(const SlurmJob& job) {
  const std::string line =
      base::contains(job.name, " ") ? base::replace_all(job.submit_line, job.name, "name") : job.submit_line;
  const auto words = base::words(line);
  return {words.begin(), words.end()};
}

struct ArrayPlace {
  std::string array;  // for a job that is no array's task, its own id
  std::string task;
};

ArrayPlace array_place(const std::string& id) {
  const std::size_t underscore = id.find('_');
  return {id.substr(0, underscore), underscore == std::string::npos ? "" : id.substr(underscore + 1)};
}

/// The values of the letters in Slurm's file name patterns, such as %j.
std::map<char, std::string> pattern_letters(const SlurmJob& job, const std::string& user) {
  const auto [array, task] = array_place(job.id);
  std::map<char, std::string> letters{{'j', job.raw_id}, {'A', array}, {'x', job.name}};
  if (!task.empty()) letters['a'] = task;
  if (!user.empty()) letters['u'] = user;
  return letters;
}

std::string default_slurm_output(const SlurmJob& job) {
  return array_place(job.id).task.empty() ? "slurm-%j.out" : "slurm-%A_%a.out";
}

std::string slurm_output_glob(const std::string& pattern, const SlurmJob& job, const std::string& user) {
  const std::string glob = slurm_glob(pattern, pattern_letters(job, user));
  return glob.starts_with('/') ? glob : literal_glob(job.work_dir) + "/" + glob;
}

void report_overwritten_output(const SlurmJob& job, std::size_t attempts, const Context& context) {
  if (RE2::PartialMatch(context.run(slurm_command({"scontrol", "show", "config"}, job.cluster)).out,
                        R"(JobFileAppend *= *(1|[Yy]es))"))
    return;
  context.evidence.add_gap(
      as_gap(workload_record("earlier-output", "job_log"), Status::unreadable,
             fmt::format("a requeue overwrote the output of {}",
                         attempts == 2 ? "attempt 1" : fmt::format("attempts 1-{}", attempts - 1)),
             "Add '#SBATCH --open-mode=append' to the batch script."));
}

}  // namespace

std::string whole_job_id(const extract::SchedulerRecord& record) {
  return record.job.substr(0, record.job.find('+'));
}

std::vector<std::string> listed_slurm_outputs(const extract::SchedulerRecord& record) {
  const SlurmJob job{.id = record.job,
                     .raw_id = std::string(record.details.get("raw_id")),
                     .name = record.name,
                     .work_dir = std::string(record.details.get("work_dir"))};
  const std::string_view output = record.details.get("stdout");
  const bool is_given = !output.empty() && output != "N/A";
  return {slurm_output_glob(is_given ? literal_glob(output) : default_slurm_output(job), job,
                            std::string(record.details.get("user")))};
}

std::string capture_script(const SlurmJob& job, const Context& context) {
  std::vector<std::string> argv =
      slurm_command({"scontrol", "write", "batch_script", job.raw_id, "-"}, job.cluster).argv;
  base::ProcessResult result = context.run({.argv = argv});
  if (!result.out.starts_with("#!")) {
    argv = slurm_command({"sacct", "--batch-script", "--jobs=" + job.id}, job.cluster).argv;
    result = context.run({.argv = argv});
    result.out.erase(0, result.out.find("#!"));
    result.out = result.out.substr(0, result.out.find("\nBatch Script for "));
  }
  bundle::Record record = workload_record("batch-script.sh", "batch_script");
  if (result.out.empty() && base::contains(job.submit_line, "sbatch")) {
    argv = script_on_disk_command(job.work_dir, job.uid, submitted_words(job));
    result = context.run({.argv = argv});
    record.reason = "Slurm no longer has the script, so this is the file as it is now";
  }
  record = describe_run(record, argv, result);
  if (result.out.empty()) {
    context.evidence.add_gap(
        as_gap(record, job.submit_line.starts_with("sbatch") ? Status::unreadable : Status::skipped,
               "Slurm no longer has the script, or shows it only to the job's owner",
               "Add the script as INPUT, and its debug files with --path."));
  } else {
    context.evidence.store(record, result.out);
  }
  return result.out;
}

void find_job_files(const SlurmJob& job, std::size_t attempts, Workload& workload, const Context& context) {
  const auto [array, task] = array_place(job.id);
  const JobOwner owner = owner_with_uid(job.uid);
  const std::map<char, std::string> letters = pattern_letters(job, owner.name);
  Variables variables = set_owner(owner, workload);
  variables.insert({{"SLURM_JOB_ID", job.raw_id},
                    {"SLURM_JOBID", job.raw_id},
                    {"SLURM_ARRAY_JOB_ID", array},
                    {"SLURM_ARRAY_TASK_ID", task},
                    {"PWD", literal_glob(job.work_dir)},
                    {"SLURM_SUBMIT_DIR", literal_glob(job.work_dir)},
                    {"SLURM_JOB_NAME", literal_glob(job.name)}});
  const ScriptFacts script = read_script(job.script, variables, letters, context.catalogue);
  const ScriptFacts submission =
      read_script(command_line(submitted_words(job)), variables, letters, context.catalogue);

  std::vector<std::string> outputs;
  for (const std::string& output : job.outputs) outputs.push_back(literal_glob(output));
  if (outputs.empty()) {
    outputs = submission.outputs;
    base::append(outputs, script.outputs);
  }
  const bool is_batch =
      !job.script.empty() || !(job.submit_line.starts_with("srun") || job.submit_line.starts_with("salloc"));
  if (outputs.empty() && is_batch) outputs = {default_slurm_output(job)};
  base::sort_unique(outputs);
  for (const std::string& output : outputs) {
    if (output != "/dev/null")
      workload.files.push_back({slurm_output_glob(output, job, owner.name), FilePattern::Source::output});
  }
  base::append(workload.files, script.files);
  base::append(workload.files, submission.files);

  if (attempts > 1 && !script.appends && !submission.appends)
    report_overwritten_output(job, attempts, context);
}

}  // namespace gpuforensics::collect
