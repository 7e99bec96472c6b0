#include "incident/ranks/devices.hpp"

#include "base/collections.hpp"
#include "base/cursor.hpp"
#include "incident/unambiguous.hpp"

namespace gpuforensics::incident {
namespace {

using extract::Place;

bool is_same_gpu(const extract::Gpu& gpu, const Place& place) {
  if (gpu.pci && place.pci) return gpu.pci == place.pci;
  if (!gpu.uuid.empty() && !place.gpu_uuid.empty()) return gpu.uuid == place.gpu_uuid;
  return gpu.index && gpu.index == place.gpu;
}

/// Device `index` of "[0]mlx5_0:1/IB [1]mlx5_1:1/RoCE".
std::string adapter_in_list(std::string_view list, std::string_view index) {
  const std::size_t at = list.find("[" + std::string(index) + "]");
  if (index.empty() || at == std::string_view::npos) return {};
  list.remove_prefix(at + index.size() + 2);
  base::take(list, "{");
  return std::string(base::take_while(list, [](char c) { return c != ':' && c != ' ' && c != '/'; }));
}

void find_adapters(const Evidences& evidences, Incident& incident) {
  // By attempt, host and, where each process lists its own, pid.
  base::HashMap<std::tuple<int, std::string, std::int64_t>, std::string_view> lists;
  for (const Evidence& evidence : evidences) {
    for (const PlacedEvent& event : evidence.events) {
      if (!event.attempt || !event.fields.has("adapters")) continue;
      lists.try_emplace({*event.attempt, event.place.host, event.place.pid.value_or(0)},
                        event.fields.get("adapters"));
      lists.try_emplace({*event.attempt, event.place.host, 0}, event.fields.get("adapters"));
    }
  }
  const auto set_adapter = [&](const PlacedEvent& event, bool by_channel) {
    if (!event.attempt || !event.place.rank || !event.fields.has(by_channel ? "net_device" : "adapters"))
      return;
    RankInfo* rank = base::lookup(incident.attempts[*event.attempt - 1].ranks, *event.place.rank);
    if (rank == nullptr || !rank->place.nic.empty()) return;
    const std::string_view* list =
        base::lookup(lists, std::tuple(*event.attempt, event.place.host, event.place.pid.value_or(0)));
    if (list == nullptr)
      list = base::lookup(lists, std::tuple(*event.attempt, event.place.host, std::int64_t{0}));
    if (list == nullptr || (!by_channel && base::contains(*list, "[1]"))) return;
    rank->place.nic = adapter_in_list(*list, by_channel ? event.fields.get("net_device") : "0");
  };
  for (const bool by_channel : {true, false}) {
    for (const Evidence& evidence : evidences) {
      for (const PlacedEvent& event : evidence.events) set_adapter(event, by_channel);
    }
  }
}

/// Old nccl-tests print only a GPU's bus number. It is an address once the node's evidence has just one on
/// it.
void complete_bus_numbers(const Evidences& evidences, Incident& incident) {
  Unambiguous<std::pair<std::string, std::int64_t>, base::PciAddress> by_bus;
  for (const auto& [host, facts] : incident.nodes) {
    for (const extract::Gpu& gpu : facts.gpus) {
      if (gpu.pci) by_bus.add({host, gpu.pci->bus}, *gpu.pci);
    }
  }
  for (const Evidence& evidence : evidences) {
    for (const PlacedEvent& event : evidence.events) {
      if (event.kind.starts_with("kernel.xid") && event.place.pci)
        by_bus.add({event.place.host, event.place.pci->bus}, *event.place.pci);
    }
  }
  for (const Evidence& evidence : evidences) {
    for (const PlacedEvent& event : evidence.events) {
      const auto bus = event.attempt && event.place.rank ? event.fields.number("bus") : std::nullopt;
      if (bus)
        incident.attempts[*event.attempt - 1].ranks.at(event.place.rank.value()).place.pci =
            by_bus.find({event.place.host, *bus});
    }
  }
}

/// Ranks by what a node's evidence can name, over all attempts that agree.
struct RankIndex {
  Unambiguous<std::pair<std::string, std::int64_t>, base::Rank> by_pid;
  Unambiguous<std::pair<std::string, base::PciAddress>, base::Rank> by_pci;
  Unambiguous<std::pair<std::string, base::PciAddress>, int> gpu_by_pci;
  base::HashSet<std::pair<std::string, std::int64_t>> pids;

