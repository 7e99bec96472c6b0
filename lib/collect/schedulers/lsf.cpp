#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "collect/command_text.hpp"
#include "collect/schedulers/batch_job.hpp"
#include "collect/schedulers/records.hpp"
#include "collect/schedulers/registry.hpp"
#include "collect/this_machine.hpp"
#include "extract/batch/batch_records.hpp"

// IBM Spectrum LSF. bjobs knows a job's latest run until about an hour after its end. bhist knows every run,
// for as long as the event logs are kept, and bacct the end of each for longer.
namespace gpuforensics::collect {
namespace {

struct LsfAnswer {
  std::vector<std::string> argv;
  base::ProcessResult result;
  SchedulerRecords records;

  /// The clients also exit with an error when they merely find no job.
  bool has_answered() const {
    return result.ok() || (!result.timed_out &&
                           RE2::PartialMatch(result.err + result.out, R"(No .*jobs? found|is not found)"));
  }
  std::string problem() const { return describe_run({}, argv, result).reason; }
};

LsfAnswer ask_lsf(const std::vector<std::string>& argv, const Context& context) {
  LsfAnswer answer{argv, context.run({.argv = argv, .environment = {{"LSB_DISPLAY_YEAR", "Y"}}})};
  answer.records = scheduler_records(argv.front(), answer.result.out);
  return answer;
}

/// What is known of a job from all of its records. A later record's word counts.
class LsfJob {
 public:
  explicit LsfJob(const SchedulerRecords& records) : name_(records.back().name) {
    for (const extract::SchedulerRecord& record : records) {
      for (const auto& [key, value] : record.details) details_.set(key, value);
    }
  }

  std::string operator[](std::string_view key) const { return std::string(details_.get(key)); }
  const std::string& name() const { return name_; }
  std::string number() const { return (*this)["full_id"].substr(0, (*this)["full_id"].find('[')); }

  /// LSF gives 0 to a job that is no array's task.
  std::string task() const {
    std::string index = "0";
    RE2::PartialMatch((*this)["full_id"], R"(\[(\d+)\])", &index);
    return index;
  }

  std::string home() const {
    return details_.has("home") ? (*this)["home"] : owner_named((*this)["user"]).home;
  }

  std::string work_dir() const {
    return details_.has("work_dir") ? (*this)["work_dir"]
                                    : base::replace_all((*this)["submit_dir"], "$HOME", home());
  }

  /// The shell pattern of the file that the stream `key` ends up in, or "" if there is none.
  std::string final_path(std::string_view key, std::string_view ending) const {
    const std::string given =
        base::replace_all(base::replace_all((*this)[key], "%J", number()), "%I", task());
    if (given.empty() || given.starts_with("/dev/")) return {};
    const std::string path = literal_glob(given.starts_with('/') ? given : work_dir() + "/" + given);
    return path.ends_with('/') ? fmt::format("{}{}.{}", path, spool_id(), ending) : path;
  }

  /// Where LSF holds a stream until the job ends, unless the site has set LSB_STDOUT_DIRECT.
  std::string spool_path(std::string_view ending) const {
    return fmt::format("{}/.lsbatch/*.{}.{}", literal_glob(home()), spool_id(), ending);
  }

 private:
  std::string spool_id() const { return task() == "0" ? number() : number() + "." + task(); }

