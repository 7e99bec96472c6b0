#pragma once

#include <fmt/core.h>

#include <map>
#include <string>
#include <vector>

#include "support/metrics.hpp"
#include "support/support.hpp"
#include "telemetry/detect/analyse.hpp"
#include "telemetry/formats/store.hpp"

namespace gpuforensics::telemetry {

using Files = std::map<std::string, std::string>;
using test::MetricRow;
using test::Metrics;

inline Dataset dataset_of(const Files& files, const base::Zone& zone = {}) {
  Store store;
  for (const auto& [name, text] : files) {
    bundle::PrefixedSource source(text);
    REQUIRE(store.read({.name = name}, source));
  }
  return store.finish(zone);
}

inline Report report_of(const Files& files, const Options& options = {}) {
  base::ThreadPool pool(1);
  return analyse(dataset_of(files), options, pool);
}

inline Report report_of(const Metrics& metrics, const Options& options = {}) {
  return report_of(Files{{"metrics.csv", metrics.csv()}}, options);
}

/// Each event but early warnings, as "detachment GPU 2 20-30": its first sample and that of its recovery.
inline std::string outline(const Report& report) {
  std::vector<std::string> lines;
  for (const MetricEvent& event : report.events) {
    if (event.as<EarlyWarning>() != nullptr) continue;
    const NodePlot& node = report.nodes[event.node];
    const auto sample = [&](base::Time time) {
      return std::to_string((time - report.nodes.front().start + node.interval / 2) / node.interval);
    };
    lines.push_back(fmt::format("{} {} {}-{}", kind_of(event),
                                event.gpus.empty() ? event.host : name_of(event.gpus), sample(event.time),
                                event.recovery ? sample(*event.recovery) : ""));
  }
  return base::join(lines, "; ");
}

}  // namespace gpuforensics::telemetry
