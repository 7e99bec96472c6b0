#include "collect/schedulers/pbs_files.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <fstream>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "collect/schedulers/batch_job.hpp"
#include "collect/this_machine.hpp"

namespace gpuforensics::collect {
namespace {

using extract::job::PbsRun;

/// One of a job's two streams.
struct PbsStream {
  char letter;  // as in "train.o8812", and in qsub's -j and -k
  const char* path_attribute;
  const char* spool_ending;
};

/// With `-j oe` both go to the output, and with `-j eo` to the error file.
std::vector<PbsStream> pbs_streams(const PbsRun& job) {
  std::vector<PbsStream> streams;
  if (job["join_path"] != "eo") streams.push_back({'o', "output_path", "OU"});
  if (job["join_path"] != "oe") streams.push_back({'e', "error_path", "ER"});
  return streams;
}

std::string pbs_number(const std::string& id) { return id.substr(0, id.find_first_of("[.")); }

std::string pbs_task(const std::string& id) {
  std::string task;
  RE2::PartialMatch(id, R"(^\d+\[(\d+)\])", &task);
  return task;
}

std::string pbs_user(const PbsRun& job) {
  return job["euser"].empty() ? job["job_owner"].substr(0, job["job_owner"].find('@')) : job["euser"];
}

/// With `-k` the stream is written from the start where it will stay.
bool is_pbs_stream_kept(const PbsRun& job, const PbsStream& stream) {
  return job["keep_files"].find(stream.letter) != std::string::npos;
}

/// Where the stream ends up, or "" if it is thrown away.
std::string final_pbs_path(const PbsRun& job, const PbsStream& stream) {
  const std::string task = pbs_task(job.id);
  const std::string default_name = fmt::format("{}.{}{}{}", base::base_name(job["job_name"]), stream.letter,
                                               pbs_number(job.id), task.empty() ? "" : "." + task);
  std::string path = job[stream.path_attribute].substr(job[stream.path_attribute].find(':') + 1);
  // Unless -k also has "d", for direct, it ignores the path that was asked for.
  if (is_pbs_stream_kept(job, stream) && !base::contains(job["keep_files"], "d")) {
    const bool has_own_folder = base::lower(job["sandbox"]) == "private";
    const std::string folder = has_own_folder || owner_named(pbs_user(job)).home.empty()
                                   ? job["jobdir"]
                                   : owner_named(pbs_user(job)).home;
    path = folder.empty() ? "" : folder + "/";
  }
  if (path.ends_with('/')) path += default_name;
  const bool is_file = path.starts_with('/') && !path.starts_with("/dev/");
  return is_file ? base::replace_all(path, "^array_index^", task) : "";
}

/// The nodes are taken to have PBS's folder where this machine has it.
std::string pbs_home() {
  std::string home = variable("PBS_HOME");
  std::ifstream settings(variable("PBS_CONF_FILE").empty() ? "/etc/pbs.conf" : variable("PBS_CONF_FILE"));
  for (std::string line; home.empty() && std::getline(settings, line);)
    RE2::FullMatch(line, R"(\s*PBS_HOME=(/\S*)\s*)", &home);
  return home.empty() ? "/var/spool/pbs" : home;
}

void add_pbs_outputs(const PbsRun& job, const std::string& id, Workload& workload) {
  const std::string number = literal_glob(id.substr(0, id.find('.')));
  for (const PbsStream& stream : pbs_streams(job)) {
    // A job that the server has forgotten is known only by what it left on its node.
    const std::string final_path = job.attributes.empty() ? "" : literal_glob(final_pbs_path(job, stream));
    if (final_path.empty() && !job.attributes.empty()) continue;
    if (!final_path.empty()) workload.files.push_back({final_path, FilePattern::Source::output});
    // It is in the spool while the job runs or if its node crashed, and undelivered if the copy failed.
    for (const char* folder : {"spool", "undelivered"}) {
      const std::string glob =
          fmt::format("{}/{}/{}.*{}", literal_glob(pbs_home()), folder, number, stream.spool_ending);
      workload.files.push_back({glob, FilePattern::Source::output, final_path.empty() ? glob : final_path});
    }
  }
}

}  // namespace

std::vector<std::string> visible_pbs_outputs(const PbsRun& job) {
  std::vector<std::string> globs;
  for (const PbsStream& stream : pbs_streams(job)) {
    if (is_pbs_stream_kept(job, stream)) globs.push_back(literal_glob(final_pbs_path(job, stream)));
  }
  return globs;
}

void find_pbs_files(const PbsRun& job, const extract::SchedulerRecord& latest, Workload& workload,
                    const Context& context) {
  const std::string user = pbs_user(job).empty() ? std::string(latest.details.get("user")) : pbs_user(job);
  Variables variables = set_owner(owner_named(user), workload);
  const std::string list = job["variable_list"];
  for (const std::string_view entry : extract::job::pbs_variables(list)) {
    const std::size_t equals = entry.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string value = base::replace_all(entry.substr(equals + 1), "\\,", ",");
    if (entry.starts_with("PBS_O_WORKDIR=")) workload.work_dir = value;
    variables.emplace(entry.substr(0, equals), literal_glob(value));
  }
  // The script starts in the owner's home, and not where it was submitted.
  variables["PWD"] = job["jobdir"].empty() ? workload.owner_home : literal_glob(job["jobdir"]);
  variables["PBS_JOBID"] = literal_glob(workload.id);
  variables["PBS_JOBNAME"] = literal_glob(latest.name);
  variables["PBS_ARRAY_INDEX"] = pbs_task(workload.id);

  add_pbs_outputs(job, workload.id, workload);
  const std::string arguments = job["submit_arguments"];
  const std::vector<std::string_view> words = base::words(arguments);
  // The script is the last of qsub's arguments, and an earlier one may name a file too.
  const std::string script = capture_script_on_disk({words.rbegin(), words.rend()}, workload, context);
  base::append(workload.files, files_from_variables(variables, context.catalogue));
  base::append(workload.files, read_script(script, variables, {}, context.catalogue).files);
  base::sort_unique(workload.files);
}

}  // namespace gpuforensics::collect