  std::string name_;
  extract::Fields details_;
};

constexpr std::pair<std::string_view, std::string_view> lsf_streams[] = {{"stdout", "out"},
                                                                         {"stderr", "err"}};

std::vector<std::string> listed_lsf_outputs(const extract::SchedulerRecord& record) {
  const LsfJob job({record});
  std::vector<std::string> globs;
  for (const auto& [key, ending] : lsf_streams) {
    globs.push_back(job.final_path(key, ending));
    globs.push_back(job.spool_path(ending));
  }
  return globs;
}

void add_lsf_outputs(const LsfJob& job, std::size_t attempts, Workload& workload, const Context& context) {
  for (const auto& [key, ending] : lsf_streams) {
    const std::string path = job.final_path(key, ending);
    if (!path.empty()) workload.files.push_back({path, FilePattern::Source::output});
    if (job.home().empty()) continue;
    const std::string spooled = job.spool_path(ending);
    workload.files.push_back({spooled, FilePattern::Source::output, path.empty() ? spooled : path});
  }
  if (job["stdout"].empty() && workload.running_on.empty()) {
    context.evidence.add_gap(as_gap(workload_record("output", "job_log"), Status::unreadable,
                                    "the job has no output file, so LSF mailed its output",
                                    "Save the mail and add it as INPUT. Submit with -o to get a file."));
  } else if (attempts > 1 && !job["overwrites"].empty()) {
    context.evidence.add_gap(as_gap(workload_record("earlier-output", "job_log"), Status::unreadable,
                                    "a requeue overwrote the output of the earlier attempts",
                                    "Submit with -o and -e, which append, in place of -oo and -eo."));
  }
}

void find_lsf_files(const LsfJob& job, std::size_t attempts, Workload& workload, const Context& context) {
  JobOwner owner = owner_named(job["user"]);
  owner.home = job.home();
  Variables variables = set_owner(owner, workload);
  workload.work_dir = job.work_dir();
  variables.insert({{"LSB_JOBID", job.number()},
                    {"LSB_JOBINDEX", job.task()},
                    {"LSB_JOBNAME", literal_glob(job.name())},
                    {"LS_SUBCWD", literal_glob(workload.work_dir)},
                    {"PWD", literal_glob(workload.work_dir)}});
  add_lsf_outputs(job, attempts, workload, context);
  // Of `bsub <script`, the command is the script itself with semicolons for its line breaks.
  const std::string command = job["command"];
  std::string script = base::replace_all(command, ";", "\n");
  if (!command.starts_with('#')) {
    const std::vector<std::string_view> words = base::words(script);
    script += "\n" + capture_script_on_disk({words.begin(), words.end()}, workload, context);
  }
  base::append(workload.files, read_script(script, variables, {}, context.catalogue).files);
}

/// The first of LSF's longer memories that has the job. Searching every event log can take minutes.
LsfAnswer ask_lsf_history(const std::string& id, const Context& context) {
  LsfAnswer answer = ask_lsf({"bhist", "-a", "-l", "-UF", id}, context);
  if (answer.records.empty() && answer.has_answered())
    answer = ask_lsf({"bhist", "-a", "-l", "-UF", "-n", "0", id}, context);
  if (!answer.records.empty()) return answer;
  LsfAnswer accounted = ask_lsf({"bacct", "-l", id}, context);
  return accounted.records.empty() ? answer : accounted;
}

void require_one_lsf_job(const std::string& id, const SchedulerRecords& records, const LsfAnswer& current) {
  std::vector<std::string> ids;
  for (const extract::SchedulerRecord& record : records) ids.emplace_back(record.details.get("full_id"));
  base::sort_unique(ids, base::natural_less);
  if (ids.size() > 1) {
    throw base::Error("--job", fmt::format("job {} is an array of {}", id, base::counted(ids.size(), "task")),
                      fmt::format("Pick one, such as --job '{}', or use --all-failed.", ids.front()));
  }
  if (!ids.empty()) return;
  if (base::contains(current.result.out, ", User <"))
    throw base::Error("--job", fmt::format("job {} has not started", id), "Collect from it once it has run.");
  throw base::Error("--job",
                    fmt::format("LSF could not say what job {} was ({})", id,
                                complaint(current.result.err, "bjobs did not answer")),
                    "Start from its log instead: gpuforensics collect LOG --via auto");
}

void store_lsf_answer(const LsfAnswer& answer, const Context& context) {
  const bundle::Record record =
      describe_run(workload_record(answer.argv.front() + ".txt", "lsf"), answer.argv, answer.result);
  if (!answer.records.empty()) {
    context.evidence.store(record, answer.result.out);
  } else if (answer.has_answered()) {
    context.evidence.add_gap(
        as_gap(record, Status::skipped, answer.argv.front() + " no longer has the job", ""));
  } else {
    context.evidence.add_gap(
        as_gap(record, record.status, record.reason, "An administrator can run this command."));
  }
}

Workload lsf_workload(const JobChoice& choice, const Context& context) {
  std::string id = choice.id;
  RE2::Replace(&id, R"(_(\d+)$)", "[\\1]");
  const LsfAnswer current = ask_lsf({"bjobs", "-a", "-UF", id}, context);
  const LsfAnswer history = ask_lsf_history(id, context);
  SchedulerRecords records = history.records;
  base::append(records, current.records);
  require_one_lsf_job(id, records, current);
  store_lsf_answer(current, context);
  store_lsf_answer(history, context);

  const LsfJob job(records);
  const std::vector<Attempt> attempts = attempts_of(records);
  Workload workload{
      .scheduler = "lsf", .id = job["full_id"], .job_variable = "LSB_BATCH_JID", .job_value = job["full_id"]};
  if (attempts.empty()) require_one_lsf_job(id, {}, current);
  choose_attempts(attempts, choice.attempt, workload);
  workload.is_our_own = variable("LSB_BATCH_JID") == workload.id;
  workload.cancel_command = {"bkill", workload.id};
  find_lsf_files(job, attempts.size(), workload, context);
  std::vector<std::string> bhosts{"bhosts", "-w"};
  base::append(bhosts, workload.hosts);
  context.capture({.argv = bhosts}, workload_record("nodes.txt", "lsf_nodes"));
  return workload;
}

std::vector<ListedJob> list_lsf_jobs(const JobQuery& query, const Context& context) {
  const auto ask = [&](std::vector<std::string> argv) {
    base::append(argv, {"-u", query.all_users ? "all" : this_user()});
    if (!query.name.empty()) base::append(argv, {"-J", query.name});
    return ask_lsf(argv, context);
  };
  const auto minute = [](base::Time time) { return local_time_text(time, "%Y/%m/%d/%H:%M"); };
  const LsfAnswer current = ask({"bjobs", "-a", "-UF"});
  const LsfAnswer history =
      ask({"bhist", query.name.empty() ? "-e" : "-d", "-l", "-UF", "-C",
           minute(query.window.since) + "," + minute(query.window.until + std::chrono::minutes(1))});
  if (!current.has_answered() && !history.has_answered())
    throw base::Error("", current.problem(), "Check that 'bjobs' works here.");
  if (!current.has_answered())
    report_partial_list("running jobs could not be listed: " + current.problem(), context);
  if (!history.has_answered())
    report_partial_list("only the jobs of about the last hour are known: " + history.problem(), context);
  SchedulerRecords records = current.records;
  base::append(records, history.records);
  return listed_jobs(records, query, listed_lsf_outputs, context);
}

class LsfScheduler : public Scheduler {
 public:
  std::string_view name() const override { return "lsf"; }
  std::string_view title() const override { return "LSF"; }

  /// Slurm's imitation of LSF has no bhist.
  bool is_present(const Config& /*config*/) const override {
    return base::is_on_path("bjobs") && base::is_on_path("bhist");
  }
  /// To bjobs, the id 0 means every job.
  bool is_job_id(std::string_view text) const override {
    return RE2::FullMatch(text, R"([1-9]\d*(_\d+|\[\d+\])?)");
  }
  std::string surrounding_job() const override { return variable("LSB_BATCH_JID"); }
  std::string evidence_id(const std::string& id) const override { return extract::job::batch_job_id(id); }

  std::vector<ListedJob> list_jobs(const JobQuery& query, const Context& context) const override {
    return list_lsf_jobs(query, context);
  }
  Workload describe(const JobChoice& job, const Context& context) const override {
    return lsf_workload(job, context);
  }
};

}  // namespace

const Scheduler& lsf_scheduler() {
  static const LsfScheduler scheduler;
  return scheduler;
}

}  // namespace gpuforensics::collect
