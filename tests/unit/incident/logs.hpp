#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "attribute/analysis.hpp"
#include "unit/attribute/texts.hpp"

// Synthetic logs.
namespace gpuforensics::attribute {

inline constexpr const char* out_of_memory =
    "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.\n";

/// Three steps, a minute apart, from the full `hour` of a day in March, and `minute` more.
inline std::string steps_at(int day, int hour, int minute = 0, std::string_view prefix = "") {
  std::string text;
  for (int step = 1; step <= 3; ++step) {
    text += fmt::format("{}2026-03-{:02} {:02}:{:02}:00,000 INFO step {}/100 loss=2.5\n", prefix, day, hour,
                        minute + step, step);
  }
  return text;
}

inline std::string cancelled_line(std::string_view job, std::string_view host = "gpu01") {
  return fmt::format("slurmstepd: error: *** JOB {} ON {} CANCELLED AT 2026-03-04T10:15:00 ***\n", job, host);
}

inline std::vector<JobSummary> jobs_in(const Files& files) {
  base::ThreadPool pool(2);
  static const auto ruleset = load_ruleset();
  Analyser analyser(ruleset, {}, pool);
  for (const auto& [name, text] : files) {
    bundle::PrefixedSource source(text);
    analyser.consumer()({.name = name}, source);
  }
  return analyser.summarise_jobs({}, {});
}

/// "name: file file; name: file", in the order of the names.
inline std::string partition_of(const Files& files) {
  std::vector<std::string> jobs;
  for (JobSummary& job : jobs_in(files)) {
    std::sort(job.files.begin(), job.files.end());
    jobs.push_back(job.name + ": " + base::join(job.files, " "));
  }
  std::sort(jobs.begin(), jobs.end());
  return base::join(jobs, "; ");
}

/// The jobs' names, where each of the files holds the same error and nothing else.
inline std::string jobs_by_names_alone(std::string_view names) {
  Files files;
  for (const std::string_view name : base::words(names)) files[std::string(name)] = out_of_memory;
  std::vector<std::string> found;
  for (const JobSummary& job : jobs_in(files)) found.push_back(job.name);
  std::sort(found.begin(), found.end());
  return base::join(found, " ");
}

}  // namespace gpuforensics::attribute
