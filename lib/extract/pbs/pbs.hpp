#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "extract/batch/batch_records.hpp"

// OpenPBS and PBS Professional. The formats and numbers are those of OpenPBS's source.
namespace gpuforensics::extract::job {

/// `qstat -f` and `qstat -xf`, as text, JSON or DSV.
void add_qstat_readers(Readers& readers);
/// tracejob's output, and the server's accounting log.
void add_pbs_history_readers(Readers& readers);
/// `pbsnodes`, as text or JSON.
void add_pbsnodes_readers(Readers& readers);

/// One run of a job.
struct PbsRun {
  /// As PBS writes it, "8812[3].pbs01".
  std::string id;
  /// By qstat's names for them in lower case, such as "exec_host" and "resource_list.walltime".
  std::map<std::string, std::string, std::less<>> attributes;
  /// The line that says how it stands.
  Citation citation;
  /// Somebody asked for it to be deleted, or to be run again.
  bool was_deleted = false;
  bool was_rerun = false;
  /// What the node's daemon logged as its reason to kill the job.
  std::string kill_message;

  std::string operator[](std::string_view name) const;
};

/// The jobs in the text of `qstat -f`.
std::vector<PbsRun> read_qstat_jobs(const Document& document);

/// Adds a record, unless the job has not run.
void report_pbs_run(const PbsRun& run, Findings& findings);

/// qstat breaks a long value anywhere, even inside a name. See `LineJoiner`.
std::string join_wrapped_qstat(std::string_view text);
/// tracejob breaks a long message between words.
std::string join_wrapped_tracejob(std::string_view text);

/// The "NAME=value" entries of a Variable_List, still escaped.
std::vector<std::string_view> pbs_variables(std::string_view list);

}  // namespace gpuforensics::extract::job
