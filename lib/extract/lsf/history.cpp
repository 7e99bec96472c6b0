#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "extract/lsf/lsf.hpp"
#include "extract/toolkit/source_text.hpp"

// A job is a heading, "Job <8812>, User <ada>, …", and then a dated line for each thing that happened to it.
namespace gpuforensics::extract::job {
namespace {

const RE2& lsf_heading() {
  static const RE2 heading(R"(^\s*Job <(\d+)(?:\[(\d+)\])?>, ?(?:Job Name|User) )");
  return heading;
}

/// The groups are the time, the task of an array if the line names one, and the message.
const RE2& lsf_dated_line() {
  static const RE2 line(
      R"(\s*([A-Z][a-z]{2} [A-Z][a-z]{2} +\d\d? \d\d:\d\d(?::\d\d)?(?: \d{4})?): *(?:(?:Job <\d+)?\[(\d+)\]>? *)?(.*))",
      RE2::Latin1);
  return line;
}

/// The value in "Label <value>". A value may hold brackets itself, so it ends where the next label starts.
std::string lsf_value(std::string_view line, std::string_view label) {
  static const RE2 value(R"(^ ?<(.*?)>(?:, [A-Za-z0-9][\w /()-]*(?: <|,|;|$)|[;.,]? *$|;))", RE2::Latin1);
  const std::size_t at = line.find(label);
  std::string found;
  if (at != std::string_view::npos) RE2::PartialMatch(line.substr(at + label.size()), value, &found);
  return found;
}

/// What has been read of one job, or of one task of an array.
class LsfRuns {
 public:
  void add(const base::Stamp& time, std::string_view message, const Citation& citation) {
    static const RE2 started(
        R"(^(?i:dispatched|started) (?:to |on |\d+ Task\(s\) on Host\(s\) ?)(?:\d+ Hosts/Processors ?)?((?:<[^>]*> ?)+))");
    static const RE2 exit_code(R"((?:exit code|by signal) (\d+))");
    static const RE2 reason(R"((TERM_[A-Z_]+))");
    if (std::string hosts; RE2::PartialMatch(message, started, &hosts)) {
      if (!runs_.empty() && !runs_.back().record.end) end_for_requeue(time, citation);
      Run& run = runs_.emplace_back(Run{.record = {.citation = citation, .start = time}});
      add_lsf_hosts(hosts, run.record.hosts);
    }
    if (runs_.empty()) return;
    Run& run = runs_.back();
    for (const auto& [label, detail] :
         {std::pair{"Execution CWD", "work_dir"}, std::pair{"execution home", "home"},
          std::pair{"Execution Home", "home"}}) {
      if (const std::string value = lsf_value(message, label); !value.empty())
        run.record.details.set(detail, value);
    }

    const std::string said = base::lower(message);
    const bool has_exited =
        base::starts_with_any(said, {"exited", "completed <exit>", "execution host unavailable"});
    if (base::contains_any(said, {"unable to reach the execution host", "execution host unavailable"})) {
      run.is_unreachable = true;
      if (!run.record.end) run.record.citation = citation;
    } else if (said.starts_with("running")) {
      run.is_unreachable = false;
    }
    if (base::starts_with_any(said, {"done successfully", "completed <done>"})) {
      end(time, citation, {TerminalState::completed}, "DONE");
    } else if (has_exited) {
      std::string code;
      std::string term;
      if (RE2::PartialMatch(message, exit_code, &code)) run.record.details.set("exit_code", code);
      if (RE2::PartialMatch(message, reason, &term) || !run.record.end)
        end(time, citation, lsf_ending(term), term.empty() ? "EXIT" : term);
    } else if (base::contains(said, "signal <kill> requested")) {
      run.was_killed = true;
    } else if (base::starts_with_any(said, {"pending", "requeued"}) && !run.record.end) {
      end_for_requeue(time, citation);
      std::string code;
      if (!RE2::PartialMatch(message, exit_code, &code)) return;
      run.record.details.set("exit_code", code);
      run.ending = {TerminalState::failed};
    }
  }

