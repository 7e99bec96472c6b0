#include <algorithm>
#include <cmath>

#include "base/collections.hpp"
#include "telemetry/detect/detect.hpp"

// A node may be shared by unrelated jobs, so a GPU is only compared with peers that work at least as hard.
namespace gpuforensics::telemetry {
namespace {

using Contrast = Straggler::Contrast;

constexpr float loaded_percent = 30;
constexpr float same_load_points = 20;
/// A GPU that draws this much more than a peer has heavier work, and may be held back by its power cap.
constexpr float heavier_work = 1.15F;
/// Healthy GPUs of one node differ by about a tenth in clock, and by ten degrees along the airflow.
constexpr double slow_ratio = 0.8;
constexpr double hot_degrees = 20;
/// This many samples running open an episode, or close it.
constexpr std::size_t sustained_samples = 5;
constexpr auto sustained_time = std::chrono::minutes(1);

/// How a GPU compares at one sample. Only what is abnormal is set.
struct Comparison {
  std::size_t sample = 0;
  std::optional<Contrast> clock;
  std::optional<Contrast> temperature;

  bool abnormal() const { return clock || temperature; }
};

bool is_slow(Contrast clock) { return clock.own < clock.peers * slow_ratio; }
bool is_hot(Contrast temperature) { return temperature.own >= temperature.peers + hot_degrees; }

bool at_same_load(const GpuReading& own, const GpuReading* peer) {
  return peer != nullptr && peer != &own && peer->utilisation >= loaded_percent &&
         std::abs(peer->utilisation - own.utilisation) <= same_load_points &&
         !(own.power > peer->power * heavier_work);
}

/// Empty if too few peers are at the same load.
std::optional<Comparison> compare_with_peers(const std::vector<const GpuReading*>& readings, std::size_t gpu,
                                             std::size_t sample) {
  const GpuReading* own = readings[gpu];
  if (own == nullptr || !(own->utilisation >= loaded_percent)) return std::nullopt;
  std::size_t peers = 0;
  bool stands_out = false;
  for (const GpuReading* peer : readings) {
    if (!at_same_load(*own, peer)) continue;
    ++peers;
    stands_out =
        stands_out || is_slow({own->clock, peer->clock}) || is_hot({own->temperature, peer->temperature});
  }
  if (peers < (readings.size() > 2 ? 2U : 1U)) return std::nullopt;
  Comparison comparison{sample};
  if (!stands_out) return comparison;

  std::vector<float> clocks;
  std::vector<float> temperatures;
  for (const GpuReading* peer : readings) {
    if (!at_same_load(*own, peer)) continue;
    if (!std::isnan(peer->clock)) clocks.push_back(peer->clock);
    if (!std::isnan(peer->temperature)) temperatures.push_back(peer->temperature);
  }
  if (!clocks.empty()) {
    const Contrast clock{own->clock, base::median(std::move(clocks))};
    if (is_slow(clock)) comparison.clock = clock;
  }
  if (!temperatures.empty()) {
    const Contrast temperature{own->temperature, base::median(std::move(temperatures))};
    if (is_hot(temperature)) comparison.temperature = temperature;
  }
  return comparison;
}

/// Empty unless it showed in at least half of the episode.
std::optional<Contrast> usual_contrast(const std::vector<Comparison>& episode,
                                       std::optional<Contrast> Comparison::*field) {
  std::vector<double> own;
  std::vector<double> peers;
  for (const Comparison& comparison : episode) {
    if (const auto& contrast = comparison.*field) {
      own.push_back(contrast->own);
      peers.push_back(contrast->peers);
    }
  }
  if (own.size() * 2 < episode.size() && own.size() < 4 * sustained_samples) return std::nullopt;
  return Contrast{base::median(own), base::median(peers)};
}

/// Follows one GPU through the samples at which it can be compared.
class StragglerWatch {
 public:
  StragglerWatch(const Recording& recording, std::size_t gpu) : recording_(&recording), gpu_(gpu) {}

  void see(const Comparison& comparison, std::vector<MetricEvent>& events) {
    if (comparison.abnormal()) {
      episode_.push_back(comparison);
      normal_ = 0;
      open_ = open_ || (episode_.size() >= sustained_samples && lasted(episode_.front().sample, comparison));
      return;
    }
    if (normal_++ == 0) first_normal_ = comparison.sample;
    if (open_ && (normal_ < sustained_samples || !lasted(first_normal_, comparison))) return;
    close(events);
    last_normal_ = comparison.sample;
  }

  void close(std::vector<MetricEvent>& events) {
    if (open_) events.push_back(event());
    open_ = false;
    episode_.clear();
  }

 private:
  bool lasted(std::size_t since, const Comparison& now) const {
    return recording_->times[now.sample] - recording_->times[since] >= sustained_time;
  }

  MetricEvent event() const {
    const Gpu& gpu = recording_->gpus[gpu_];
    const GpuReading& first = gpu.readings[episode_.front().sample];
    const GpuReading& last = gpu.readings[episode_.back().sample];
    MetricEvent event{Straggler{usual_contrast(episode_, &Comparison::clock),
                                usual_contrast(episode_, &Comparison::temperature), episode_.size()},
                      recording_->host,
                      {gpu.ids[first.id]},
                      first.time};
    event.last_seen = last.time;
    if (last_normal_) event.last_healthy = recording_->times[*last_normal_];
    if (normal_ >= sustained_samples) event.recovery = recording_->times[first_normal_];
    event.evidence = {recording_->cite(first), recording_->cite(last)};
    return event;
  }

  const Recording* recording_;
  std::size_t gpu_;
  std::vector<Comparison> episode_;  // its abnormal samples
  bool open_ = false;
  std::size_t normal_ = 0;
  std::size_t first_normal_ = 0;
  std::optional<std::size_t> last_normal_;
};

}  // namespace

std::vector<MetricEvent> find_stragglers(const Recording& recording,
                                         const std::vector<MetricEvent>& detachments) {
  std::vector<StragglerWatch> watches;
  watches.reserve(recording.gpus.size());
  for (std::size_t gpu = 0; gpu < recording.gpus.size(); ++gpu) watches.emplace_back(recording, gpu);

  std::vector<MetricEvent> events;
  std::vector<const GpuReading*> readings(recording.gpus.size());
  for (std::size_t sample = 0; sample < recording.times.size(); ++sample) {
    for (std::size_t gpu = 0; gpu < readings.size(); ++gpu) {
      const bool detached =
          std::any_of(detachments.begin(), detachments.end(), [&](const MetricEvent& event) {
            const base::Time time = recording.times[sample];
            return event.time <= time && time <= event.last_seen &&
                   time <= affected_until(event, recording.gpus[gpu]);
          });
      readings[gpu] = detached ? nullptr : &recording.gpus[gpu].readings[sample];
      if (detached) watches[gpu].close(events);
    }
    for (std::size_t gpu = 0; gpu < readings.size(); ++gpu) {
      if (const auto comparison = compare_with_peers(readings, gpu, sample))
        watches[gpu].see(*comparison, events);
    }
  }
  for (StragglerWatch& watch : watches) watch.close(events);
  std::stable_sort(events.begin(), events.end(),
                   [](const MetricEvent& a, const MetricEvent& b) { return a.time < b.time; });
  return events;
}

}  // namespace gpuforensics::telemetry
