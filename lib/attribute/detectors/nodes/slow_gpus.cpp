#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "attribute/detectors/nodes/node_input.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

/// A clock or a power limit of at least this share of the peers' counts as the same.
constexpr double like_peers_share = 0.9;
/// Of two GPUs that differ, neither is the odd one.
constexpr std::size_t fewest_gpu_peers = 3;
/// Below this utilisation a GPU lowers its clock by itself, so such samples are not compared.
constexpr double busy_percent = 80;
/// A GPU is slow below this share of its peers' clock.
constexpr double slow_share = 0.75;
/// A working GPU at its power cap runs well below the boost clock of peers that only spin in a collective.
constexpr double slow_share_at_power_cap = 0.55;
/// In °C: about where data-centre GPUs begin to lower their clocks, and a gap wider than airflow alone makes
/// within a node.
constexpr double hot_gpu = 83;
constexpr double hotter_than_peers = 15;

/// A GPU's typical readings while it was busy.
struct BusyGpu {
  const GpuView* gpu = nullptr;
  const extract::Reading* clock = nullptr;
  const extract::Reading* temperature = nullptr;
};

bool is_busy(const extract::Readings& sample) {
  if (const auto utilization = sample.number("utilization")) return *utilization >= busy_percent;
  return sample.text("idle") == "no" && sample.text("performance_state") == "p0";
}

const extract::Reading* typical_when_busy(const GpuView& gpu, std::string_view name) {
  std::multimap<double, const extract::Reading*> readings;
  for (const extract::Gpu* sample : gpu.samples) {
    const extract::Reading* reading = sample->readings.find(name);
    if (reading != nullptr && is_busy(sample->readings)) readings.emplace(number_in(reading), reading);
  }
  return readings.empty() ? nullptr : std::next(readings.begin(), std::ssize(readings) / 2)->second;
}

/// The medians of a group of like GPUs. Fewer than three have no majority to differ from.
struct PeerReadings {
  std::optional<double> clock;
  std::optional<double> temperature;
  std::optional<double> power_limit;
};

PeerReadings peer_readings(const std::vector<BusyGpu>& gpus) {
  std::vector<double> clocks;
  std::vector<double> temperatures;
  std::vector<double> limits;
  for (const BusyGpu& busy : gpus) {
    if (busy.clock != nullptr) clocks.push_back(number_in(busy.clock));
    if (busy.temperature != nullptr) temperatures.push_back(number_in(busy.temperature));
    if (const auto limit = busy.gpu->history.number("power_limit")) limits.push_back(*limit);
  }
  const auto middle = [](const std::vector<double>& values) {
    return values.size() >= fewest_gpu_peers ? std::optional(base::median(values)) : std::nullopt;
  };
  return {middle(clocks), middle(temperatures), middle(limits)};
}

void judge_busy_gpu(const NodeDetectorInput& input, const BusyGpu& busy, const PeerReadings& peers) {
  const DeviceHistory& history = busy.gpu->history;
  const auto limit = history.number("power_limit");
  const bool is_limited = limit && peers.power_limit && *limit < like_peers_share * *peers.power_limit;
  const double share =
      history.ever("power_cap") != nullptr && !is_limited ? slow_share_at_power_cap : slow_share;
  const bool has_clock = busy.clock != nullptr && peers.clock;
  const bool is_slow = has_clock && number_in(busy.clock) < share * *peers.clock;
  const bool is_hot = busy.temperature != nullptr && peers.temperature &&
                      number_in(busy.temperature) >= hot_gpu &&
                      number_in(busy.temperature) >= *peers.temperature + hotter_than_peers;
  if (!is_slow && !is_hot) return;
  extract::Fields fields;
  if (is_slow) fields = {{"clock", busy.clock->value}, {"peer_clock", plain_number(*peers.clock)}};
  if (is_hot) {
    fields.set("temperature", busy.temperature->value);
    fields.set("peer_temperature", plain_number(*peers.temperature));
  } else if (is_limited) {
    fields.set("limit", plain_number(*limit));
    fields.set("peer_limit", plain_number(*peers.power_limit));
  }
  const bool keeps_up = has_clock && number_in(busy.clock) >= like_peers_share * *peers.clock;
  const char* kind = is_hot       ? (keeps_up ? "smi.warm_gpu" : "smi.hot_gpu")
                     : is_limited ? "smi.low_power_limit"
                                  : "smi.slow_gpu";
  input.report(kind, busy.gpu->place, (is_hot ? busy.temperature : busy.clock)->source, std::move(fields));
}

bool states_its_reason(const GpuView& gpu) {
  return gpu.history.ever("hw_thermal_slowdown") != nullptr ||
         gpu.history.ever("sw_thermal_slowdown") != nullptr || gpu.history.ever("power_brake") != nullptr ||
         gpu.history.ever("hw_slowdown") != nullptr;
}

}  // namespace

void detect_slow_gpus(const NodeDetectorInput& input) {
  std::map<std::string, std::vector<BusyGpu>> by_model;
  for (const NodeView& node : input.nodes) {
    if (!input.is_in_job(node.host)) continue;
    for (const GpuView& gpu : node.gpus) {
      const BusyGpu busy{&gpu, typical_when_busy(gpu, "sm_clock"), typical_when_busy(gpu, "temperature")};
      if (busy.clock != nullptr || busy.temperature != nullptr) by_model[gpu.model].push_back(busy);
    }
  }
  for (const auto& [model, gpus] : by_model) {
    const PeerReadings peers = peer_readings(gpus);
    for (const BusyGpu& busy : gpus) {
      if (!states_its_reason(*busy.gpu)) judge_busy_gpu(input, busy, peers);
    }
  }
}

}  // namespace gpuforensics::attribute::detectors
