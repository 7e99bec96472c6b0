#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "extract/batch/batch_records.hpp"

// IBM Spectrum LSF.
namespace gpuforensics::extract::job {

/// The long format of bjobs, bhist and bacct (-l or -UF).
void add_lsf_history_readers(Readers& readers);
/// `bjobs -json`.
void add_bjobs_json_readers(Readers& readers);
/// The report that LSF adds to a job's output. It gives the nodes and times; the rules for lines read its
/// ending.
void add_lsf_report_readers(Readers& readers);
/// bhosts, as a table, with -l or with -json.
void add_bhosts_readers(Readers& readers);

/// The long format breaks a line anywhere, even inside a name. See `LineJoiner`.
std::string join_wrapped_lsf(std::string_view text);

/// Adds the hosts in "<4*gpu01> <4*gpu02>" or "4*gpu01:4*gpu02" that `hosts` does not have yet.
void add_lsf_hosts(std::string_view list, std::vector<std::string>& hosts);

/// "Wed Mar  4 02:14:40 2026", with or without the day of the week, the seconds and the year.
base::Stamp read_lsf_time(std::string_view text);

/// What a reason such as "TERM_MEMLIMIT" says of a job that exited. For any other text the job simply failed.
BatchEnding lsf_ending(std::string_view reason);

/// A record of the job `id`, such as "8812[3]", with nothing else filled in.
SchedulerRecord lsf_record(const std::string& id, Citation citation);

}  // namespace gpuforensics::extract::job
