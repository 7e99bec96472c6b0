#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "extract/reader.hpp"

// What the readers of PBS and LSF have in common. rulesets/model/batch_records.yaml declares the events.
namespace gpuforensics::extract::job {

/// The id by which evidence is joined: "8812" for "8812.pbs01", and "8812_3" for a task, "8812[3].pbs01". Any
/// other text is returned as it is.
std::string batch_job_id(std::string_view id);

/// How one run of a job ended, by its scheduler's account.
struct BatchEnding {
  enum class Cause {
    none,  // the state says all that is known
    memory_limit,
    other_limit,      // see `limit`
    first_host_lost,  // the node on which the script ran
    contact_lost,     // with some node, or with the scheduler's own daemon there
  };

  TerminalState state = TerminalState::unknown;
  Cause cause = Cause::none;
  std::string limit;
};

/// Adds `record` with that state, and an event for the cause. `title` is "PBS" or "LSF".
void report_batch_run(SchedulerRecord record, const BatchEnding& ending, std::string_view title,
                      Findings& findings);

/// What a scheduler says of one of its nodes.
struct BatchNode {
  std::string host;
  std::string reason;
  /// It does not answer. Otherwise somebody has closed it.
  bool is_down = false;
  /// When it became so, as printed, if that is known.
  std::string since;
};
void report_batch_node(const BatchNode& node, Citation citation, std::string_view title, Findings& findings);

/// Whether the file is nothing but one tool's output, and the commands that were typed to get it. Such a file
/// is not scanned as a log, which would take the exit statuses of many jobs for one job's.
/// `join_wrapped` is the tool's unwrapping, and `is_own` accepts a line of the result that is not blank.
/// `job_mark` comes before a job's id. A file of several jobs is no job's log, so a few other lines may be in
/// it.
bool is_only_tool_output(std::string_view head, std::string (*join_wrapped)(std::string_view),
                         const std::function<bool(std::string_view)>& is_own, std::string_view job_mark = {});

/// The columns of white space that `line` starts with. A tab counts as eight.
std::size_t indent_of(std::string_view line);

/// Builds a text in which each wrapped line is whole. A line that was joined to an earlier one is left empty,
/// so that line numbers stay.
class LineJoiner {
 public:
  void start(std::string_view line);
  void extend(std::string_view rest);
  /// The text, which ends in a line feed if `original` does.
  std::string finish(std::string_view original);

 private:
  std::string text_;
  std::size_t owed_line_feeds_ = 0;
};

}  // namespace gpuforensics::extract::job
