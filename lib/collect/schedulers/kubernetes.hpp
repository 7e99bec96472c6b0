#pragma once

#include "collect/context.hpp"
#include "collect/workload.hpp"

namespace gpuforensics::collect {

/// Looks up the configured `node_agent` pods.
void find_node_agents(Workload& workload, const Context& context);

}  // namespace gpuforensics::collect
