#pragma once

#include <map>
#include <string>
#include <vector>

#include "assess/lock.hpp"
#include "assess/node_evidence.hpp"

namespace gpuforensics::assess {

/// A value, and the line that shows it.
struct CitedValue {
  std::string text;
  extract::Citation source;
};

/// What the constraints need to know about one node.
struct InstalledStack {
  std::string host;  // as reports show it
  /// Each model once, as nvidia-smi calls it or, where that saw none, as lspci does.
  std::vector<CitedValue> gpus;
  /// By component, the oldest first. A node can have several, as in its container and outside it.
  std::map<std::string, std::vector<CitedValue>> versions;
  /// The CUDA runtimes of the job or, where nothing shows those, the ones that are installed. The oldest
  /// first.
  std::vector<CitedValue> cuda_runtimes;
  /// There was a job, and the only runtime to be seen is that of the node's own compiler.
  bool job_may_bring_runtime = false;
  /// The library path leads to CUDA's forward compatibility libraries.
  bool has_compat_path = false;
  /// Its GPUs are registered with Fabric Manager.
  bool fabric_is_up = false;
  /// The driver said that it does not support a GPU; the text is its version.
  CitedValue refused_gpu;
  /// PyTorch warned that it has no code for a GPU; the text is that GPU's architecture, such as "sm_90".
  CitedValue unbuilt_architecture;
  /// The job made progress or completed, so whatever it needed from the stack worked.
  bool job_ran = false;
  /// NCCL chose a network, which it does after CUDA has started.
  bool cuda_started = false;
  /// The lines with which the job failed here, or on a node that is not known.
  std::vector<extract::Citation> errors;

  const std::vector<CitedValue>& all(const std::string& component) const;
};

/// One for each node of the evidence, even if nothing is known of it.
std::vector<InstalledStack> installed_stacks(const NodeEvidence& evidence);

/// A node that has exactly what `lock` pins.
InstalledStack installed_as_pinned(const Lock& lock);

/// By host, the versions that Fabric Manager gave when it refused to start: its own, then the driver's. A
/// Fabric Manager that never ran leaves no other trace of its version.
std::map<std::string, std::vector<extract::Version>> versions_in_refusals(const NodeEvidence& evidence);

}  // namespace gpuforensics::assess
