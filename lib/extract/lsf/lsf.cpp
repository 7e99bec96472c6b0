#include "extract/lsf/lsf.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <set>

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "extract/toolkit/source_text.hpp"

namespace gpuforensics::extract::job {

void add_lsf_hosts(std::string_view list, std::vector<std::string>& hosts) {
  static const RE2 entry(R"((?:\d+\*)?([A-Za-z0-9][\w.-]*)(?:@[\w.-]+)?)");
  std::set<std::string> seen(hosts.begin(), hosts.end());
  re2::StringPiece rest(list.data(), list.size());
  for (std::string name; RE2::FindAndConsume(&rest, entry, &name);) {
    if (std::string host = base::short_host(name); seen.insert(host).second) hosts.push_back(std::move(host));
  }
}

base::Stamp read_lsf_time(std::string_view text) {
  static const RE2 form(R"(([A-Z][a-z]{2}) +(\d\d?) (\d\d:\d\d)(:\d\d)?( \d{4})?)");
  std::string month, day, minute, second, year;
  if (!RE2::PartialMatch(text, form, &month, &day, &minute, &second, &year)) return {};
  // The form of ctime, whose day of the week is not checked, or without a year that of syslog.
  base::Stamp stamp = read_stamp(fmt::format("{}{} {:>2} {}{}{}", year.empty() ? "" : "Mon ", month, day,
                                             minute, second.empty() ? ":00" : second, year));
  if (stamp && second.empty()) stamp.resolution = std::chrono::minutes(1);
  return stamp;
}

BatchEnding lsf_ending(std::string_view reason) {
  using enum TerminalState;
  using enum BatchEnding::Cause;
  const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
    return base::starts_with_any(reason, names);
  };
  if (is_one_of({"TERM_RUNLIMIT", "TERM_CPULIMIT", "TERM_DEADLINE", "TERM_WINDOW"})) return {timeout};
  if (is_one_of({"TERM_MEMLIMIT", "TERM_SWAP"})) return {failed, memory_limit};
  if (is_one_of({"TERM_PROCESSLIMIT"})) return {failed, other_limit, "processes"};
  if (is_one_of({"TERM_THREADLIMIT"})) return {failed, other_limit, "threads"};
  if (is_one_of({"TERM_PREEMPT", "TERM_LOAD", "TERM_RC", "TERM_MC_RECALL", "TERM_REQUEUE_", "TERM_CHKPNT"}))
    return {preempted};
  if (is_one_of({"TERM_OWNER", "TERM_ADMIN", "TERM_FORCE_", "TERM_BUCKET_KILL"})) return {cancelled};
  if (is_one_of({"TERM_ZOMBIE", "TERM_REMOVE_HUNG_JOB"})) return {failed, contact_lost};
  return {failed};
}

SchedulerRecord lsf_record(const std::string& id, Citation citation) {
  SchedulerRecord record{std::move(citation), "lsf", batch_job_id(id)};
  record.details.set("full_id", id);
  return record;
}

}  // namespace gpuforensics::extract::job
