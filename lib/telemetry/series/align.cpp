#include "telemetry/series/align.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>

#include "base/collections.hpp"

namespace gpuforensics::telemetry {
namespace {

/// Adds the times between the samples of one metric. A GPU's metrics can be stamped a little apart.
void add_steps(const std::vector<GpuReading>& readings, std::vector<base::Duration>& steps) {
  const auto model = std::find_if(readings.begin(), readings.end(),
                                  [](const GpuReading& reading) { return reading.present.any(); });
  if (model == readings.end()) return;
  std::size_t bit = 0;
  while (!model->present[bit]) ++bit;
  base::Time previous = model->time;
  for (auto reading = model + 1; reading != readings.end(); ++reading) {
    if (!reading->present[bit]) continue;
    steps.push_back(reading->time - previous);
    previous = reading->time;
  }
}

std::vector<base::Time> sample_times(const std::vector<GpuSeries>& all_series, const Recording& recording) {
  std::vector<base::Time> all;
  for (const GpuSeries& series : all_series) {
    for (const GpuReading& reading : *series.readings) {
      if (reading.time <= recording.end) all.push_back(reading.time);
    }
  }
  std::stable_sort(all.begin(), all.end());  // which merges sorted runs quickly
  std::vector<base::Time> times;
  for (const base::Time time : all) {
    if (times.empty() || (time - times.back()) * 2 > recording.interval) times.push_back(time);
  }
  return times;
}

/// Decides which series are of the same GPU: by UUID, or else by PCI address or index.
class GpuSlots {
 public:
  /// Series must come in order of their first reading.
  std::size_t place(const GpuSeries& series, base::Duration interval) {
    const GpuId& id = series.key->id;
    const base::Time first = series.readings->front().time;
    auto slot = find([&](const Slot& known, const GpuId& other) {
      // Anonymised data may give all GPUs the same UUID. Two indices at one time are still two GPUs.
      const bool side_by_side = other.index != id.index && first - known.first < interval;
      return !id.uuid.empty() && other.uuid == id.uuid && !side_by_side;
    });
    if (slot == slots_.end()) {
      slot = find([&](const Slot& known, const GpuId& other) {
        const bool same_place = id.pci && other.pci ? id.pci == other.pci : id.index == other.index;
        const bool replaced = known.last < first && (id.index || id.pci);
        return same_place && (id.uuid.empty() || other.uuid.empty() || replaced);
      });
    }
    if (slot == slots_.end()) slot = slots_.insert(slot, {.first = first, .last = first});
    slot->last = std::max(slot->last, series.readings->back().time);
    if (!base::has(slot->ids, id)) slot->ids.push_back(id);
    return slot - slots_.begin();
  }

  const std::vector<GpuId>& ids(std::size_t slot) const { return slots_[slot].ids; }

 private:
  struct Slot {
    std::vector<GpuId> ids;
    base::Time first;
    base::Time last;
  };

  template <typename Matches>
  std::vector<Slot>::iterator find(Matches matches) {
    return std::find_if(slots_.begin(), slots_.end(), [&](const Slot& slot) {
      return std::any_of(slot.ids.begin(), slot.ids.end(),
                         [&](const GpuId& id) { return matches(slot, id); });
    });
  }

  std::vector<Slot> slots_;
};

/// Turns sets over one file's series names into sets over a recording's.
class SeriesMap {
 public:
  SeriesMap(const std::vector<std::string>& from, std::vector<std::string>& to) {
    for (const std::string& name : from) {
      const std::size_t bit = std::find(to.begin(), to.end(), name) - to.begin();
      if (bit == to.size() && bit < most_series) to.push_back(name);
      bits_.push_back(bit);
    }
  }

  const SeriesSet& operator()(const SeriesSet& set) {
    if (set == last_in_) return last_out_;
    last_in_ = set;
    last_out_.reset();
    for (std::size_t i = 0; i < bits_.size(); ++i) {
      if (set[i] && bits_[i] < most_series) last_out_.set(bits_[i]);
    }
    return last_out_;
  }

