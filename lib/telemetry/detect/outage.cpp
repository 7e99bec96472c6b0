#include "telemetry/detect/outage.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/collections.hpp"

// When a GPU leaves the bus, the exporter drops the series that it reads afresh and goes on serving the
// last value of those that the driver samples. Either sign alone has innocent causes: a changed list of
// metrics, lost rows, an idle GPU. So each is weighed against what this GPU did before and what its peers do.
namespace gpuforensics::telemetry {
namespace {

using Confidence = Detachment::Confidence;

/// Prometheus repeats the last value of a series for this long after it ends.
constexpr auto lookback = std::chrono::minutes(5);
/// Twice dcgm-exporter's default refresh, within which a faster scrape sees the same values.
constexpr auto refresh = std::chrono::minutes(1);
constexpr float busy_percent = 10;

/// How often a working GPU repeated a whole reading, at one kind of load.
struct Repeats {
  std::size_t steps = 0;
  std::size_t repeats = 0;
  std::size_t longest = 0;

  double chance() const { return static_cast<double>(repeats + 1) / static_cast<double>(steps + 2); }
};

class OutageScan {
 public:
  OutageScan(const Recording& recording, std::size_t gpu)
      : recording_(recording), gpu_(gpu), readings_(recording.gpus[gpu].readings), size_(readings_.size()) {
    for (std::size_t i = 1; i + 1 < size_; ++i) {
      if ((readings_[i - 1].present & ~readings_[i].present & readings_[i + 1].present).any())
        ++one_sample_holes_;
    }
    constexpr std::size_t enough_holds = 10'000;
    std::vector<std::size_t> holds;
    for (std::size_t i = 0; i < size_ && holds.size() < enough_holds; i += holds.back())
      holds.push_back(still_length(i));
    usual_hold_ = base::median(std::move(holds));
  }

  std::vector<Outage> run() {
    std::vector<Outage> outages;
    for (std::size_t i = 0; i < size_; ++i) {
      auto outage = last_healthy_ ? beginning_at(i) : already_at(i);
      if (outage) {
        outage->end = recovery_of(*outage);
        outages.push_back(*outage);
        i = outage->end;
        held_ = 0;
      }
      if (i < size_) learn(i);
    }
    return outages;
  }

 private:
  bool repeats(std::size_t i) const {
    return has_measurements(readings_[i]) && has_measurements(readings_[i - 1]) &&
           !differs(readings_[i - 1], readings_[i]);
  }

  /// How many samples from `first` on are the same.
  std::size_t still_length(std::size_t first) const {
    std::size_t end = first + 1;
    while (end < size_ && repeats(end)) ++end;
    return end - first;
  }

  /// How many samples from `first` on lack most of `series`, up to a restart.
  std::size_t missing_length(std::size_t first, const SeriesSet& series) const {
    std::size_t end = first + 1;
    while (end < size_ && (series & readings_[end].present).count() * 2 < series.count() &&
           !recording_.restarted_between(end - 1, end)) {
      ++end;
    }
    return end - first;
  }

  template <typename Predicate>
  bool any_peer(Predicate holds) const {
    for (std::size_t peer = 0; peer < recording_.gpus.size(); ++peer) {
      if (peer != gpu_ && holds(recording_.gpus[peer].readings)) return true;
    }
    return false;
  }

  /// Whether the values stand still for as much of `length` samples as is needed to tell. The first may
  /// still differ, having been read as the GPU failed.
  bool stands_still(std::size_t first, std::size_t length) const {
    constexpr std::size_t enough = 6;
    const std::size_t needed = std::min(length, std::max(enough, 3 * usual_hold_));
    if (length < 2 || !has_measurements(readings_[first])) return false;
    return still_length(first) >= needed || (needed > 3 && still_length(first + 1) + 1 >= needed);
  }

  /// Whether lost rows, at the rate that this GPU shows, could leave a hole of `length` samples somewhere.
  bool could_be_lost_rows(std::size_t length) const {
    const double rate = static_cast<double>(one_sample_holes_) / static_cast<double>(size_);
    return std::pow(rate, static_cast<double>(length)) * static_cast<double>(size_) > 0.01;
  }

  /// Sites do not remove used memory from the exporter's list, so its loss is no change of configuration.
  bool includes_memory_used(const SeriesSet& series) const {
    return base::has(recording_.names_in(series), "DCGM_FI_DEV_FB_USED");
  }

  std::optional<Confidence> judge_silence(std::size_t first) const {
    std::size_t end = first;
    while (end < size_ && !has_measurements(readings_[end])) ++end;
    const bool peer_reports = any_peer([&](const auto& peer) { return has_measurements(peer[first]); });
    // One short sample is what a cut-off file ends with, and two what a slow pass over the GPUs can leave.
    const bool lasts = end - first >= (end == size_ ? 2 : 3) && !could_be_lost_rows(end - first);
    const bool blamed = readings_[first].bus == Bus::error && end - first >= 2;
    return blamed || (peer_reports && lasts) ? std::optional(Confidence::medium) : std::nullopt;
  }

