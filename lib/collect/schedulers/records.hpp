#pragma once

#include <string_view>
#include <vector>

#include "collect/workload.hpp"
#include "extract/job_facts.hpp"

// A scheduler's output is read here by the readers that the analysis uses, so that the two agree.
namespace gpuforensics::collect {

/// The records in `text`. `name` stands for it in an error.
std::vector<extract::SchedulerRecord> scheduler_records(std::string_view name, std::string_view text);
/// Those that started. The parts of a heterogeneous job start together, and are one attempt.
std::vector<Attempt> attempts_of(const std::vector<extract::SchedulerRecord>& records);

}  // namespace gpuforensics::collect