  /// `job` has what the heading and the submission say. `status` is the heading's, which bhist leaves out.
  void report(const SchedulerRecord& job, const std::string& status, Findings& findings) {
    for (std::size_t i = 0; i < runs_.size(); ++i) {
      Run& run = runs_[i];
      SchedulerRecord record = job;
      record.citation = run.record.citation;
      record.start = run.record.start;
      record.end = run.record.end;
      record.hosts = std::move(run.record.hosts);
      for (const auto& [name, value] : run.record.details) record.details.set(name, value);
      if (i > 0) record.restarts = static_cast<int>(i);
      const bool is_lost = run.is_unreachable || (!record.end && (status == "UNKWN" || status == "ZOMBI"));
      if (is_lost && run.ending.state != TerminalState::completed &&
          run.ending.state != TerminalState::timeout) {
        run.ending = {TerminalState::node_fail, BatchEnding::Cause::first_host_lost};
      } else if (!record.end) {
        run.ending = {status == "EXIT"   ? TerminalState::failed
                      : status == "DONE" ? TerminalState::completed
                                         : TerminalState::running};
      } else if (run.was_killed && record.details.get("state") == "EXIT") {
        run.ending = {TerminalState::cancelled};
      }
      if (!record.end) record.details.set("state", !status.empty() ? status : is_lost ? "UNKWN" : "RUN");
      report_batch_run(std::move(record), run.ending, "LSF", findings);
    }
  }

 private:
  struct Run {
    SchedulerRecord record;
    BatchEnding ending;
    /// LSF speaks of "the execution host" when it cannot reach the first one, on which the script runs.
    bool is_unreachable = false;
    bool was_killed = false;
  };

  void end(const base::Stamp& time, const Citation& citation, BatchEnding ending, const std::string& state) {
    Run& run = runs_.back();
    if (!run.record.end) run.record.end = time;
    if (!run.is_unreachable) run.record.citation = citation;
    run.record.details.set("state", state);
    run.ending = std::move(ending);
  }

  void end_for_requeue(const base::Stamp& time, const Citation& citation) {
    end(time, citation, {TerminalState::preempted}, "requeued");
  }

  std::vector<Run> runs_;
};

/// One heading with its lines. bhist tells of all the tasks of an array under one.
struct LsfEntry {
  std::string number;
  std::string task;
  std::string status;
  SchedulerRecord job;
  std::map<std::string, LsfRuns> tasks;

  void read_heading(std::string_view line) {
    job.name = lsf_value(line, "Job Name");
    status = lsf_value(line, ", Status");
    job.details = {{"user", lsf_value(line, ", User")},
                   {"partition", lsf_value(line, ", Queue")},
                   {"command", lsf_value(line, ", Command")}};
  }

  void read_submission(std::string_view message) {
    static constexpr std::pair<std::string_view, std::string_view> labels[] = {
        {", CWD", "submit_dir"},   {"to Queue", "partition"},
        {"Output File", "stdout"}, {"Output File (overwrite)", "stdout"},
        {"Error File", "stderr"},  {"Error File (overwrite)", "stderr"}};
    for (const auto& [label, detail] : labels) {
      if (const std::string value = lsf_value(message, label); !value.empty()) job.details.set(detail, value);
    }
    if (base::contains(message, "Output File (overwrite)")) job.details.set("overwrites", "true");
  }