 private:
  std::vector<std::size_t> bits_;
  SeriesSet last_in_;
  SeriesSet last_out_;
};

void merge_reading(GpuReading& into, const GpuReading& from) {
  const auto worth = [](const GpuReading& reading) {
    return std::tuple(reading.exists(), reading.bus >= Bus::error || reading.xid != 0,
                      !std::isnan(reading.power));
  };
  if (worth(from) > worth(into)) {
    std::tie(into.source, into.line, into.line_id, into.id) =
        std::tie(from.source, from.line, from.line_id, from.id);
  }
  into.present |= from.present;
  into.bus = std::max(into.bus, from.bus);
  into.xid = std::max(into.xid, from.xid);
  into.energy = std::fmax(into.energy, from.energy);
  for (const auto field : {&GpuReading::temperature, &GpuReading::memory_temperature, &GpuReading::power,
                           &GpuReading::utilisation, &GpuReading::clock}) {
    into.*field = std::fmax(into.*field, from.*field);
  }
}

/// Moves a series' readings into `gpu` and frees them, so that the data is never held twice.
void drain_into(const GpuSeries& series, Gpu& gpu, Recording& recording) {
  SeriesMap series_map(series.file->series_names, recording.series_names);
  const auto id = std::find(gpu.ids.begin(), gpu.ids.end(), series.key->id) - gpu.ids.begin();
  const auto& times = recording.times;
  std::vector<GpuReading> readings = std::exchange(*series.readings, {});
  const auto later = std::partition_point(readings.begin(), readings.end(), [&](const GpuReading& reading) {
    return reading.time <= recording.end;
  });
  series.readings->assign(later, readings.end());
  readings.erase(later, readings.end());
  for (GpuReading& reading : readings) {
    reading.present = series_map(reading.present);
    reading.source = series.source;
    reading.id = static_cast<std::uint16_t>(id);
  }
  const auto is_at = [&](const GpuReading& reading, base::Time time) {
    return (reading.time - time) * 2 <= recording.interval && reading.time >= time;
  };
  if (gpu.readings.empty() &&
      std::equal(readings.begin(), readings.end(), times.begin(), times.end(), is_at)) {
    gpu.readings = std::move(readings);
    for (std::size_t i = 0; i < times.size(); ++i) gpu.readings[i].time = times[i];
    return;
  }
  gpu.readings.reserve(times.size());
  while (gpu.readings.size() < times.size()) gpu.readings.push_back({.time = times[gpu.readings.size()]});
  std::size_t sample =
      std::upper_bound(times.begin(), times.end(), readings.front().time) - times.begin() - 1;
  for (const GpuReading& reading : readings) {
    while (sample + 1 < times.size() && times[sample + 1] <= reading.time) ++sample;
    merge_reading(gpu.readings[sample], reading);
  }
}

}  // namespace

std::optional<base::Duration> infer_interval(const std::vector<GpuSeries>& all_series) {
  std::vector<base::Duration> steps;
  for (const GpuSeries& series : all_series) add_steps(*series.readings, steps);
  if (steps.empty()) {
    // Each file holds a single scrape.
    std::map<GpuId, std::vector<base::Time>> starts;
    for (const GpuSeries& series : all_series)
      starts[series.key->id].push_back(series.readings->front().time);
    for (auto& entry : starts) {
      std::vector<base::Time>& times = entry.second;
      base::sort_unique(times);
      for (std::size_t i = 1; i < times.size(); ++i) steps.push_back(times[i] - times[i - 1]);
    }
  }
  if (steps.empty()) return std::nullopt;
  return base::median(std::move(steps));
}

void align(const std::vector<GpuSeries>& all_series, Recording& recording) {
  std::vector<GpuSeries> due;
  std::copy_if(all_series.begin(), all_series.end(), std::back_inserter(due), [&](const GpuSeries& series) {
    return !series.readings->empty() && series.readings->front().time <= recording.end;
  });
  std::stable_sort(due.begin(), due.end(), [](const GpuSeries& a, const GpuSeries& b) {
    return a.readings->front().time < b.readings->front().time;
  });
  recording.times = sample_times(due, recording);

  GpuSlots slots;
  for (const GpuSeries& series : due) {
    const std::size_t slot = slots.place(series, recording.interval);
    if (slot == recording.gpus.size()) recording.gpus.emplace_back();
    recording.gpus[slot].ids = slots.ids(slot);
    recording.files.push_back(series.file->source.artifact.name);
    recording.zoneless = recording.zoneless || series.file->zoneless;
    drain_into(series, recording.gpus[slot], recording);
  }
  base::sort_unique(recording.files);
  std::stable_sort(recording.gpus.begin(), recording.gpus.end(),
                   [](const Gpu& a, const Gpu& b) { return a.ids.front() < b.ids.front(); });
  for (std::size_t i = 0; i < recording.series_names.size(); ++i) {
    recording.vital[i] = is_vital(recording.series_names[i]);
  }
}

}  // namespace gpuforensics::telemetry
