#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "incident/incident.hpp"

namespace gpuforensics::incident {

/// Zero for a reading that is not a number.
double number_in(const extract::Reading* reading);

/// How much a counter rose between two readings.
struct Growth {
  double amount = 0;
  const extract::Reading* from = nullptr;
  const extract::Reading* to = nullptr;
};

/// All the readings of one device, from every tool, oldest first.
class DeviceHistory {
 public:
  void add(const extract::Readings& readings);
  /// Call once, after the last `add`.
  void sort();

  std::vector<std::string_view> names() const;
  const std::vector<const extract::Reading*>& all(std::string_view name) const;
  const extract::Reading* latest(std::string_view name) const;
  /// The latest reading that was "yes", for states that come and go.
  const extract::Reading* ever(std::string_view name) const;
  std::string text(std::string_view name) const;
  std::optional<double> number(std::string_view name) const;
  bool is_set(std::string_view name) const { return text(name) == "yes"; }
  /// Empty unless the counter was read twice. A counter that was cleared in between counts from there.
  std::optional<Growth> growth(std::string_view name) const;

 private:
  std::map<std::string_view, std::vector<const extract::Reading*>> readings_;
};

struct GpuView {
  extract::Place place;
  std::string model;
  std::string serial;
  extract::Source source;
  DeviceHistory history;
  std::vector<const extract::Gpu*> samples;
};

struct PortView {
  extract::Place place;  // `nic` is the device's name, or else the interface's
  std::string device;
  int number = 1;
  std::string netdev;
  extract::Source source;
  DeviceHistory history;

  bool is_called(std::string_view name) const { return !name.empty() && (name == device || name == netdev); }
};

/// One node's facts, joined by device. It points into the incident.
struct NodeView {
  std::string host;  // a key of Incident::nodes
  const extract::NodeFacts* facts = nullptr;
  std::vector<GpuView> gpus;
  std::vector<PortView> ports;
  std::vector<PortView> fabric_ports;

  /// The most GPUs that a whole listing shows: a job's own listing has only its share of them.
  const extract::GpuCount* gpu_count() const;
};

/// In order of host.
std::vector<NodeView> view_nodes(const Incident& incident);

/// The value that more than half of `values` have.
template <typename T>
std::optional<T> majority(const std::vector<T>& values) {
  std::map<T, std::size_t> counts;
  for (const T& value : values) {
    if (++counts[value] * 2 > values.size()) return value;
  }
  return std::nullopt;
}

}  // namespace gpuforensics::incident