  std::optional<Confidence> judge_vanishing(std::size_t first, const SeriesSet& vanished) const {
    const std::size_t length = missing_length(first, vanished);
    const std::size_t end = first + length;
    // A node that has only just booted may lack series for a moment.
    const bool restarted = end < size_ && recording_.restarted_between(last_healthy_.value(), end) &&
                           !recording_.restarted_between(last_healthy_.value(), first);
    const bool several = vanished.count() >= 2;
    if (length == 1) {
      // Nothing can be seen to freeze. It counts if nothing showed the GPU working again by itself.
      const bool cut_short = end == size_ || recording_.missed_before(end) > 0;
      if (vanished.count() < 3 || !(restarted || (cut_short && one_sample_holes_ <= 1))) return std::nullopt;
      return restarted ? Confidence::medium : Confidence::low;
    }
    if (!restarted && could_be_lost_rows(length)) return std::nullopt;
    if (stands_still(first, length) && (several || length > 3 * usual_hold_)) return Confidence::high;
    const bool peer_keeps_them =
        any_peer([&](const auto& peer) { return (vanished & ~peer[end - 1].present).none(); });
    const bool suspect = peer_keeps_them ? several : vanished.count() >= 3 && includes_memory_used(vanished);
    return suspect && length >= 3 ? std::optional(Confidence::low) : std::nullopt;
  }

  /// `first` is the first sample that repeats its predecessor.
  std::optional<Confidence> judge_freeze(std::size_t first) const {
    const GpuReading& reading = readings_[first];
    const std::size_t length = still_length(first);
    const std::size_t last = first + length - 1;
    const bool busy = reading.utilisation >= busy_percent;
    const Repeats& past = repeats_.at(busy ? 1 : 0);
    if (!std::isnan(reading.energy)) {
      // A GPU that has power uses energy, even when idle.
      const std::size_t longest = std::max(repeats_[0].longest, repeats_[1].longest);
      if (!energy_advanced_ || length < 3 * longest + 2) return std::nullopt;
    } else {
      // An idle GPU can hold one rounded reading for hours, so there it must never have repeated itself.
      const bool restless = busy ? past.steps >= 10 : past.steps >= 100 && past.repeats == 0;
      const bool telling = !std::isnan(reading.power) && restless;
      const bool by_chance = std::pow(past.chance(), static_cast<double>(length)) > 1e-9;
      if (!telling || by_chance || length < 3 * past.longest + 2) return std::nullopt;
    }
    const bool peer_moves = any_peer([&](const auto& peer) { return differs(peer[first], peer[last]); });
    const base::Duration lasted = recording_.times[last] - recording_.times[first - 1];
    if (lasted <= (peer_moves ? refresh : lookback)) return std::nullopt;
    return peer_moves ? Confidence::medium : Confidence::low;
  }

  std::optional<Outage> beginning_at(std::size_t i) const {
    const GpuReading& reading = readings_[i];
    Outage outage{.gpu = gpu_, .first = i, .last_healthy = last_healthy_};
    outage.vanished = expected_ & ~reading.present;
    const SeriesSet vital = outage.vanished & recording_.vital;
    std::optional<Confidence> confidence;
    if (!has_measurements(reading) && was_measured_) {
      confidence = judge_silence(i);
      if (!confidence && reading.present.any() && vital.any()) confidence = judge_vanishing(i, vital);
    } else if (vital.any()) {
      confidence = judge_vanishing(i, vital);
      outage.frozen = stands_still(i, missing_length(i, vital));
    } else if (held_ == 0 && repeats(i)) {
      confidence = judge_freeze(i);
      if (confidence) return frozen_from(i, *confidence);
    }
    // The Xid series keeps its last code, so only a change to 79 is news.
    outage.driver_reported = reading.bus == Bus::off && bus_ != Bus::off;
    if (outage.driver_reported) confidence = Confidence::high;
    if (!confidence) return std::nullopt;
    outage.confidence = *confidence;
    return outage;
  }

  /// An outage that begins with frozen readings. Series may vanish later, once Prometheus stops repeating
  /// them.
  Outage frozen_from(std::size_t first, Confidence confidence) const {
    const GpuReading& last = readings_[first + still_length(first) - 1];
    // The repeated reading may itself be the last that the failing GPU gave.
    Outage outage{gpu_, first, 0, first < 2 ? 0 : first - 2, confidence, expected_ & ~last.present, true};
    outage.driver_reported = last.bus == Bus::off;
    if (outage.driver_reported || (outage.vanished & recording_.vital).count() >= 2) {
      outage.confidence = Confidence::high;
    }
    return outage;
  }

