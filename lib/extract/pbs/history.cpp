#include <fmt/core.h>
#include <re2/re2.h>

#include "base/text.hpp"
#include "extract/pbs/pbs.hpp"
#include "extract/toolkit/source_text.hpp"

namespace gpuforensics::extract::job {
namespace {

/// PBS writes the month first. The groups are month, day, year, time, and then the rest.
constexpr std::string_view pbs_log_time = R"((\d\d)/(\d\d)/(\d{4}) (\d\d:\d\d:\d\d)(?:\.\d+)?)";

/// "TIME;E;8812.pbs01;user=…", perhaps behind the file name that grep puts first.
const RE2& pbs_accounting_line() {
  static const RE2 line(fmt::format(R"((?:\S+:)?{};(\w);([^;]*);(.*))", pbs_log_time), RE2::Latin1);
  return line;
}

/// "TIME  S    message", where the letter is the log that it is from.
const RE2& tracejob_line() {
  static const RE2 line(fmt::format(R"(\s*{} +([ALMS]) +(.*))", pbs_log_time), RE2::Latin1);
  return line;
}

const RE2& tracejob_heading() {
  static const RE2 heading(R"(\s*Job: (\d+(?:\[\d*\])?(?:\.[\w.-]+)?)\s*)");
  return heading;
}

/// The "name=value" words of a record, under qstat's names.
void set_logged_attributes(std::string_view message, PbsRun& run) {
  static const std::map<std::string, std::string> qstat_names{
      {"user", "job_owner"}, {"jobname", "job_name"}, {"start", "stime"}, {"end", "obittime"}};
  for (const std::string_view word : base::words(message)) {
    const std::size_t equals = word.find('=');
    if (equals == std::string_view::npos) continue;
    const std::string name = base::lower(word.substr(0, equals));
    const std::string* renamed = base::lookup(qstat_names, name);
    run.attributes[renamed != nullptr ? *renamed : name] = word.substr(equals + 1);
  }
}

/// The runs of one job. The accounting log says more of each than the server's log, but only root can read
/// it.
class PbsHistory {
 public:
  /// `type` is the record's letter, which tracejob does not print.
  void add_accounting(std::string_view type, std::string_view message, const Citation& citation) {
    if (type == "D" || message.starts_with("requestor=")) was_deleted_ = true;
    const bool tells_of_run = type.empty() || type == "S" || type == "R" || type == "E";
    PbsRun run;
    set_logged_attributes(message, run);
    if (!tells_of_run || run["exec_host"].empty()) return;
    run.citation = citation;
    run.was_rerun = type == "R";
    // The record of a run's end repeats that of its start.
    if (!accounted_.empty() && accounted_.back()["stime"] == run["stime"]) accounted_.pop_back();
    accounted_.push_back(std::move(run));
  }

  void add_server_message(const std::string& time, std::string_view message, const Citation& citation) {
    static const RE2 queued(R"(Job Queued at .*owner = (\S+), job name = (.*), queue = (\S+))");
    static const RE2 started(R"(Job Run at request of \S+ on exec_vnode (\S+))");
    auto& known = submitted_.attributes;
    if (std::string nodes; RE2::PartialMatch(message, started, &nodes)) {
      PbsRun& run = logged_.emplace_back(submitted_);
      run.attributes.insert({{"stime", time}, {"exec_vnode", nodes}});
      run.citation = citation;
    } else if (message.starts_with("Job Queued")) {
      RE2::PartialMatch(message, queued, &known["job_owner"], &known["job_name"], &known["queue"]);
    } else if (message.starts_with("Job to be deleted")) {
      was_deleted_ = true;
    } else if (message.starts_with("Exit_status=")) {
      // The day on which it started may lie beyond the logs that were searched.
      PbsRun& run = logged_.empty() ? logged_.emplace_back(submitted_) : logged_.back();
      set_logged_attributes(message, run);
      run.attributes["obittime"] = time;
      run.citation = citation;
    } else if (message.starts_with("Job Rerun") && !logged_.empty()) {
      logged_.back().was_rerun = true;
      logged_.back().attributes.emplace("obittime", time);
    }
  }