  void report(Findings& findings) {
    for (auto& [index, runs] : tasks) {
      SchedulerRecord record = lsf_record(index.empty() ? number : number + "[" + index + "]", {});
      record.name = job.name;
      for (const auto& [name, value] : job.details) record.details.set(name, value);
      runs.report(record, status, findings);
    }
  }
};

void read_lsf_history(const Document& document, Findings& findings) {
  const SourceText text(document);
  const std::string joined = join_wrapped_lsf(document.text);
  const std::vector<std::string_view> lines = base::lines(joined);
  LsfEntry entry;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    std::string number, time, task, message;
    if (RE2::PartialMatch(lines[i], lsf_heading(), &number, &task)) {
      entry.report(findings);
      entry = {number, task};
      entry.read_heading(lines[i]);
      findings.types.insert("lsf");
    } else if (!entry.number.empty() && RE2::FullMatch(lines[i], lsf_dated_line(), &time, &task, &message)) {
      if (message.starts_with("Submitted from")) {
        entry.read_submission(message);
      } else {
        entry.tasks[task.empty() ? entry.task : task].add(read_lsf_time(time), message, text.cite(i));
      }
    }
  }
  entry.report(findings);
}

bool is_lsf_history(std::string_view /*name*/, std::string_view head) {
  // Tables of limits and usage follow a job's lines. Their rows are indented, or start with these words.
  static const RE2 table_line(
      R"(\s.*|-+|Job <\S+> is not found|(?:Summary of time|Accounting information|Share group|Combined:|Effective:|SUMMARY:|)"
      R"((?:MEMORY|CPU|GPU|MAX|AVG|RESOURCE|SCHEDULING|PENDING|EXTERNAL|EXCEPTION|GUARANTEED) [A-Z]+|GPU_ALLOCATION|[A-Z]+LIMIT|MSG_ID|\d+ ).*)",
      RE2::Latin1);
  // A job that prints its own record may go on with indented lines too.
  static const RE2 of_a_job(R"((?i)\b(?:loss|epoch|iteration|step|error|rank)\b)", RE2::Latin1);
  return base::contains(head, "Job <") && base::contains(head, "Submitted from") &&
         is_only_tool_output(
             head, join_wrapped_lsf,
             [](std::string_view line) {
               return RE2::PartialMatch(line, lsf_heading()) || RE2::FullMatch(line, lsf_dated_line()) ||
                      (RE2::FullMatch(line, table_line) && !RE2::PartialMatch(line, of_a_job));
             },
             "Job <");
}

}  // namespace

std::string join_wrapped_lsf(std::string_view text) {
  // A wrapped line goes on under the message, which starts after a time with or without a year.
  constexpr std::size_t indent_without_year = 21;
  constexpr std::size_t indent_with_year = 26;
  const std::vector<std::string_view> lines = base::lines(text);
  std::size_t width = 0;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    if (indent_of(lines[i]) >= indent_without_year) width = std::max(width, lines[i - 1].size());
  }
  LineJoiner joiner;
  std::optional<std::size_t> margin;  // of the line that may be continued
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = lines[i];
    const std::size_t indent = indent_of(line);
    if (margin && indent >= *margin + indent_without_year) {
      // An editor may have removed the space that a line ended in, which makes it one short of the others.
      constexpr std::size_t usual_width = 79;
      const bool lost_space = lines[i - 1].size() < std::min(width, *margin + usual_width);
      const std::size_t wrap =
          *margin + (indent >= *margin + indent_with_year ? indent_with_year : indent_without_year);
      joiner.extend(std::string(lost_space || indent > wrap ? " " : "") +
                    std::string(line.substr(std::min(line.find_first_not_of(" \t"), line.size()))));
    } else {
      joiner.start(line);
      const bool may_wrap = RE2::PartialMatch(line, lsf_heading()) || RE2::FullMatch(line, lsf_dated_line());
      margin = may_wrap ? std::optional(indent) : std::nullopt;
    }
  }
  return joiner.finish(text);
}

void add_lsf_history_readers(Readers& readers) {
  readers.documents.push_back({is_lsf_history, read_lsf_history});
  readers.sections.push_back({{">, User <", ">, Job Name <"}, 64 * base::kib, read_lsf_history});
}

}  // namespace gpuforensics::extract::job
