#pragma once

#include <optional>
#include <vector>

#include "cli/commands/collect_live.hpp"
#include "collect/run/collection.hpp"

// From the flags of `collect` to the jobs or nodes that they mean.
namespace gpuforensics::cli {

/// The one collection that the flags ask for. Where they fit several jobs it asks on a terminal. Empty if no
/// job was chosen, which has been explained. It stores nothing through `context`.
std::optional<collect::Request> choose_request(const CaptureFlags& common, const LiveFlags& live,
                                               const collect::Context& context);

/// One for each job that --all-failed means, oldest first.
std::vector<collect::Request> failed_job_requests(const CaptureFlags& common, const LiveFlags& live,
                                                  const collect::Context& context);

}  // namespace gpuforensics::cli
