#pragma once

#include <string>
#include <vector>

#include "attribute/detectors/detector.hpp"
#include "incident/nodes/node_view.hpp"

namespace gpuforensics::attribute::detectors {

using incident::DeviceHistory;
using incident::GpuView;
using incident::Growth;
using incident::majority;
using incident::NodeView;
using incident::number_in;
using incident::PortView;
using incident::view_nodes;

/// What the node detectors look at, and where they report.
struct NodeDetectorInput {
  const DetectorInput& job;
  const std::vector<NodeView>& nodes;
  Events& found;

  /// Adds an event for a state that was seen at `source`. The reference lasts until the next event is added.
  incident::PlacedEvent& report(std::string kind, const extract::Place& place, const extract::Source& source,
                                extract::Fields fields = {}) const;
  /// Likewise for a counter that rose, at some time between its two readings.
  incident::PlacedEvent& report(std::string kind, const extract::Place& place, const Growth& growth,
                                extract::Fields fields = {}) const;
  /// False only for a named host that the job is known not to have run on.
  bool is_in_job(const std::string& host) const;
};

/// A reading's number as people write it: "400", "2.5".
std::string plain_number(double value);

// The node detectors. Each is defined in a file of its own in this folder.
void detect_gpu_states(const NodeDetectorInput& input);
void detect_missing_gpus(const NodeDetectorInput& input);
void detect_nvlink_faults(const NodeDetectorInput& input);
void detect_narrow_links(const NodeDetectorInput& input);
void detect_slow_gpus(const NodeDetectorInput& input);
void detect_port_faults(const NodeDetectorInput& input);
void detect_switch_faults(const NodeDetectorInput& input);
void detect_version_faults(const NodeDetectorInput& input);
void detect_hung_probes(const NodeDetectorInput& input);

}  // namespace gpuforensics::attribute::detectors
