#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "attribute/job_summary.hpp"
#include "base/collections.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/analysis.hpp"
#include "cli/shared/several_jobs.hpp"
#include "render/export/jobs_data.hpp"
#include "render/terminal/jobs_text.hpp"

namespace gpuforensics::cli {
namespace {

struct JobsFlags {
  InputFlags input;
  bool failed = false;
  bool json = false;
  bool csv = false;
};

/// Which runs are listed. It has no part in any verdict.
struct RunFilter {
  std::optional<base::Time> since;
  std::optional<base::Time> until;
  bool failed = false;

  /// A run without times is placed by when its log was last changed.
  bool keeps(const attribute::JobSummary& job, const attribute::AttemptSummary& run) const {
    const std::optional<base::Time> start = run.start ? run.start : job.rough_time;
    const std::optional<base::Time> end = run.end ? run.end : start;
    return (!failed || run.went_wrong()) && !(since && end && end < since) && !(until && start > until);
  }

  void apply(std::vector<attribute::JobSummary>& jobs) const {
    for (attribute::JobSummary& job : jobs) {
      const int default_attempt = job.runs[job.default_run].attempt;
      std::erase_if(job.runs, [&](const attribute::AttemptSummary& run) { return !keeps(job, run); });
      const auto found = std::find_if(job.runs.begin(), job.runs.end(),
                                      [&](const auto& run) { return run.attempt == default_attempt; });
      job.default_run = found == job.runs.end() ? 0 : static_cast<std::size_t>(found - job.runs.begin());
    }
    std::erase_if(jobs, [](const attribute::JobSummary& job) { return job.runs.empty(); });
  }
};

/// `attribute` on the same input, with the flags that bear on a verdict.
std::vector<std::string> attribute_words(const InputFlags& flags) {
  std::vector<std::string> words{"gpuforensics", "attribute"};
  words.insert(words.end(), flags.paths.begin(), flags.paths.end());
  base::append(words, flags.interpretation_words());
  return words;
}

Exit run_jobs(const JobsFlags& flags) {
  if (flags.json && flags.csv) throw base::Error("--csv", "it cannot go with --json", "Give one of the two.");
  const bundle::Overrides typed = flags.input.overrides();
  const base::Zone zone = typed.tz.empty() ? base::Zone() : base::Zone::parse(typed.tz);
  const RunFilter filter{base::parse_time(typed.since, zone), base::parse_time(typed.until, zone),
                         flags.failed};
  InputFlags input = flags.input;
  input.typed.since = input.typed.until = "";
  std::vector<attribute::JobSummary> jobs = summarise_jobs(input);
  const std::size_t found = jobs.size();
  filter.apply(jobs);
  if (flags.json) {
    print_json(render::jobs_json(jobs));
  } else if (flags.csv) {
    print(render::jobs_csv(jobs));
  } else if (jobs.empty()) {
    print(fmt::format("The input holds {}, and none matches.\n", base::counted(found, "job")));
  } else {
    const auto command_for = [&](const attribute::JobSummary& job, const attribute::AttemptSummary& run) {
      return command_for_job(attribute_words(flags.input), job.name, job.attempts > 1 ? run.attempt : 0);
    };
    print(render::jobs_text(jobs, stdout_terminal(), command_for));
  }
  return Exit::ok;
}

}  // namespace

Command jobs_command() {
  const auto flags = std::make_shared<JobsFlags>();
  InputFlags& input = flags->input;
  Command command{
      .name = "jobs",
      .group = "Diagnose",
      .options = {{"INPUT", "", "Folders, files, archives or bundles, or - for standard input", &input.paths,
                   true},
                  {"--failed", "", "Only the runs that ended badly or have a cause", &flags->failed},
                  {"--since", "TIME", "Only the runs that ended after this time, such as 7d",
                   &input.typed.since},
                  {"--until", "TIME", "Only the runs that started before this time", &input.typed.until},
                  {"--csv", "", "Print CSV, with a row for each run", &flags->csv},
                  json_option(flags->json)},
      .run = [flags] { return run_jobs(*flags); }};
  input.add_interpretation(command.options);
  input.add_limits(command.options);
  return command;
}

}  // namespace gpuforensics::cli
