#include <re2/re2.h>

#include <algorithm>

#include "base/text.hpp"
#include "extract/lsf/lsf.hpp"
#include "extract/toolkit/source_text.hpp"

namespace gpuforensics::extract::job {
namespace {

/// Reads the lines that follow "Subject:", up to the copy of the job's script.
void read_lsf_report_head(const SourceText& text, std::size_t index, SchedulerRecord& record) {
  static const RE2 executed(
      R"(Job was executed on host\(s\) (<[^>]*>), in queue <([^>]*)>, as user <([^>]*)>.*)");
  static const RE2 next_host(R"(<[\w.*@-]+>)");
  static const RE2 folder(R"(<(.*)> was used as the working directory\.)");
  for (; index < text.size(); ++index) {
    const std::string_view line = base::trim(text[index]);
    std::string value, queue, user;
    if (RE2::FullMatch(line, executed, &value, &queue, &user)) {
      add_lsf_hosts(value, record.hosts);
      record.details.set("partition", queue);
      record.details.set("user", user);
      // A host is listed once for each slot, so thousands of lines can follow.
      std::string others;
      while (RE2::FullMatch(base::trim(text[index + 1]), next_host)) others += text[++index];
      add_lsf_hosts(others, record.hosts);
    } else if (RE2::FullMatch(line, folder, &value)) {
      record.details.set("work_dir", value);
    } else if (line.starts_with("Started at ")) {
      record.start = read_lsf_time(line);
    } else if (line.starts_with("Terminated at ") || (line.starts_with("Results reported") && !record.end)) {
      record.end = read_lsf_time(line);
    } else if (base::starts_with_any(line, {"Your job looked like", "---", "Subject: "})) {
      return;
    }
  }
}

/// Jobs that were given one output file append to it. Their records would pass for the attempts of one job,
/// so such a file gives none, and its runs are told apart by their lines.
void drop_records_of_several_jobs(Findings& findings) {
  std::vector<SchedulerRecord>& records = findings.job.records;
  const auto is_other = [&](const SchedulerRecord& record) { return record.job != records.front().job; };
  if (std::ranges::any_of(records, is_other)) findings.types.insert("appended_jobs");
  if (findings.types.contains("appended_jobs")) records.clear();
}

void read_lsf_report(const Document& document, Findings& findings) {
  static const RE2 subject(
      R"(Subject: Job (\d+(?:\[\d+\])?): <(.*?)> (?:in cluster <([^>]*)> )?(?:Done|Exited))", RE2::Latin1);
  const SourceText text(document);
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view line = base::trim(text[i]);
    std::string id, name, cluster;
    if (!line.starts_with("Subject: ") || !RE2::FullMatch(line, subject, &id, &name, &cluster)) continue;
    SchedulerRecord record = lsf_record(id, text.cite(i));
    record.name = name;
    record.cluster = cluster;
    read_lsf_report_head(text, i + 1, record);
    if (record.hosts.empty()) continue;
    findings.types.insert("job_log");
    report_batch_run(std::move(record), {}, "LSF", findings);
  }
  drop_records_of_several_jobs(findings);
}

}  // namespace

void add_lsf_report_readers(Readers& readers) {
  readers.sections.push_back({{"was executed on host(s) <"}, base::mib, read_lsf_report});
}

}  // namespace gpuforensics::extract::job
