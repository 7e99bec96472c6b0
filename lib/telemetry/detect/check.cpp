#include "telemetry/detect/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/web/prometheus_text.hpp"
#include "telemetry/detect/analyse.hpp"

namespace gpuforensics::telemetry {
namespace {

void drop_samples_after(base::Time until, Dataset& dataset) {
  for (Recording& recording : dataset.recordings) {
    recording.end = std::min(recording.end, until);
    std::erase_if(recording.times, [&](base::Time time) { return time > until; });
    for (Gpu& gpu : recording.gpus) gpu.readings.resize(recording.times.size());
    std::erase_if(recording.gpus,
                  [](const Gpu& gpu) { return std::ranges::none_of(gpu.readings, &GpuReading::exists); });
  }
  std::erase_if(dataset.recordings, [](const Recording& recording) { return recording.times.empty(); });
}

bool has_fallen_silent(const Recording& latest, const CheckScope& scope) {
  // A late scrape or a slow remote write is no silence. Prometheus itself waits five minutes.
  const base::Duration patience = std::max<base::Duration>(3 * latest.interval, std::chrono::minutes(5));
  const base::Time due = std::max(scope.server.empty() ? latest.end : scope.until.value_or(latest.end),
                                  scope.since.value_or(latest.end));
  return due - latest.times.back() > patience;
}

std::vector<SilentNode> silent_nodes(const Dataset& dataset, const CheckScope& scope) {
  std::map<std::string, const Recording*> latest;
  for (const std::string& node : scope.nodes) latest[node] = nullptr;
  for (const Recording& recording : dataset.recordings) {
    const Recording*& known = latest[recording.host];
    if (known == nullptr || known->times.back() < recording.times.back()) known = &recording;
  }
  std::vector<SilentNode> silent;
  for (const auto& [host, recording] : latest) {
    if (recording == nullptr) {
      silent.push_back({host});
    } else if (has_fallen_silent(*recording, scope)) {
      silent.push_back({host, recording->times.back()});
    }
  }
  return silent;
}

struct NodeHealth {
  bool reports = true;
  std::map<std::string_view, int> events{{"detachment", 0}, {"monitoring_gap", 0}, {"straggler", 0}};
  std::set<std::string> detached;
};

std::map<std::string, NodeHealth> health_by_node(const Report& report) {
  std::map<std::string, NodeHealth> nodes;
  for (const NodePlot& node : report.nodes) nodes.try_emplace(node.host);
  for (const SilentNode& node : report.silent) nodes[node.host].reports = false;
  for (const MetricEvent& event : report.events) {
    if (event.as<EarlyWarning>() != nullptr) continue;
    NodeHealth& node = nodes[event.host];
    ++node.events[kind_of(event)];
    const auto* detachment = event.as<Detachment>();
    if (detachment == nullptr || !event.ongoing) continue;
    for (const GpuId& gpu : event.gpus) {
      if (!detachment->ended_early.contains(gpu))
        node.detached.insert(gpu.index ? std::to_string(*gpu.index) : gpu.uuid);
    }
  }
  return nodes;
}

}  // namespace

Report check(Dataset dataset, const CheckScope& scope, const Options& options, base::ThreadPool& pool) {
  if (scope.until) drop_samples_after(*scope.until, dataset);
  if (dataset.recordings.empty())
    throw base::Error("--until", "the metrics begin after it", "Give a later time, or leave it out.");
  Report report = analyse(dataset, options, pool);
  report.server = scope.server;
  report.silent = silent_nodes(dataset, scope);
  std::erase_if(report.events, [&](const MetricEvent& event) {
    // A window may be so short that the node's last sample is before it.
    const NodePlot& node = report.nodes[event.node];
    const bool is_current = event.as<Detachment>() != nullptr || event.last_seen >= node.end - node.interval;
    return event.last_seen < scope.since && !(event.ongoing && is_current);
  });
  return report;
}

std::string check_textfile(const Report& report, bool is_complete, base::Time now) {
  std::string healthy = base::metric_header("telemetry_node_healthy", "gauge",
                                            "1 if the node reports, and had no detachment or straggler.");
  std::string reporting =
      base::metric_header("telemetry_node_reporting", "gauge", "1 if the node has recent GPU samples.");
  std::string events = base::metric_header("telemetry_events", "gauge", "Events in the window.");
  std::string detached =
      base::metric_header("telemetry_gpu_detached", "gauge", "1 for each GPU that is still detached.");
  for (const auto& [host, node] : health_by_node(report)) {
    const std::string label = fmt::format("node=\"{}\"", base::label_escaped(host));
    const bool is_healthy = node.reports && node.events.at("detachment") + node.events.at("straggler") == 0;
    healthy += fmt::format("gpuforensics_telemetry_node_healthy{{{}}} {:d}\n", label, is_healthy);
    reporting += fmt::format("gpuforensics_telemetry_node_reporting{{{}}} {:d}\n", label, node.reports);
    for (const auto& [kind, count] : node.events)
      events += fmt::format("gpuforensics_telemetry_events{{{},kind=\"{}\"}} {}\n", label, kind, count);
    for (const std::string& gpu : node.detached)
      detached += fmt::format("gpuforensics_telemetry_gpu_detached{{{},gpu=\"{}\"}} 1\n", label,
                              base::label_escaped(gpu));
  }
  return base::single_gauge("telemetry_success", "1 if the check could read all the metrics.",
                            is_complete ? 1 : 0) +
         base::single_gauge("telemetry_last_run_timestamp_seconds", "When the check last ran.",
                            std::chrono::floor<std::chrono::seconds>(now.time_since_epoch()).count()) +
         healthy + reporting + events + detached;
}

}  // namespace gpuforensics::telemetry
