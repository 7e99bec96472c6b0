#include "extract/batch/batch_records.hpp"

#include <re2/re2.h>

#include <set>
#include <utility>

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "extract/toolkit/source_text.hpp"
#include "scan/controls.hpp"

namespace gpuforensics::extract::job {

std::string batch_job_id(std::string_view id) {
  static const RE2 form(R"((\d+)(?:\[(\d*)\])?(?:[.@][\w.@:-]+)?)");
  std::string number;
  std::string task;
  if (!RE2::FullMatch(id, form, &number, &task)) return std::string(id);
  return task.empty() ? number : number + "_" + task;
}

void report_batch_run(SchedulerRecord record, const BatchEnding& ending, std::string_view title,
                      Findings& findings) {
  using enum BatchEnding::Cause;
  record.state = ending.state;
  record.is_batch_job = true;
  if (ending.cause != none) {
    const char* kind = ending.cause == memory_limit      ? "batch.out_of_memory"
                       : ending.cause == other_limit     ? "batch.over_limit"
                       : ending.cause == first_host_lost ? "batch.failed_node"
                                                         : "batch.lost_contact";
    Event event = make_event(kind, record.citation, record.end,
                             {{"job", record.job}, {"recorder", title}, {"limit", ending.limit}});
    const bool names_host =
        ending.cause == first_host_lost || (ending.cause == memory_limit && record.hosts.size() == 1);
    if (names_host && !record.hosts.empty()) event.place.host = record.hosts.front();
    findings.events.push_back(std::move(event));
  }
  findings.job.records.push_back(std::move(record));
}

void report_batch_node(const BatchNode& node, Citation citation, std::string_view title, Findings& findings) {
  const base::Stamp since = read_stamp(node.since);
  const char* kind = !node.is_down ? "batch.node_closed" : since ? "batch.node_lost" : "batch.node_down_now";
  Event event = make_event(kind, std::move(citation), since, {{"recorder", title}, {"reason", node.reason}});
  event.place.host = base::short_host(node.host);
  event.is_snapshot = !since;
  if (since) event.stamp_text = node.since;
  findings.events.push_back(std::move(event));
}

bool is_only_tool_output(std::string_view head, std::string (*join_wrapped)(std::string_view),
                         const std::function<bool(std::string_view)>& is_own, std::string_view job_mark) {
  static const RE2 typed(
      R"((?:.{0,80}[$#>%] *)?(?:\S*/)?(?:(?:qstat|tracejob|pbsnodes|bjobs|bhist|bacct|bhosts)\b.*)?)");
  // The head of a long file ends in the middle of a line.
  constexpr std::size_t shortest_head = 32 * base::kib;
  if (head.size() >= shortest_head) head = head.substr(0, head.rfind('\n'));
  const std::string joined = join_wrapped(scan::without_controls(head));
  std::set<std::string_view> jobs;
  std::size_t other_lines = 0;
  for (const std::string_view line : base::lines(joined)) {
    const std::string_view text = base::trim(line);
    if (!job_mark.empty() && text.starts_with(job_mark)) jobs.insert(text.substr(0, text.find(',')));
    if (!text.empty() && !is_own(line) && !RE2::FullMatch(text, typed)) ++other_lines;
  }
  // Such as a title, or a note between the jobs.
  constexpr std::size_t most_stray_lines = 5;
  return other_lines <= (jobs.size() > 1 ? most_stray_lines : 0);
}

std::size_t indent_of(std::string_view line) {
  constexpr std::size_t tab_columns = 8;
  std::size_t columns = 0;
  for (; !line.empty() && (line.front() == ' ' || line.front() == '\t'); line.remove_prefix(1))
    columns += line.front() == '\t' ? tab_columns : 1;
  return columns;
}

void LineJoiner::start(std::string_view line) {
  text_.append(std::exchange(owed_line_feeds_, 1), '\n').append(line);
}

void LineJoiner::extend(std::string_view rest) {
  text_.append(rest);
  ++owed_line_feeds_;
}

std::string LineJoiner::finish(std::string_view original) {
  if (owed_line_feeds_ > 0) text_.append(owed_line_feeds_ - (original.ends_with('\n') ? 0 : 1), '\n');
  return std::move(text_);
}

}  // namespace gpuforensics::extract::job
