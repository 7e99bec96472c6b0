#include "collect/schedulers/slurm_files.hpp"

#include <fmt/core.h>
#include <pwd.h>
#include <re2/re2.h>

#include <map>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "collect/command_text.hpp"
#include "collect/probes/job_paths.hpp"

namespace gpuforensics::collect {
namespace {

/// The job's name is the likeliest argument to hold a space, which would pass for the end of the options.
std::vector<std::string> submitted_words(const SlurmJob& job) {
  const std::string line =
      base::contains(job.name, " ") ? base::replace_all(job.submit_line, job.name, "name") : job.submit_line;
  const auto words = base::words(line);
  return {words.begin(), words.end()};
}

/// Prints the first of the submitted words that names a script. Anyone but the job's owner reads only the
/// owner's files.
std::vector<std::string> script_on_disk_command(const SlurmJob& job) {
  constexpr const char* script = R"sh(cd "$1" && owner=$2 && shift 2 && for file; do
[ -f "$file" ] && { [ "$(id -u)" = "$owner" ] || [ "$(stat -L -c %u "$file")" = "$owner" ]; } &&
[ "$(head -c 2 "$file")" = '#!' ] && exec head -c 4194304 "$file"; done)sh";
  std::vector<std::string> argv{"sh", "-c", script, "sh", job.work_dir, std::to_string(job.uid.value_or(-1))};
  for (std::string& word : submitted_words(job)) {
    if (!word.starts_with('-') && !word.ends_with("/sbatch") && word != "sbatch")
      argv.push_back(std::move(word));
  }
  return argv;
}

void report_overwritten_output(std::size_t attempts, const Context& context) {
  if (RE2::PartialMatch(context.run({.argv = {"scontrol", "show", "config"}}).out,
                        R"(JobFileAppend *= *(1|[Yy]es))"))
    return;
  context.evidence.add_gap(
      as_gap(workload_record("earlier-output", "job_log"), Status::unreadable,
             fmt::format("a requeue overwrote the output of {}",
                         attempts == 2 ? "attempt 1" : fmt::format("attempts 1-{}", attempts - 1)),
             "Add '#SBATCH --open-mode=append' to the batch script."));
}

}  // namespace

std::string capture_script(const SlurmJob& job, const Context& context) {
  std::vector<std::string> argv{"scontrol", "write", "batch_script", job.id, "-"};
  base::ProcessResult result = context.run({.argv = argv});
  if (!result.out.starts_with("#!")) {
    argv = {"sacct", "--batch-script", "--jobs=" + job.id};
    result = context.run({.argv = argv});
    result.out.erase(0, result.out.find("#!"));
    result.out = result.out.substr(0, result.out.find("\nBatch Script for "));
  }
  bundle::Record record = workload_record("batch-script.sh", "batch_script");
  if (result.out.empty() && base::contains(job.submit_line, "sbatch")) {
    argv = script_on_disk_command(job);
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
  const std::size_t underscore = job.id.find('_');
  const std::string array = job.id.substr(0, underscore);
  const std::string task = underscore == std::string::npos ? "" : job.id.substr(underscore + 1);
  std::map<char, std::string> letters{{'j', job.raw_id}, {'A', array}, {'x', job.name}};
  Variables variables{{"SLURM_JOB_ID", job.raw_id},
                      {"SLURM_JOBID", job.raw_id},
                      {"SLURM_ARRAY_JOB_ID", array},
                      {"SLURM_ARRAY_TASK_ID", task},
                      {"PWD", literal_glob(job.work_dir)},
                      {"SLURM_SUBMIT_DIR", literal_glob(job.work_dir)},
                      {"SLURM_JOB_NAME", literal_glob(job.name)}};
  if (!task.empty()) letters['a'] = task;
  if (const passwd* user = job.uid ? ::getpwuid(static_cast<uid_t>(*job.uid)) : nullptr) {
    letters['u'] = user->pw_name;
    variables["USER"] = literal_glob(user->pw_name);
    variables["HOME"] = workload.owner_home = literal_glob(user->pw_dir);
  }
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
  if (outputs.empty() && is_batch) outputs = {task.empty() ? "slurm-%j.out" : "slurm-%A_%a.out"};
  base::sort_unique(outputs);
  for (const std::string& output : outputs) {
    const std::string glob = slurm_glob(output, letters);
    if (glob == "/dev/null") continue;
    workload.files.push_back(
        {glob.starts_with('/') ? glob : variables["PWD"] + "/" + glob, FilePattern::Source::output});
  }
  base::append(workload.files, script.files);
  base::append(workload.files, submission.files);

  if (attempts > 1 && !script.appends && !submission.appends) report_overwritten_output(attempts, context);
}

}  // namespace gpuforensics::collect
