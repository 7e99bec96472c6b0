#pragma once

#include <functional>
#include <string>
#include <vector>

#include "collect/schedulers/scheduler.hpp"
#include "collect/summary.hpp"
#include "render/terminal/terminal.hpp"

namespace gpuforensics::render {

/// What follows the verdict of a live collection: who answered, what was withheld, and whether to cancel.
std::string collection_text(const collect::Summary& summary, const Terminal& terminal);

/// One job of `collect --all-failed`.
std::string failed_job_text(const std::string& job, const std::string& path, const std::string& verdict,
                            const Terminal& terminal);

/// "job 8812 (train, FAILED 12 min ago)".
std::string listed_job_phrase(const collect::ListedJob& job);

/// A row for each job: its id, name, user, nodes, state and time. With `command_for`, that job's command
/// follows each row. Without it the rows are numbered from 1, to choose from.
std::string listed_jobs_table(const std::vector<collect::ListedJob>& jobs, const Terminal& terminal,
                              const std::function<std::string(const collect::ListedJob&)>& command_for = {});

}  // namespace gpuforensics::render