  /// A GPU that was detached before the data starts lacks series that it has later, or that a peer has.
  std::optional<Outage> already_at(std::size_t i) const {
    const bool lost = readings_[i].bus == Bus::off && readings_[i].present.none();
    if (!lost && (!has_measurements(readings_[i]) || still_length(i) < 3)) return std::nullopt;
    SeriesSet fullest;
    for (const Gpu& gpu : recording_.gpus) {
      for (const GpuReading& reading : gpu.readings) {
        if (reading.present != fullest && reading.present.count() > fullest.count())
          fullest = reading.present;
      }
    }
    Outage outage{gpu_, i, 0, {}, Confidence::high, fullest & ~readings_[i].present, !lost};
    outage.driver_reported = readings_[i].bus == Bus::off;
    const SeriesSet vital = outage.vanished & recording_.vital;
    const std::size_t length = missing_length(i, vital);
    // With no healthy past to compare with, it must stand still throughout.
    const bool frozen_throughout = vital.count() >= 2 && length >= 3 && still_length(i) >= length;
    if (frozen_throughout || outage.driver_reported) return outage;
    outage.confidence = Confidence::medium;
    return uses_no_energy_from(i) ? std::optional(outage) : std::nullopt;
  }

  /// Whether its energy counter stands still for longer than Prometheus repeats a value, while a peer's
  /// advances.
  bool uses_no_energy_from(std::size_t first) const {
    const std::size_t last = first + still_length(first) - 1;
    return readings_[first].energy > 0 && recording_.times[last] - recording_.times[first] > lookback &&
           any_peer([&](const auto& peer) { return peer[last].energy > peer[first].energy; });
  }

  std::size_t recovery_of(const Outage& outage) const {
    const SeriesSet vital = outage.vanished & recording_.vital;
    const SeriesSet awaited = vital.any() ? vital : outage.vanished;
    const GpuReading* stuck = &readings_[outage.first];
    for (std::size_t i = outage.first + 1; i < size_; ++i) {
      const GpuReading& reading = readings_[i];
      if (reading.present.none()) continue;
      const bool moved = differs(*stuck, reading) || (has_measurements(reading) && !has_measurements(*stuck));
      const bool returned = (awaited & ~reading.present).count() * 4 < awaited.count();
      if (returned && (moved || !outage.frozen || (awaited & ~stuck->present).any())) return i;
      if (awaited.none() && (outage.frozen ? moved : reading.bus == Bus::on)) return i;
      // A new driver may bring the GPU back with fewer series.
      const bool was_dead = outage.frozen || !has_measurements(readings_[outage.first]);
      if (was_dead && moved && i + 2 < size_ && keeps_moving(i)) return i;
      if (has_measurements(reading)) stuck = &reading;
    }
    return size_;
  }

  bool keeps_moving(std::size_t i) const {
    return differs(readings_[i], readings_[i + 1]) && differs(readings_[i + 1], readings_[i + 2]);
  }

  void learn(std::size_t i) {
    const GpuReading& reading = readings_[i];
    if (reading.bus != Bus::unknown) bus_ = reading.bus;
    if (reading.present.none()) return;
    // A series is expected once it has come twice running.
    expected_ = last_healthy_ ? reading.present & readings_[*last_healthy_].present : reading.present;
    if (last_healthy_ && *last_healthy_ + 1 == i) {
      Repeats& past = repeats_.at(reading.utilisation >= busy_percent ? 1 : 0);
      held_ = repeats(i) ? held_ + 1 : 0;
      ++past.steps;
      past.repeats += held_ > 0 ? 1 : 0;
      past.longest = std::max(past.longest, held_);
      energy_advanced_ = energy_advanced_ || reading.energy > readings_[i - 1].energy;
    }
    was_measured_ = has_measurements(reading);
    last_healthy_ = i;
  }

  const Recording& recording_;
  std::size_t gpu_;
  const std::vector<GpuReading>& readings_;
  std::size_t size_;
  /// Samples at which a series was missing and came straight back.
  std::size_t one_sample_holes_ = 0;
  /// How many samples running are usually the same: more than one if scrapes outpace the exporter.
  std::size_t usual_hold_ = 1;

  // What the healthy samples so far have shown.
  std::optional<std::size_t> last_healthy_;
  SeriesSet expected_;
  Bus bus_ = Bus::unknown;
  bool was_measured_ = false;
  bool energy_advanced_ = false;
  std::array<Repeats, 2> repeats_;  // idle, busy
  std::size_t held_ = 0;
};

}  // namespace

std::vector<Outage> find_outages(const Recording& recording, std::size_t gpu) {
  return OutageScan(recording, gpu).run();
}

}  // namespace gpuforensics::telemetry
