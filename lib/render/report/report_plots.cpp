#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/collections.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "incident/nodes/node_view.hpp"
#include "render/report/report_parts.hpp"
#include "telemetry/series/report.hpp"

namespace gpuforensics::render {
namespace {

constexpr std::size_t most_plotted_nodes = 2;
constexpr std::size_t most_plotted_gpus = 16;

struct PlottedMetric {
  const char* title;
  const char* unit;
  std::vector<float> telemetry::GpuPlot::*values;
};
constexpr PlottedMetric plotted_metrics[] = {{"Temperature", "°C", &telemetry::GpuPlot::temperature_c},
                                             {"Power", "W", &telemetry::GpuPlot::power_w},
                                             {"SM clock", "MHz", &telemetry::GpuPlot::clock_mhz},
                                             {"Utilisation", "%", &telemetry::GpuPlot::utilisation_percent}};

base::Json plot_point(const base::Json& x, double y) {
  return base::Json::array({x, std::isfinite(y) ? base::Json(std::round(y * 1000) / 1000) : base::Json()});
}

/// The time that a step's line states, or else the time since the line before it.
base::Json step_points(const std::vector<incident::PlacedProgress>& steps, bool by_clock) {
  base::Json points = base::Json::array();
  const incident::PlacedProgress* before = nullptr;
  for (const incident::PlacedProgress& step : steps) {
    const base::Json x = by_clock ? page_time(step.time.utc()) : base::Json(step.step);
    if (step.seconds && !x.is_null()) {
      points.push_back(plot_point(x, *step.seconds));
    } else if (before != nullptr && step.step > before->step && !x.is_null() && before->time.nominal &&
               before->time.nominal < step.time.nominal) {
      points.push_back(plot_point(x, base::to_seconds(step.time.nominal.value() - *before->time.nominal) /
                                         static_cast<double>(step.step - before->step)));
    }
    before = &step;
  }
  return points;
}

void add_step_plot(const attribute::Analysis& analysis, base::Json& plots) {
  const incident::Attempt* attempt = analysis.attempt();
  if (attempt == nullptr) return;
  const bool by_clock = !attempt->steps.empty() && attempt->steps.back().time.utc();
  base::Json series = base::Json::array();
  const auto add = [&](const std::string& name, const std::vector<incident::PlacedProgress>& steps,
                       bool is_suspect) {
    const base::Json points = step_points(steps, by_clock);
    if (points.size() > 1) series.push_back({{"name", name}, {"suspect", is_suspect}, {"points", points}});
  };
  add("the job", attempt->steps, false);
  if (const auto rank = analysis.verdict.root_cause.place.rank) {
    if (const incident::RankInfo* info = base::lookup(attempt->ranks, *rank))
      add(fmt::format("rank {}", base::number(*rank)), info->steps, true);
  }
  if (!series.empty())
    plots.push_back({{"title", "Time for one step"},
                     {"unit", "s"},
                     {"x", by_clock ? "time" : "step"},
                     {"stepped", true},
                     {"series", series}});
}

/// A series that names no host is known by the folder that it lies in.
bool is_of_host(const telemetry::NodePlot& node, const std::string& host) {
  return node.host == host ||
         (!host.empty() && std::any_of(node.files.begin(), node.files.end(), [&](const std::string& file) {
           return base::has(base::split(file, '/'), host);
         }));
}

/// The suspect GPU beside its node's others, from their latest readings.
void add_reading_plots(const attribute::Analysis& analysis, base::Json& plots) {
  constexpr std::array<std::array<const char*, 3>, 3> compared{
      {{"temperature", "Temperature", "°C"}, {"sm_clock", "SM clock", "MHz"}, {"power", "Power", "W"}}};
  const extract::Place& suspect = analysis.verdict.root_cause.place;
  if (!suspect.gpu && !suspect.pci) return;
  for (const incident::NodeView& node : incident::view_nodes(analysis.incident)) {
    for (std::size_t i = 0; node.host == suspect.host && i < compared.size(); ++i) {
      const auto& [reading, title, unit] = compared.at(i);
      base::Json bars = base::Json::array();
      bool has_suspect = false;
      for (const incident::GpuView& gpu : node.gpus) {
        const std::optional<double> value = gpu.history.number(reading);
        if (!value || !gpu.place.gpu || bars.size() == most_plotted_gpus) continue;
        const bool is_suspect =
            suspect.pci && gpu.place.pci ? suspect.pci == gpu.place.pci : suspect.gpu == gpu.place.gpu;
        has_suspect |= is_suspect;
        bars.push_back(
            {{"name", fmt::format("GPU {}", *gpu.place.gpu)}, {"value", *value}, {"suspect", is_suspect}});
      }
      if (has_suspect && bars.size() > 1)
        plots.push_back({{"title", fmt::format("{} on {}, when last read", title, node.host)},
                         {"unit", unit},
                         {"bars", bars}});
    }
  }
}

void add_metric_plot(const telemetry::NodePlot& node, const PlottedMetric& metric,
                     const extract::Place& suspect, base::Json& plots) {
  base::Json series = base::Json::array();
  for (const telemetry::GpuPlot& gpu : node.gpus) {
    const std::vector<float>& values = gpu.*metric.values;
    if (series.size() == most_plotted_gpus ||
        std::none_of(values.begin(), values.end(), [](float value) { return std::isfinite(value); }))
      continue;
    base::Json points = base::Json::array();
    base::Time time = node.start;
    for (const float value : values) {
      points.push_back(plot_point(page_time(time), value));
      time += node.bucket;
    }
    series.push_back(
        {{"name", telemetry::name_of(std::vector{gpu.id})},
         {"suspect", is_of_host(node, suspect.host) && suspect.gpu && gpu.id.index == suspect.gpu},
         {"points", points}});
  }
  if (!series.empty()) {
    plots.push_back({{"title", fmt::format("{} on {}", metric.title, telemetry::name_of(node))},
                     {"unit", metric.unit},
                     {"x", "time"},
                     {"series", series}});
  }
}

}  // namespace

base::Json plots_part(const attribute::Analysis& analysis) {
  base::Json plots = base::Json::array();
  add_step_plot(analysis, plots);
  const extract::Place& suspect = analysis.verdict.root_cause.place;
  std::vector<const telemetry::NodePlot*> nodes;
  for (const telemetry::NodePlot& node : analysis.incident.telemetry.nodes) nodes.push_back(&node);
  std::stable_partition(nodes.begin(), nodes.end(),
                        [&](const telemetry::NodePlot* node) { return is_of_host(*node, suspect.host); });
  nodes.resize(std::min(nodes.size(), most_plotted_nodes));
  for (const telemetry::NodePlot* node : nodes) {
    for (const PlottedMetric& metric : plotted_metrics) add_metric_plot(*node, metric, suspect, plots);
  }
  if (nodes.empty() || !is_of_host(*nodes.front(), suspect.host)) add_reading_plots(analysis, plots);
  return plots;
}

}  // namespace gpuforensics::render
