#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "collect/context.hpp"

namespace gpuforensics::collect {

/// The site's kubectl with `arguments`, in `name_space` unless that is empty.
std::vector<std::string> kubectl_argv(const Config& config, const std::string& name_space,
                                      std::vector<std::string> arguments);

/// For each of `jobs`, a list of pods, the time of a recent line in their logs or else of the newest one.
std::vector<std::optional<base::Time>> last_outputs(const std::vector<std::vector<const base::Json*>>& jobs,
                                                    const Context& context);

/// The running container of `pod` that has the GPUs, or else the first that runs; or "".
std::string main_container(const base::Json& pod);

/// Stores the current and the previous log of each container of `pods`, a List's items.
void capture_pod_logs(const base::Json& pods, const Context& context);

}  // namespace gpuforensics::collect