  void add_node_message(std::string_view message) {
    static const RE2 over_limit(R"(\b(?:walltime|v?mem) \S+ exceeded limit|Cgroup mem\w* limit exceeded)");
    if (!logged_.empty() && RE2::PartialMatch(message, over_limit)) logged_.back().kill_message = message;
  }

  void report(const std::string& id, Findings& findings) {
    std::vector<PbsRun>& runs = accounted_.empty() ? logged_ : accounted_;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      PbsRun& run = runs[i];
      const bool is_last = i + 1 == runs.size();
      run.id = id;
      run.was_rerun |= !is_last;
      run.was_deleted = is_last && was_deleted_ && !run.was_rerun;
      if (logged_.size() == runs.size()) run.kill_message = logged_[i].kill_message;
      if (!is_last) run.attributes.emplace("obittime", runs[i + 1]["stime"]);
      report_pbs_run(run, findings);
    }
  }

 private:
  PbsRun submitted_;
  std::vector<PbsRun> logged_;
  std::vector<PbsRun> accounted_;
  bool was_deleted_ = false;
};

void read_pbs_history(const Document& document, Findings& findings) {
  const SourceText text(document);
  const std::string joined = join_wrapped_tracejob(document.text);
  const std::vector<std::string_view> lines = base::lines(joined);
  std::map<std::string, PbsHistory> jobs;
  std::string traced;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    std::string month, day, year, clock, letter, id, message;
    if (RE2::FullMatch(lines[i], pbs_accounting_line(), &month, &day, &year, &clock, &letter, &id,
                       &message)) {
      findings.types.insert("pbs");
      jobs[id].add_accounting(letter, message, text.cite(i));
    } else if (RE2::FullMatch(lines[i], tracejob_heading(), &id)) {
      traced = id;
    } else if (!traced.empty() &&
               RE2::FullMatch(lines[i], tracejob_line(), &month, &day, &year, &clock, &letter, &message)) {
      findings.types.insert("pbs");
      PbsHistory& job = jobs[traced];
      if (letter == "A") job.add_accounting("", message, text.cite(i));
      if (letter == "M") job.add_node_message(message);
      if (letter == "S")
        job.add_server_message(fmt::format("{}-{}-{} {}", year, month, day, clock), message, text.cite(i));
    }
  }
  for (auto& [id, job] : jobs) job.report(id, findings);
}

bool is_pbs_history(std::string_view /*name*/, std::string_view head) {
  // Every file's head is asked, and a search for text that starts with a blank is slow.
  return base::contains_any(head, {";user=", "S    Job ", "S    Exit_status="}) &&
         is_only_tool_output(head, join_wrapped_tracejob, [](std::string_view line) {
           return RE2::FullMatch(line, pbs_accounting_line()) || RE2::FullMatch(line, tracejob_line()) ||
                  RE2::FullMatch(line, tracejob_heading());
         });
}

}  // namespace

std::string join_wrapped_tracejob(std::string_view text) {
  constexpr std::size_t message_column = 26;
  LineJoiner joiner;
  bool follows_message = false;
  for (const std::string_view line : base::lines(text)) {
    if (follows_message && indent_of(line) >= message_column) {
      joiner.extend(" " + std::string(base::trim(line)));
    } else {
      joiner.start(line);
      follows_message = RE2::FullMatch(line, tracejob_line());
    }
  }
  return joiner.finish(text);
}

void add_pbs_history_readers(Readers& readers) {
  readers.documents.push_back({is_pbs_history, read_pbs_history});
  readers.sections.push_back(
      {{";user=", " S    Job ", " S    enqueuing "}, 64 * base::kib, read_pbs_history});
}

}  // namespace gpuforensics::extract::job
