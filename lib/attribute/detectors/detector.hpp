#pragma once

#include <vector>

#include "incident/incident.hpp"

// A detector turns a join over many events or facts into events of its own. It states what it saw and
// leaves the judging to the rules; rulesets/ declares each kind that it makes.
namespace gpuforensics::attribute::detectors {

/// What a detector looks at.
struct Scene {
  const incident::Incident& incident;
  /// Null if there is only node evidence.
  const incident::Attempt* attempt = nullptr;
  /// The attempt's events and every node's, in order of file and line.
  std::vector<const incident::Event*> events;
};

/// A detector sets an event's kind, fields, citation, time, and as much of its place as it knows.
using Events = std::vector<incident::Event>;

/// From nvidia-smi, ports and counters, PCI and versions: the outlier GPU, the degraded link, drift.
void detect_node_faults(const Scene& scene, Events& found);

/// From Flight Recorder dumps and RAS reports: the rank that the others wait for, the odd collective.
void detect_dump_faults(const Scene& scene, Events& found);

}  // namespace gpuforensics::attribute::detectors
