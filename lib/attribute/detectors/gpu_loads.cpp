#include "attribute/detectors/gpu_loads.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/collections.hpp"
#include "base/hash_map.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

/// In percent. A kernel that spins reads 100; a monitoring tool's own work can add a few to an idle GPU.
constexpr double least_busy_utilisation = 95;
constexpr double most_idle_utilisation = 5;

/// Gives one host's ranks their GPUs. If every rank has one, the other GPUs are not the job's.
void match_ranks_to_gpus(const std::vector<const extract::Place*>& ranks, std::vector<GpuLoad>& gpus) {
  std::size_t matched = 0;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const extract::Place& place = *ranks[i];
    auto own = std::find_if(gpus.begin(), gpus.end(), [&](const GpuLoad& gpu) {
      return place.pci && gpu.place.pci ? gpu.place.pci == place.pci
                                        : place.gpu && gpu.place.gpu == place.gpu;
    });
    // A job that fills a node takes its GPUs in order. On a shared node nothing says which are the job's.
    if (!place.pci && !place.gpu && gpus.size() == ranks.size())
      own = gpus.begin() + static_cast<std::ptrdiff_t>(i);
    if (own == gpus.end()) continue;
    own->ranks.push_back(place.rank.value());
    ++matched;
  }
  if (matched > 0 && matched == ranks.size())
    std::erase_if(gpus, [](const GpuLoad& gpu) { return gpu.ranks.empty(); });
}

}  // namespace

std::vector<GpuLoad> gpu_loads_after(const DetectorInput& input, const incident::Moment& since) {
  std::map<std::tuple<std::string, std::optional<int>, std::optional<base::PciAddress>>, GpuLoad> loads;
  const std::vector<std::string>& hosts = input.attempt->hosts;
  const auto note = [&](const extract::Place& place, double least, double most, const extract::Citation& line,
                        const incident::Moment& time) {
    const bool is_jobs = !incident::is_named_host(place.host) || hosts.empty() ||
                         std::binary_search(hosts.begin(), hosts.end(), place.host);
    if (!is_jobs || incident::before(time, since)) return;
    GpuLoad& load = loads[{place.host, place.gpu, place.gpu ? std::nullopt : place.pci}];
    if (!load.place.pci) load.place = place;
    load.is_busy &= least >= least_busy_utilisation;
    load.is_idle &= most <= most_idle_utilisation;
    if (load.line.file.empty() || (time.nominal > load.time.nominal)) {
      load.line = line;
      load.time = time;
    }
  };
  base::HashSet<std::string_view> probed_hosts;
  for (const incident::PlacedEvent* event : input.events) {
    if (event->kind != "probe.gpu_load") continue;
    probed_hosts.insert(event->place.host);
    note(event->place, static_cast<double>(event->fields.number("least").value_or(0)),
         static_cast<double>(event->fields.number("most").value_or(0)), event->citation, event->time);
  }
  for (const auto& [host, facts] : input.incident.nodes) {
    if (probed_hosts.contains(host)) continue;
    for (const extract::Gpu& gpu : facts.gpus) {
      const extract::Reading* reading = gpu.readings.find("utilization");
      const auto percent = gpu.readings.number("utilization");
      // A batch script runs nvidia-smi before the job starts, so a reading without a time shows nothing.
      if (!percent || !gpu.source.stamp) continue;
      note({.host = host, .gpu = gpu.index, .pci = gpu.pci}, *percent, *percent, reading->source.citation,
           incident::moment_of(input.incident, host, gpu.source.stamp));
    }
  }
  std::map<std::string, std::vector<GpuLoad>> by_host;
  for (auto& [key, load] : loads) by_host[std::get<0>(key)].push_back(std::move(load));
  base::HashMap<std::string_view, std::vector<const extract::Place*>> ranks_by_host;
  for (const auto& [rank, info] : input.attempt->ranks) ranks_by_host[info.place.host].push_back(&info.place);
  std::vector<GpuLoad> all;
  for (auto& [host, gpus] : by_host) {
    match_ranks_to_gpus(ranks_by_host[host], gpus);
    base::append(all, std::move(gpus));
  }
  return all;
}

}  // namespace gpuforensics::attribute::detectors
