#pragma once

#include <functional>

#include "attribute/analysis.hpp"
#include "cli/shared/input_flags.hpp"

namespace gpuforensics::cli {

using WrapConsumer = std::function<bundle::Consumer(bundle::Consumer)>;

/// Analyses the flags' INPUT, showing progress and warning of damage on stderr. `wrap` can put a consumer of
/// its own before the analysis.
attribute::Analysis analyse(const InputFlags& flags, const WrapConsumer& wrap = {});
/// The same for every job in it, which is read once.
std::vector<attribute::JobSummary> summarise_jobs(const InputFlags& flags);
void analyse_each_job(const InputFlags& flags, const std::function<void(attribute::Analysis&)>& visit);

/// Puts the flags' paths into the verdict's commands, with the flags that pick the job and say how to read
/// it. `analyse` does so except for a sanitized verdict, which may leave the site and must hold no local
/// path.
void name_input_in_commands(const InputFlags& flags, attribute::Verdict& verdict);

/// For a command's one analysis. Freeing a large job's events one by one would only delay the exit.
attribute::Analysis& keep_until_exit(attribute::Analysis analysis);

}  // namespace gpuforensics::cli
