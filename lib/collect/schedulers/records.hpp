#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "collect/schedulers/scheduler.hpp"
#include "extract/job_facts.hpp"

// A scheduler's output is read here by the readers that the analysis uses, so that the two agree.
namespace gpuforensics::collect {

using SchedulerRecords = std::vector<extract::SchedulerRecord>;

/// The records in `text`. `name` stands for it in an error.
SchedulerRecords scheduler_records(std::string_view name, std::string_view text);

/// The time that a client printed on this machine. One without a zone is in this machine's, and one without a
/// year is in the past twelve months.
std::optional<base::Time> printed_time(const base::Stamp& stamp);

/// Those that started, each once. Records that start together are one attempt: they are the parts of a
/// heterogeneous job, or two tools' accounts of one run.
std::vector<Attempt> attempts_of(const SchedulerRecords& records);

/// The shell patterns of the files that a running job's output goes to.
using OutputFinder = std::function<std::vector<std::string>(const extract::SchedulerRecord&)>;

/// The jobs of `records` that `query` asks for, each once. A job is listed under its record's "full_id" if it
/// has one.
std::vector<ListedJob> listed_jobs(const SchedulerRecords& records, const JobQuery& query,
                                   const OutputFinder& outputs_of, const Context& context);

}  // namespace gpuforensics::collect
