#pragma once

#include <optional>
#include <string>
#include <vector>

#include "attribute/analysis.hpp"
#include "collect/run/collection.hpp"

// Goes from a log to its job and its nodes.
namespace gpuforensics::collect {

/// What the files that were given say of their job. Any part may be missing.
struct LoggedJob {
  std::string id;
  std::vector<std::string> hosts;
  std::optional<Window> span;
};

LoggedJob logged_job(const attribute::Analysis& analysis);

/// Points `request` at the job, if a scheduler here knows it. Otherwise it keeps the nodes that were typed,
/// or else takes those of the log, and the scheduler's answer becomes a gap. So does having no node.
void request_job_or_nodes(const LoggedJob& job, Request& request, const Context& context);

}  // namespace gpuforensics::collect
