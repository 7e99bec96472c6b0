#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "extract/event.hpp"

namespace gpuforensics::extract {

/// Where and when a fact was read.
struct Source {
  Citation citation;
  base::Stamp stamp;
};

/// A value in one spelling for all tools: a number without its unit, "yes" or "no", or a lower-case word.
struct Reading {
  std::string value;
  Source source;
};

/// A device's readings by name. docs/node-evidence.md lists the names.
struct Readings {
  std::map<std::string, Reading, std::less<>> values;

  const Reading* find(std::string_view name) const { return base::lookup(values, name); }
  std::string_view text(std::string_view name) const {
    const Reading* reading = find(name);
    return reading != nullptr ? std::string_view(reading->value) : std::string_view();
  }
  std::optional<double> number(std::string_view name) const { return base::parse_double(text(name)); }
  bool is_set(std::string_view name) const { return text(name) == "yes"; }
  /// An empty value sets nothing.
  void set(std::string_view name, std::string value, const Source& source) {
    if (!value.empty()) values[std::string(name)] = {std::move(value), source};
  }
};

/// One GPU at one moment, as one tool reported it. What the tool did not report is empty, never zero.
struct Gpu {
  Source source;
  std::optional<int> index;  // NVML's
  std::optional<base::PciAddress> pci;
  std::string uuid;
  std::string serial;
  std::string model;
  Readings readings;
};

/// How many GPUs the driver had, from a listing that is known to be whole.
struct GpuCount {
  Source source;
  int count = 0;
};

/// An RDMA port at one moment, as one tool reported it.
struct Port {
  Source source;
  std::string device;  // "mlx5_0"
  int number = 1;
  std::string netdev;  // "ib0"
  std::optional<base::PciAddress> pci;
  Readings readings;
};

struct Interface {
  Source source;
  std::string name;
  std::vector<std::string> addresses;  // without prefix lengths
  Readings readings;
};

/// A GPU, NIC or NVSwitch as the PCI bus shows it, whether or not a driver has it.
struct PciDevice {
  Source source;
  base::PciAddress address;
  std::string kind;  // "gpu", "nic" or "nvswitch"
  std::string description;
  Readings readings;
};

/// How two parts of a node are joined: "GPU0" to "GPU1" by "NV18", to "mlx5_0" by "PXB", to "NUMA" by "0".
struct TopologyLink {
  Source source;
  std::string from;
  std::string to;
  std::string path;
};

struct Version {
  Source source;
  /// One of: driver (the kernel module), nvml, fabric_manager, cuda, nccl, torch, rdma, nic_firmware, vbios,
  /// kernel, scheduler, image, cuda_driver (the newest CUDA that the driver runs); or "pip:" and a package.
  std::string component;
  std::string version;
};

/// An environment variable, or a limit: limit.memlock, limit.nofile, shm.size (in bytes), shm.used_percent.
struct Setting {
  Source source;
  std::string name;
  std::string value;
};

/// What is known of a node's clock.
struct ClockReading {
  Source source;
  std::string zone;  // as base::Zone::parse reads it
  std::string boot_id;
  std::optional<base::Time> boot_time;  // by the node's own clock
  std::optional<base::Time> read_at;    // likewise
  /// What to add to the node's time to get true time, and how far that can be wrong.
  std::optional<base::Duration> offset;
  base::Duration uncertainty{};
  std::optional<bool> synchronised;
};

/// What tools reported about one node.
struct NodeFacts {
  std::vector<Gpu> gpus;
  std::vector<Port> ports;
  std::vector<Interface> interfaces;
  std::vector<Version> versions;
  std::vector<Setting> settings;
  std::vector<ClockReading> clocks;
  std::vector<GpuCount> gpu_counts;
  std::vector<PciDevice> pci_devices;
  std::vector<TopologyLink> relations;
  /// Ports anywhere in the fabric, as this node queried them. `device` is their node's description.
  std::vector<Port> fabric_ports;

  void append(NodeFacts other) {
    base::append(gpus, std::move(other.gpus));
    base::append(ports, std::move(other.ports));
    base::append(interfaces, std::move(other.interfaces));
    base::append(versions, std::move(other.versions));
    base::append(settings, std::move(other.settings));
    base::append(clocks, std::move(other.clocks));
    base::append(gpu_counts, std::move(other.gpu_counts));
    base::append(pci_devices, std::move(other.pci_devices));
    base::append(relations, std::move(other.relations));
    base::append(fabric_ports, std::move(other.fabric_ports));
  }
};

}  // namespace gpuforensics::extract
