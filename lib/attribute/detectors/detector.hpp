#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "incident/incident.hpp"
#include "incident/nodes/node_view.hpp"

// A detector turns a join over many events or facts into events of its own. It states what it saw and
// leaves the judging to the rules; rulesets/ declares each kind that it makes.
namespace gpuforensics::attribute::detectors {

/// What a detector looks at.
struct DetectorInput {
  const incident::Incident& incident;
  /// Null if there is only node evidence.
  const incident::Attempt* attempt = nullptr;
  /// The attempt's events and every node's, in order of file and line. A detector gets only those that it
  /// declares, and none that the job outlived.
  std::vector<const incident::PlacedEvent*> events;
  /// `view_nodes(incident)`, from a caller that has it already.
  const std::vector<incident::NodeView>* nodes = nullptr;
};

/// A detector sets an event's kind, fields, citation, time, and as much of its place as it knows.
using Events = std::vector<incident::PlacedEvent>;

/// What an incident holds besides events.
enum class Fact {
  ranks,             // the rank map, and each rank's last lines
  progress,          // the job's steps
  traces,            // NCCL's line for each collective
  dumps,             // Flight Recorder's
  ras_reports,       // NCCL's
  scheduler_record,  // of the attempt
  nodes,             // what tools said of GPUs, ports, clocks and versions
  probe_records,     // how each probe of `collect` ended
};

/// Events that a detector reads: those of every kind whose `key` is one of `values`. Lists are parted by
/// spaces, so {"kind", "switch.link_down switch.link_up", "link end_host"} reads two fields of two kinds.
struct EventsRead {
  /// "kind", "role", or a field that kinds declare, such as "mechanism".
  std::string_view key;
  std::string_view values;
  std::string_view fields;
};

/// Kinds of event that a detector makes, and the fields that it may set on them.
struct EventsMade {
  std::string_view kinds;
  std::string_view fields;
};

/// A detector, and its declaration. A test holds the declaration against the catalogue of kinds, and against
/// what the detector makes of every labelled case.
struct Detector {
  std::string_view name;
  /// It says nothing where there is only node evidence.
  bool needs_job = false;
  std::vector<EventsRead> reads;
  /// It runs only if the incident holds one of these, or an event that it reads.
  std::vector<Fact> facts;
  std::vector<EventsMade> emits;
  void (*run)(const DetectorInput& input, Events& found) = nullptr;
};

bool selects(const EventsRead& read, const extract::Kind& kind);

/// Runs each detector on its part of `input`, and returns what they found, in their order.
Events run_detectors(const std::vector<Detector>& detectors, const DetectorInput& input);

/// From the job's logs, dumps and RAS reports: who waits for whom, hangs, and how the scheduler ended it.
const std::vector<Detector>& job_detectors();

/// From nvidia-smi, ports and counters, PCI and versions: the outlier GPU, the degraded link, drift.
const std::vector<Detector>& node_detectors();

}  // namespace gpuforensics::attribute::detectors
