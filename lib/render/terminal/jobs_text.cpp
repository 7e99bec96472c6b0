#include "render/terminal/jobs_text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "scan/line.hpp"

namespace gpuforensics::render {
namespace {

using attribute::AttemptSummary;
using attribute::JobSummary;
using JobsRow = std::vector<Terminal::Cell>;

constexpr std::string_view below_a_job = "    ";

std::string ending_of_run(const AttemptSummary& run) {
  if (run.domain.empty()) return "no verdict";
  // Where the state is only "failed" or "unknown", the table shows how the process ended, which says more.
  const bool is_vague =
      run.state == attribute::TerminalState::failed || run.state == attribute::TerminalState::unknown;
  std::string state = base::replace_all(attribute::name_of(run.state), "_", " ");
  if (!is_vague || !run.ending) return state;
  const std::string ending = base::replace_all(attribute::name_of(*run.ending), "_", " ");
  return run.state == attribute::TerminalState::failed ? fmt::format("failed ({})", ending) : ending;
}

Tone tone_of_run(const AttemptSummary& run) {
  if (run.state == attribute::TerminalState::completed) return Tone::good;
  return !run.went_wrong() ? Tone::faint : run.domain == "scheduler" ? Tone::warning : Tone::bad;
}

std::string nodes_of_run(const AttemptSummary& run) {
  constexpr std::size_t widest = 20;
  if (run.hosts.empty()) return "-";
  const std::string list = base::format_hostlist(run.hosts);
  return list.size() <= widest ? list : base::counted(run.hosts.size(), "node");
}

JobsRow row_of_run(const JobSummary& job, const AttemptSummary& run) {
  const bool has_length = run.start && run.end && *run.end - *run.start >= std::chrono::seconds(1);
  const std::string cause = run.cause().empty() ? "-" : run.cause();
  return {
      {job.name + (job.attempts > 1 ? fmt::format(" ({}/{})", run.attempt, job.attempts) : ""), Tone::strong},
      {run.start ? base::format_time(*run.start, "%Y-%m-%d %H:%M") : "-"},
      {has_length ? base::format_duration(std::chrono::round<std::chrono::seconds>(*run.end - *run.start))
                  : "-"},
      {nodes_of_run(run)},
      {ending_of_run(run), tone_of_run(run)},
      {run.host.empty() || run.sub_domain.empty() || run.hosts.size() < 2 ? cause
                                                                          : cause + " on " + run.host}};
}

/// The line without its prefixes, since the row has the time and the place, and without a progress bar that
/// the message landed behind.
std::string words_of_proof(const AttemptSummary& run) {
  if (run.proof.text.empty()) return run.summary;
  static const RE2 bar(R"(^.*\[\d+:\d\d[^\]]*(?:/s|s/it)[^\]]*\](\S.))");
  std::string words(base::trim(scan::unwrap(run.proof.text).message));
  RE2::Replace(&words, bar, "\\1");
  return words;
}

/// "fit-8812.err:311 (+1 file)  RuntimeError: …"
std::string files_and_proof(const JobSummary& job, const AttemptSummary& run, const Terminal& terminal) {
  // However long the file's name is, this much of the proof is shown.
  constexpr std::size_t least_proof = 50;
  const bool has_proof = !run.proof.file.empty();
  std::string place = has_proof ? fmt::format("{}:{}", run.proof.file, run.proof.line)
                                : (job.files.empty() ? job.shared_files : job.files).front();
  const bool cites_own = has_proof ? base::has(job.files, run.proof.file) : !job.files.empty();
  if (const std::size_t more = job.files.size() - (cites_own ? 1 : 0); more > 0)
    place += fmt::format(" (+{})", base::counted(more, "file"));
  const std::size_t used = below_a_job.size() + place.size() + 2;
  const std::string proof = has_proof || run.domain.empty() || run.went_wrong() ? words_of_proof(run) : "";
  return fmt::format(
      "{}{}{}{}\n", below_a_job, terminal.paint(Tone::faint, place), proof.empty() ? "" : "  ",
      base::printable(base::shorten(proof, std::max(terminal.width, used + least_proof) - used)));
}

std::string totals_of_jobs(const std::vector<JobSummary>& jobs) {
  std::map<std::string, std::size_t> by_ending;
  std::size_t runs = 0;
  for (const JobSummary& job : jobs) {
    for (const AttemptSummary& run : job.runs) {
      const std::string ending = ending_of_run(run);
      ++by_ending[ending.substr(0, ending.find(" ("))];
    }
    runs += job.runs.size();
  }
  std::vector<std::pair<std::string, std::size_t>> endings(by_ending.begin(), by_ending.end());
  std::stable_sort(endings.begin(), endings.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  std::vector<std::string> parts;
  parts.reserve(endings.size());
  for (const auto& [ending, count] : endings) parts.push_back(fmt::format("{} {}", count, ending));
  return fmt::format("{}{}: {}.", base::counted(jobs.size(), "job"),
                     runs > jobs.size() ? fmt::format(" with {} runs", runs) : "", base::join(parts, ", "));
}

std::string causes_of_jobs(const std::vector<JobSummary>& jobs, const Terminal& terminal) {
  constexpr std::size_t errors_a_cause = 5;
  constexpr std::size_t count_columns = 12;
  std::string text;
  for (const attribute::CauseCount& cause : attribute::count_causes(jobs)) {
    text += fmt::format("{:>5}  {}\n", cause.runs,
                        terminal.paint(Tone::strong, cause.errors.front().run->cause()));
    for (std::size_t i = 0; i < std::min(cause.errors.size(), errors_a_cause); ++i) {
      const attribute::CauseCount::LikeErrors& like = cause.errors[i];
      const std::string count = cause.errors.size() > 1 ? std::to_string(like.runs) : "";
      text += fmt::format(
          "{:>{}}  {}\n", count, count_columns - 2,
          base::printable(base::shorten(words_of_proof(*like.run), terminal.width - count_columns)));
    }
    if (cause.errors.size() > errors_a_cause) {
      text += fmt::format("{:{}}and {}\n", "", count_columns,
                          base::counted(cause.errors.size() - errors_a_cause, "other error"));
    }
  }
  return text.empty() ? "" : "\n" + terminal.paint(Tone::faint, " RUNS  CAUSE") + "\n" + text;
}

}  // namespace

std::string jobs_table(const std::vector<JobSummary>& jobs, const Terminal& terminal,
                       const CommandForRun& command_for) {
  std::vector<JobsRow> rows(1);
  std::vector<std::string> below(1);
  for (const char* heading : {"JOB", "START", "LENGTH", "NODES", "ENDING", "CAUSE"})
    rows.front().push_back({heading, Tone::faint});
  for (const JobSummary& job : jobs) {
    for (const AttemptSummary& run : job.runs) {
      rows.push_back(row_of_run(job, run));
      below.push_back(files_and_proof(job, run, terminal));
      if (command_for)
        below.back() +=
            fmt::format("{}{}\n", below_a_job, terminal.paint(Tone::command, command_for(job, run)));
    }
  }
  const std::string table = terminal.table(rows);
  const std::vector<std::string_view> lines = base::lines(table);
  std::string text;
  for (std::size_t i = 0; i < below.size(); ++i) text.append(lines[i]).append("\n").append(below[i]);
  return text;
}

std::string jobs_text(const std::vector<JobSummary>& jobs, const Terminal& terminal,
                      const CommandForRun& command_for) {
  std::string text = jobs_table(jobs, terminal) + "\n" + terminal.wrap("", totals_of_jobs(jobs)) +
                     causes_of_jobs(jobs, terminal);
  for (auto job = jobs.rbegin(); job != jobs.rend(); ++job) {
    const auto run =
        std::find_if(job->runs.rbegin(), job->runs.rend(), std::mem_fn(&AttemptSummary::went_wrong));
    if (run == job->runs.rend()) continue;
    return text + "\nThe whole verdict on the newest failure:\n  " +
           terminal.paint(Tone::command, command_for(*job, *run)) + "\n";
  }
  return text;
}

}  // namespace gpuforensics::render
