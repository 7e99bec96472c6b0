#include "render/terminal/collection_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "collect/command_text.hpp"
#include "collect/run/find_job.hpp"

namespace gpuforensics::render {
namespace {

/// Of commands that differ only in their node or job.
constexpr std::size_t most_listed = 8;

std::string describe_running(const collect::RunningJob& job) {
  const auto whole = [](base::Duration length) {
    return base::format_duration(std::chrono::floor<std::chrono::seconds>(length));
  };
  const std::optional<base::Duration> silence = job.silence();
  return fmt::format("{}, {} on {}, started {} ago{}", job.id(),
                     base::counted(static_cast<std::uint64_t>(job.rank_count()), "rank"),
                     base::format_hostlist(job.hosts()), whole(job.age()),
                     silence ? ", last printed " + whole(*silence) + " ago" : "");
}

std::string other_jobs_text(const collect::Summary& summary, const Terminal& terminal) {
  const std::vector<collect::RunningJob>& others = summary.other_jobs;
  if (others.empty()) return {};
  std::string text = terminal.wrap(
      "",
      summary.running_job ? fmt::format("Several jobs run there. This bundle holds {}. Left out:",
                                        describe_running(*summary.running_job))
                          : "Left out, as it does not print to the files that you gave:",
      Tone::warning);
  for (std::size_t i = 0; i < std::min(others.size(), most_listed); ++i) {
    text += terminal.wrap("  ", describe_running(others[i]) + ":");
    text += "    " + terminal.paint(Tone::command, collect::collect_command_for(others[i])) + "\n";
  }
  if (others.size() > most_listed) text += fmt::format("  and {} more\n", others.size() - most_listed);
  return text;
}

std::string cancel_advice(const collect::Summary& summary, const Terminal& terminal) {
  if (summary.sampled.empty() && summary.not_sampled.empty()) return {};
  if (summary.running_job && summary.has_unasked_nodes()) {
    return terminal.wrap(
        "",
        fmt::format("The job is still running, and {} of its ranks were not found. If they run on other "
                    "nodes, collect from them all with --nodes before you cancel it.",
                    summary.running_job->ranks_elsewhere()),
        Tone::warning);
  }
  if (!summary.is_safe_to_cancel()) {
    return terminal.wrap("",
                         "The job is still running, and its live state has not been taken. Cancelling it now "
                         "would destroy that evidence.",
                         Tone::warning);
  }
  const std::string but =
      summary.not_sampled.empty() ? "" : " on every node but " + base::format_hostlist(summary.not_sampled);
  std::string text = terminal.wrap("",
                                   fmt::format("The job is still running. Its live state was sampled{}, so "
                                               "if it is hung it is now safe to cancel.",
                                               but),
                                   Tone::good);
  if (summary.lacks_stacks) {
    text += terminal.wrap(
        "", "Its Python stacks were not taken. If the verdict names no rank, get them first.", Tone::warning);
  }
  if (summary.running_job) {
    const std::vector<std::string> commands = collect::kill_commands_for(*summary.running_job);
    for (std::size_t i = 0; i < std::min(commands.size(), most_listed); ++i)
      text += "  " + terminal.paint(Tone::command, commands[i]) + "\n";
    if (commands.size() > most_listed)
      text +=
          fmt::format("  and likewise on {}\n", base::counted(commands.size() - most_listed, "more node"));
  }
  if (!summary.workload.cancel_command.empty()) {
    text +=
        "  " + terminal.paint(Tone::command, collect::command_line(summary.workload.cancel_command)) + "\n";
  }
  return text;
}

std::string time_passed_since(base::Time time) {
  const auto passed = std::chrono::floor<std::chrono::minutes>(base::now() - time);
  return passed.count() < 1 ? "under a minute" : base::format_duration(passed);
}

std::string listed_state(const collect::ListedJob& job) {
  return collect::looks_hung(job) ? "looks hung" : job.state;
}

std::string listed_time(const collect::ListedJob& job) {
  if (collect::looks_hung(job) && job.last_output) return "silent for " + time_passed_since(*job.last_output);
  const bool is_running = job.standing == collect::ListedJob::Standing::running;
  return fmt::format("{} {} ago", is_running ? "started" : "ended", time_passed_since(job.time));
}

}  // namespace

std::string collection_text(const collect::Summary& summary, const Terminal& terminal) {
  std::string text;
  if (!summary.reached.empty() || !summary.silences.empty()) {
    text += terminal.wrap("", fmt::format("Reached {} of {}.", summary.reached.size(),
                                          base::counted(summary.workload.hosts.size(), "node")));
  }
  for (const collect::Silence& silence : summary.silences) {
    text += terminal.wrap("  ", fmt::format("{}: {}.", base::format_hostlist(silence.hosts), silence.reason),
                          Tone::warning);
  }
  if (!summary.withheld.empty()) {
    text += terminal.wrap(
        "",
        summary.sudo_may_help
            ? "Root would see more: add --sudo. Or, on nodes that you rent, send the provider this:"
            : "Some evidence was out of this login's reach. On nodes that you rent, send the provider this:");
    text += terminal.wrap("  ", collect::provider_request(summary));
  }
  text += other_jobs_text(summary, terminal) + cancel_advice(summary, terminal);
  return text.empty() ? text : "\n" + text;
}

std::string failed_job_text(const std::string& job, const std::string& path, const std::string& verdict,
                            const Terminal& terminal) {
  return fmt::format("{}  {}\n{}", terminal.paint(Tone::strong, "Job " + job),
                     terminal.paint(Tone::plain, path), terminal.wrap("  ", verdict));
}

std::string listed_job_phrase(const collect::ListedJob& job) {
  return fmt::format("job {} ({}, {}, {})", job.id, job.name, listed_state(job), listed_time(job));
}

std::string listed_jobs_table(const std::vector<collect::ListedJob>& jobs, const Terminal& terminal,
                              const std::function<std::string(const collect::ListedJob&)>& command_for) {
  // A job's name can be its whole command, and its nodes can be hundreds.
  constexpr std::size_t widest_cell = 32;
  std::vector<std::vector<Terminal::Cell>> rows(1);
  for (const char* heading : {"JOB", "NAME", "USER", "NODES", "STATE", "TIME"})
    rows.front().push_back({heading, Tone::faint});
  for (const collect::ListedJob& job : jobs) {
    rows.push_back({{job.id, Tone::strong},
                    {base::shorten(job.name, widest_cell)},
                    {job.user},
                    {base::shorten(base::format_hostlist(job.hosts), widest_cell)},
                    {listed_state(job)},
                    {listed_time(job)}});
  }
  if (!command_for) {
    for (std::size_t i = 0; i < rows.size(); ++i)
      rows[i].insert(rows[i].begin(), Terminal::Cell{i == 0 ? "" : fmt::format("{})", i)});
    return terminal.table(rows, "  ");
  }
  const std::string table = terminal.table(rows, "  ");
  const std::vector<std::string_view> lines = base::lines(table);
  std::string text = fmt::format("{}\n", lines.front());
  for (std::size_t i = 0; i < jobs.size(); ++i)
    text += fmt::format("{}\n    {}\n", lines.at(i + 1), terminal.paint(Tone::command, command_for(jobs[i])));
  return text;
}

}  // namespace gpuforensics::render