  RankIndex(const Evidences& evidences, const Incident& incident) {
    for (const Attempt& attempt : incident.attempts) {
      for (const auto& [rank, info] : attempt.ranks) {
        const Place& place = info.place;
        if (place.pid) by_pid.add({place.host, *place.pid}, rank);
        if (place.pci) by_pci.add({place.host, *place.pci}, rank);
        if (place.pci && place.gpu) gpu_by_pci.add({place.host, *place.pci}, *place.gpu);
      }
    }
    for (const Evidence& evidence : evidences) {
      for (const PlacedEvent& event : evidence.events) {
        if (event.attempt && event.place.pid) pids.emplace(event.place.host, *event.place.pid);
      }
    }
  }

  void tie(PlacedEvent& event) const {
    Place& place = event.place;
    if (place.pci && !place.gpu) place.gpu = gpu_by_pci.find({place.host, *place.pci});
    if (place.pci && !place.rank) place.rank = by_pci.find({place.host, *place.pci});
    if (!place.pid) return;
    // The driver names whichever process it was serving, which need not be the one on that GPU.
    if (!place.rank) place.rank = by_pid.find({place.host, *place.pid});
    if (pids.contains({place.host, *place.pid})) event.fields.set("job_process", "true");
  }
};

}  // namespace

void complete_device(const Incident& incident, Place& place) {
  const extract::NodeFacts* facts = base::lookup(incident.nodes, place.host);
  if (facts == nullptr) return;
  // The second pass reaches what one tool names by index and another by address.
  for (int pass = 0; pass < 2 && (place.pci || place.gpu || !place.gpu_uuid.empty()); ++pass) {
    for (const extract::Gpu& gpu : facts->gpus) {
      if (!is_same_gpu(gpu, place)) continue;
      if (!place.gpu) place.gpu = gpu.index;
      if (!place.pci) place.pci = gpu.pci;
      if (place.gpu_uuid.empty()) place.gpu_uuid = gpu.uuid;
    }
  }
  for (const extract::Port& port : facts->ports) {
    const bool is_named = !place.nic.empty() && (port.netdev == place.nic || port.device == place.nic);
    if (port.device.empty() || !(is_named || (port.pci && port.pci == place.pci))) continue;
    place.nic = port.device;
    if (!place.pci && !place.rank) place.pci = port.pci;
  }
}

std::string serial_of(const Incident& incident, const Place& place) {
  const extract::NodeFacts* facts = base::lookup(incident.nodes, place.host);
  if (facts == nullptr) return {};
  for (const extract::Gpu& gpu : facts->gpus) {
    if (!gpu.serial.empty() && is_same_gpu(gpu, place)) return gpu.serial;
  }
  return {};
}

void map_devices(Evidences& evidences, Incident& incident) {
  find_adapters(evidences, incident);
  complete_bus_numbers(evidences, incident);
  for (Attempt& attempt : incident.attempts) {
    for (auto& rank : attempt.ranks) complete_device(incident, rank.second.place);
  }
  const RankIndex index(evidences, incident);
  for (Evidence& evidence : evidences) {
    for (PlacedEvent& event : evidence.events) {
      if (role_of(event) == extract::Role::fact) continue;
      if (event.attempt && event.place.rank && !event.place.pci) {
        const Place& known = incident.attempts[*event.attempt - 1].ranks.at(*event.place.rank).place;
        event.place.pci = known.pci;
        if (!event.place.gpu) event.place.gpu = known.gpu;
      }
      if (!event.place.nic.empty() && is_on_node(event)) event.fields.set("netdev", event.place.nic);
      complete_device(incident, event.place);
      if (is_on_node(event)) index.tie(event);
    }
  }
}

}  // namespace gpuforensics::incident
