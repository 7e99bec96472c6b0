#include "base/json.hpp"
#include "base/text.hpp"
#include "extract/lsf/lsf.hpp"
#include "extract/toolkit/source_text.hpp"

namespace gpuforensics::extract::job {
namespace {

BatchEnding bjobs_ending(const std::string& status, const std::string& reason) {
  if (status == "DONE") return {TerminalState::completed};
  if (status == "EXIT") return lsf_ending(reason);
  if (status == "UNKWN" || status == "ZOMBI")
    return {TerminalState::node_fail, BatchEnding::Cause::first_host_lost};
  return {TerminalState::running};
}

void read_bjobs_json(const Document& document, Findings& findings) {
  const base::Json root =
      base::parse_json(document.text, std::string(document.name), document.limits.nesting);
  const SourceText text(document);
  findings.types.insert("lsf");
  std::size_t offset = 0;
  for (const base::Json& job : base::json_items(root, "RECORDS")) {
    const auto field = [&](std::string_view name) { return base::json_text(job, name); };
    const std::string status = field("STAT");
    if (status.empty()) continue;
    offset = text.find("\"STAT\"", offset + 1);
    if (field("JOBID").empty() || status == "PEND" || status == "PSUSP" || status == "WAIT") continue;
    const bool is_task = base::parse_int(field("JOBINDEX")).value_or(0) > 0;
    SchedulerRecord record =
        lsf_record(field("JOBID") + (is_task ? "[" + field("JOBINDEX") + "]" : ""), text.cite_offset(offset));
    record.name = field("JOB_NAME");
    record.start = read_lsf_time(field("START_TIME"));
    // For a job that still runs, the finish time is an estimate.
    if (status == "DONE" || status == "EXIT") record.end = read_lsf_time(field("FINISH_TIME"));
    add_lsf_hosts(field("EXEC_HOST"), record.hosts);
    static constexpr std::pair<std::string_view, std::string_view> details[] = {
        {"state", "STAT"},         {"exit_code", "EXIT_CODE"}, {"user", "USER"},
        {"partition", "QUEUE"},    {"command", "COMMAND"},     {"work_dir", "EXEC_CWD"},
        {"stdout", "OUTPUT_FILE"}, {"stderr", "ERROR_FILE"}};
    for (const auto& [name, source] : details) record.details.set(name, field(source));
    report_batch_run(std::move(record), bjobs_ending(status, field("EXIT_REASON")), "LSF", findings);
  }
}

bool is_bjobs_json(std::string_view /*name*/, std::string_view head) {
  return starts_like_json(head) && base::contains(head, "\"bjobs\"") && base::contains(head, "\"RECORDS\"");
}

}  // namespace

void add_bjobs_json_readers(Readers& readers) {
  readers.documents.push_back({is_bjobs_json, read_bjobs_json});
}

}  // namespace gpuforensics::extract::job
