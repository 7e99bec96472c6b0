#include "telemetry/detect/findings.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "base/hostlist.hpp"
#include "telemetry/detect/describe.hpp"

namespace gpuforensics::telemetry {
namespace {

base::Stamp stamp_at(base::Time time, const NodePlot& node) {
  base::Stamp stamp = base::Stamp::at(time);
  if (node.zoneless) stamp.kind = base::Stamp::Kind::zoneless;
  return stamp;
}

std::string kind_in_ruleset(const MetricEvent& event) {
  if (const auto* detachment = event.as<Detachment>()) {
    // An export may hold only one job's GPUs, so a GPU that it lacks is no proof of a fault.
    return detachment->confidence == Detachment::Confidence::low || detachment->expected_from
               ? "telemetry.possible_detachment"
               : "telemetry.detachment";
  }
  if (const auto* gap = event.as<MonitoringGap>()) {
    return gap->shared_by.empty() ? "telemetry.gap" : "telemetry.monitoring_failed";
  }
  if (const auto* straggler = event.as<Straggler>()) {
    if (!straggler->clock_mhz) return "telemetry.hot";
    return straggler->temperature_c ? "telemetry.hot_and_slow" : "telemetry.slow";
  }
  return "telemetry.early_warning";
}

extract::Event incident_event(const MetricEvent& event, const NodePlot& node) {
  extract::Event out{.kind = kind_in_ruleset(event), .place = {.host = event.host}};
  if (event.gpus.size() == 1) {
    out.place.gpu = event.gpus.front().index;
    out.place.pci = event.gpus.front().pci;
    out.place.gpu_uuid = event.gpus.front().uuid;
  }
  if (!event.gpus.empty()) out.fields.set("gpus", name_of(event.gpus));
  out.fields.set("signs", signs_of(event));
  out.fields.set("recovered", event.recovery ? "true" : "false");
  if (const auto* gap = event.as<MonitoringGap>())
    out.fields.set("shared_by", base::format_hostlist(gap->shared_by));
  if (const auto* detachment = event.as<Detachment>()) {
    out.fields.set("confidence", std::string(name_of(detachment->confidence)));
  }
  out.citation = event.evidence.front();
  out.support.assign(event.evidence.begin() + 1, event.evidence.end());

  // It began at some time between two samples.
  if (event.last_healthy) out.stamp_before = stamp_at(*event.last_healthy, node);
  out.stamp_after = stamp_at(event.time, node);
  // A detachment strikes once, and its end is an event of its own.
  if (event.as<Detachment>() == nullptr) out.last_stamp = stamp_at(event.last_seen, node);
  return out;
}

extract::Event recovery_event(const MetricEvent& detachment, const NodePlot& node) {
  extract::Event out = incident_event(detachment, node);
  out.kind = "telemetry.recovered";
  out.fields = {{"gpus", name_of(detachment.gpus)}};
  out.citation = detachment.evidence.back();
  out.support.clear();
  out.stamp_before = stamp_at(detachment.last_seen, node);
  out.stamp_after = stamp_at(detachment.recovery.value(), node);
  return out;
}

/// The Xid series keeps its last code, so an Xid was raised where it changes. 79 is told as a detachment.
std::vector<extract::Event> xid_events(const Recording& recording, const NodePlot& node) {
  std::vector<extract::Event> events;
  for (const Gpu& gpu : recording.gpus) {
    const GpuReading* before = nullptr;
    std::uint16_t known = 0;
    for (const GpuReading& reading : gpu.readings) {
      if (!reading.exists()) continue;
      if (before != nullptr && reading.xid != 0 && reading.xid != known && reading.bus != Bus::off) {
        const GpuId& id = gpu.ids[reading.id];
        events.push_back({.kind = "telemetry.xid",
                          .place = {.host = node.host, .gpu = id.index, .pci = id.pci, .gpu_uuid = id.uuid},
                          .fields = {{"code", std::to_string(reading.xid)}},
                          .citation = recording.cite(reading),
                          .stamp_before = stamp_at(before->time, node),
                          .stamp_after = stamp_at(reading.time, node)});
      }
      if (reading.bus != Bus::unknown) known = reading.xid;
      before = &reading;
    }
  }
  return events;
}

}  // namespace

std::vector<extract::Findings> findings_of(const Dataset& dataset, const Report& report) {
  std::map<std::string, extract::Findings> by_file;
  for (const SourceFile& source : *dataset.sources) {
    by_file[source.artifact.name] = {.artifact = source.artifact, .types = {"telemetry"}};
  }
  for (const Problem& problem : report.problems) by_file.at(problem.file).problems.push_back(problem.cause);
  const auto add = [&](extract::Event event) {
    auto& events = by_file.at(event.citation.file).events;
    events.push_back(std::move(event));
  };
  for (const MetricEvent& event : report.events) {
    add(incident_event(event, report.nodes[event.node]));
    if (event.as<Detachment>() != nullptr && event.recovery)
      add(recovery_event(event, report.nodes[event.node]));
  }

  for (std::size_t i = 0; i < dataset.recordings.size(); ++i) {
    for (extract::Event& event : xid_events(dataset.recordings[i], report.nodes[i])) add(std::move(event));
  }

  std::vector<extract::Findings> all;
  all.reserve(by_file.size());
  for (auto& entry : by_file) {
    auto& events = all.emplace_back(std::move(entry.second)).events;
    std::stable_sort(events.begin(), events.end(), [](const extract::Event& a, const extract::Event& b) {
      return a.citation.line < b.citation.line;
    });
  }
  return all;
}

}  // namespace gpuforensics::telemetry
