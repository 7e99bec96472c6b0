#include "telemetry/detect/missing.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "base/collections.hpp"

namespace gpuforensics::telemetry {
namespace {

using ExpectedFrom = Detachment::ExpectedFrom;

/// For each recording, the one before it that the same tool made of the same node.
std::vector<std::optional<std::size_t>> previous_recordings(const std::vector<Recording>& recordings) {
  std::vector<std::optional<std::size_t>> previous(recordings.size());
  std::map<std::pair<std::string, bool>, std::optional<std::size_t>> latest;
  for (std::size_t i = 0; i < recordings.size(); ++i) {
    if (!recordings[i].host.empty())
      previous[i] = std::exchange(latest[{recordings[i].host, recordings[i].from_dcgm}], i);
  }
  return previous;
}

bool is_same_gpu(const GpuId& a, const GpuId& b) {
  if (a.pci && b.pci) return a.pci == b.pci;
  return a.index == b.index && (a.uuid == b.uuid || a.uuid.empty() || b.uuid.empty());
}

bool names_gpu(const MetricEvent& event, const GpuId& gpu) {
  return std::ranges::any_of(event.gpus, [&](const GpuId& named) { return is_same_gpu(named, gpu); });
}

/// Whether `event` is a detachment that `gpu` has not come back from when the event's recording ends.
bool leaves_detached(const MetricEvent& event, const GpuId& gpu) {
  const auto* detachment = event.as<Detachment>();
  return detachment != nullptr && !event.recovery && names_gpu(event, gpu) &&
         !detachment->ended_early.contains(gpu);
}

bool is_detached_from_start(const MetricEvent& event) {
  return event.as<Detachment>() != nullptr && !event.last_healthy;
}

/// A GPU of the node's previous recording.
struct FormerGpu {
  GpuId id;
  const Detachment* detachment = nullptr;  // if it was detached at that recording's end
  const Gpu* successor = nullptr;          // what it is in the later recording
};

std::vector<FormerGpu> former_gpus(const Recording& recording, const std::vector<MetricEvent>& events) {
  std::vector<FormerGpu> former;
  for (const MetricEvent& event : events) {
    for (const GpuId& id : event.gpus) {
      if (leaves_detached(event, id)) former.push_back({id, event.as<Detachment>()});
    }
  }
  for (const Gpu& gpu : recording.gpus) {
    // A GPU that moved up to a missing one's index is a different GPU, so whole ids are compared.
    if (std::ranges::none_of(former, [&](const FormerGpu& known) { return base::has(gpu.ids, known.id); }))
      former.push_back({gpu.ids.back()});
  }
  return former;
}

/// Pairs GPUs by the surest sign first. A reboot may renumber them, and any new GPU replaces some old one.
void find_successors(std::vector<FormerGpu>& former, const Recording& later) {
  using Sign = bool (*)(const GpuId&, const GpuId&);
  constexpr std::array<Sign, 5> signs{
      [](const GpuId& a, const GpuId& b) { return a == b; },
      [](const GpuId& a, const GpuId& b) { return !a.uuid.empty() && a.uuid == b.uuid; },
      [](const GpuId& a, const GpuId& b) { return a.pci && a.pci == b.pci; },
      [](const GpuId& a, const GpuId& b) { return a.index == b.index; },
      [](const GpuId& /*a*/, const GpuId& /*b*/) { return true; }};
  std::set<const Gpu*> paired;
  for (const Sign sign : signs) {
    for (FormerGpu& old : former) {
      for (const Gpu& gpu : later.gpus) {
        if (old.successor == nullptr && sign(old.id, gpu.ids.front()) && paired.insert(&gpu).second)
          old.successor = &gpu;
      }
    }
  }
}

bool reports_any(const Recording& recording, const Gpu& gpu, const std::vector<std::string>& names) {
  SeriesSet seen;
  for (const GpuReading& reading : gpu.readings) seen |= reading.present;
  return std::ranges::any_of(recording.names_in(seen & recording.vital),
                             [&](const std::string& name) { return base::has(names, name); });
}

/// Whether `gpu` shows, throughout `recording`, the signs that an earlier detachment had.
bool has_same_signs(const Detachment& detachment, const Recording& recording, const Gpu& gpu) {
  if (reports_any(recording, gpu, detachment.vanished)) return false;
  if (std::ranges::adjacent_find(gpu.readings, differs) == gpu.readings.end()) return true;
  if (detachment.vanished.empty()) return detachment.frozen.empty() && gpu.readings.back().bus == Bus::off;
  return detachment.frozen.empty() && std::ranges::any_of(recording.gpus, [&](const Gpu& peer) {
           return reports_any(recording, peer, detachment.vanished);
         });
}

MetricEvent detached_throughout(const Recording& recording, std::vector<GpuId> gpus, Detachment detail) {
  std::ranges::sort(gpus);
  detail.ended_early.clear();
  return {.detail = std::move(detail),
          .host = recording.host,
          .gpus = std::move(gpus),
          .time = recording.times.front(),
          .last_seen = recording.times.back(),
          .evidence = {recording.cite_sample(0)}};
}

/// Adds the detachments that go on although their GPUs report. Returns the GPUs that are gone.
std::vector<GpuId> carry_over(const std::vector<FormerGpu>& former, const Recording& recording,
                              std::vector<MetricEvent>& events) {
  std::vector<GpuId> gone;
  for (const FormerGpu& old : former) {
    if (old.successor == nullptr) {
      gone.push_back(old.id);
      continue;
    }
    const GpuId& id = old.successor->ids.front();
    const bool is_known = std::ranges::any_of(events, [&](const MetricEvent& event) {
      return is_detached_from_start(event) && names_gpu(event, id);
    });
    if (old.detachment != nullptr && !is_known && has_same_signs(*old.detachment, recording, *old.successor))
      events.push_back(detached_throughout(recording, {id}, *old.detachment));
  }
  return gone;
}

std::set<int> gpu_indices_in(const Recording& recording) {
  std::set<int> indices;
  for (const Gpu& gpu : recording.gpus) {
    for (const GpuId& id : gpu.ids) {
      if (id.index) indices.insert(*id.index);
    }
  }
  return indices;
}

/// By a number of GPUs, the nodes that have so many.
using NodeSizes = std::map<std::size_t, std::set<std::string>>;

/// How many GPUs a node with `count` of them should have, judging by the other nodes. Clusters mix nodes of
/// two, four and eight, so only another number, and one that is more than half of a commoner one, is short.
std::size_t usual_size(std::size_t count, const NodeSizes& sizes) {
  const auto own = sizes.find(count);
  if (std::has_single_bit(count) || own == sizes.end()) return count;
  for (auto larger = std::next(own); larger != sizes.end() && larger->first < 2 * count; ++larger) {
    if (larger->second.size() >= own->second.size() && larger->second != own->second) return larger->first;
  }
  return count;
}

struct ExpectedGpus {
  std::size_t count = 0;
  ExpectedFrom from = ExpectedFrom::stated_count;
};

ExpectedGpus expected_gpus(const Recording& recording, std::uint64_t stated, const NodeSizes& sizes) {
  if (stated > 0) return {stated, ExpectedFrom::stated_count};
  const std::set<int> indices = gpu_indices_in(recording);
  const std::size_t numbered = indices.empty() ? 0 : static_cast<std::size_t>(*indices.rbegin()) + 1;
  // An export with half of the numbers or fewer is of one job's share of a node.
  if (numbered > indices.size() && numbered < 2 * indices.size()) return {numbered, ExpectedFrom::numbering};
  return {recording.host.empty() ? 0 : usual_size(recording.gpus.size(), sizes), ExpectedFrom::other_nodes};
}

/// The lowest indices that neither `recording` nor `gone` uses, as many as the node then still lacks.
std::vector<GpuId> unused_indices(const Recording& recording, const std::vector<GpuId>& gone,
                                  std::size_t expected) {
  std::set<int> used = gpu_indices_in(recording);
  for (const GpuId& id : gone) used.insert(id.index.value_or(-1));
  std::vector<GpuId> unused;
  for (int index = 0; recording.gpus.size() + gone.size() + unused.size() < expected; ++index) {
    if (!used.contains(index)) unused.push_back({index});
  }
  return unused;
}

void add_absent(const Recording& recording, std::vector<GpuId> gpus, ExpectedFrom from,
                std::vector<MetricEvent>& events) {
  if (gpus.empty()) return;
  const bool is_inferred = from == ExpectedFrom::numbering || from == ExpectedFrom::other_nodes;
  events.push_back(detached_throughout(
      recording, std::move(gpus),
      {.confidence = is_inferred ? Detachment::Confidence::low : Detachment::Confidence::medium,
       .expected_from = from}));
}

/// Extends `earlier` over those of `later_events` that go on with it, and takes its GPUs out of them.
void extend_detachment(MetricEvent& earlier, std::vector<MetricEvent>& later_events) {
  std::map<GpuId, base::Time> ends;
  std::optional<MetricEvent> longest;
  for (const GpuId& gpu : earlier.gpus) {
    if (!leaves_detached(earlier, gpu)) continue;
    ends[gpu] = earlier.last_seen;
    for (MetricEvent& later : later_events) {
      if (!is_detached_from_start(later) || !names_gpu(later, gpu)) continue;
      const base::Time* early = base::lookup(later.as<Detachment>()->ended_early, gpu);
      ends[gpu] = early != nullptr ? *early : later.last_seen;
      if (!longest || longest->last_seen < later.last_seen) longest = later;
      std::erase_if(later.gpus, [&](const GpuId& named) { return is_same_gpu(named, gpu); });
    }
  }
  if (!longest) return;
  earlier.last_seen = longest->last_seen;
  earlier.recovery = longest->recovery;
  if (longest->recovery) earlier.evidence.push_back(longest->evidence.back());
  for (const auto& [gpu, end] : ends) {
    if (end < earlier.last_seen) std::get<Detachment>(earlier.detail).ended_early[gpu] = end;
  }
  std::erase_if(later_events,
                [](const MetricEvent& later) { return is_detached_from_start(later) && later.gpus.empty(); });
}

}  // namespace

void add_missing_gpus(const std::vector<Recording>& recordings, std::uint64_t gpus_per_node,
                      EventLists& events) {
  const auto previous = previous_recordings(recordings);
  NodeSizes sizes;
  for (const Recording& recording : recordings) {
    if (!recording.host.empty()) sizes[recording.gpus.size()].insert(recording.host);
  }
  for (std::size_t i = 0; i < recordings.size(); ++i) {
    const Recording& recording = recordings[i];
    std::vector<GpuId> gone;
    if (const auto before = previous[i]) {
      std::vector<FormerGpu> former = former_gpus(recordings[*before], events[*before]);
      find_successors(former, recording);
      gone = carry_over(former, recording, events[i]);
    }
    if (gpus_per_node > 0 && recording.gpus.size() >= gpus_per_node) continue;
    const ExpectedGpus expected = expected_gpus(recording, gpus_per_node, sizes);
    add_absent(recording, gone, ExpectedFrom::earlier_data, events[i]);
    add_absent(recording, unused_indices(recording, gone, expected.count), expected.from, events[i]);
  }
}

void join_continued_events(const std::vector<Recording>& recordings, EventLists& events) {
  const auto previous = previous_recordings(recordings);
  std::map<std::string, base::Time> latest_start;
  for (std::size_t i = recordings.size(); i-- > 0;) {
    const base::Time latest = latest_start.try_emplace(recordings[i].host, recordings[i].start).first->second;
    for (MetricEvent& event : events[i])
      event.ongoing = !event.recovery && (event.host.empty() || event.last_seen >= latest);
    if (const auto before = previous[i]) {
      for (MetricEvent& earlier : events[*before]) extend_detachment(earlier, events[i]);
    }
  }
}

}  // namespace gpuforensics::telemetry
