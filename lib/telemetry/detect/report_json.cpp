#include "telemetry/detect/report_json.hpp"

#include <array>
#include <cmath>

#include "base/json.hpp"

namespace gpuforensics::telemetry {
namespace {

using base::array_of;
using base::Json;
using base::time_or_null;

/// The last digits of a sum can differ between machines.
Json rounded(double value) {
  return std::isfinite(value) ? Json(std::round(value * 1e4) / 1e4 + 0.0) : Json();
}

Json device_json(const GpuId& id) {
  return {{"gpu", base::or_null(id.index)},
          {"gpu_uuid", base::or_null(id.uuid)},
          {"pci", id.pci ? Json(id.pci->text()) : Json()}};
}

Json problems_json(const std::vector<Problem>& problems) {
  return array_of(problems, [](const Problem& problem) {
    return Json{{"file", problem.file}, {"reason", problem.cause}};
  });
}

Json detail_json(const Detachment& detachment) {
  constexpr std::array sources{"earlier_data", "numbering", "other_nodes", "stated_count"};
  const auto& from = detachment.expected_from;
  return {{"confidence", name_of(detachment.confidence)},
          {"vanished", detachment.vanished},
          {"frozen", detachment.frozen},
          {"driver_reported", detachment.driver_reported},
          {"restarted", detachment.restarted},
          {"expected_from", from ? Json(sources.at(static_cast<std::size_t>(*from))) : Json()}};
}

Json detail_json(const MonitoringGap& gap) {
  return {{"monitoring_failure", !gap.shared_by.empty()},
          {"shared_by", gap.shared_by},
          {"missed_samples", gap.missed_samples},
          {"node_reported", gap.node_reported},
          {"restarted", gap.restarted}};
}

Json detail_json(const Straggler& straggler) {
  const auto contrast_json = [](const std::optional<Straggler::Contrast>& contrast) {
    return contrast ? Json{{"own", rounded(contrast->own)}, {"peers", rounded(contrast->peers)}} : Json();
  };
  return {{"clock_mhz", contrast_json(straggler.clock_mhz)},
          {"temperature_c", contrast_json(straggler.temperature_c)},
          {"samples", straggler.samples}};
}

Json detail_json(const EarlyWarning& warning) {
  const auto feature_json = [](const EarlyWarning::Feature& feature) {
    return Json{{"name", feature.name}, {"value", rounded(feature.value)}, {"z", rounded(feature.deviation)}};
  };
  return {{"score", rounded(warning.score)},
          {"threshold", rounded(warning.threshold)},
          {"windows", warning.windows},
          {"features", array_of(warning.features, feature_json)}};
}

Json event_json(const MetricEvent& event) {
  Json indices = Json::array();
  for (const GpuId& id : event.gpus) {
    if (id.index) indices.push_back(*id.index);
  }
  Json json{{"kind", kind_of(event)},
            {"time", time_or_null(event.time)},
            {"host", base::or_null(event.host)},
            {"gpus", indices},
            {"devices", array_of(event.gpus, device_json)},
            {"last_healthy", time_or_null(event.last_healthy)},
            {"last_seen", time_or_null(event.last_seen)},
            {"recovery", time_or_null(event.recovery)},
            {"ongoing", event.ongoing},
            {"summary", event.summary}};
  json.update(std::visit([](const auto& detail) { return detail_json(detail); }, event.detail));
  json["evidence"] = array_of(event.evidence, [](const extract::Citation& citation) {
    return Json{{"file", citation.file}, {"line", citation.line}, {"text", citation.text}};
  });
  return json;
}

Json series_json(const NodePlot& node) {
  const auto state_json = [](State state) {
    constexpr std::array names{"idle", "busy", "missing", "warning", "straggling", "detached"};
    return Json(names.at(static_cast<std::size_t>(state)));
  };
  const auto gpu_json = [&](const GpuPlot& gpu) {
    return Json{{"state", array_of(gpu.states, state_json)},
                {"temperature_c", array_of(gpu.temperature_c, rounded)},
                {"memory_temperature_c", array_of(gpu.memory_temperature_c, rounded)},
                {"power_w", array_of(gpu.power_w, rounded)},
                {"utilisation_percent", array_of(gpu.utilisation_percent, rounded)},
                {"clock_mhz", array_of(gpu.clock_mhz, rounded)},
                {"series", array_of(gpu.series, rounded)}};
  };
  return {{"bucket_s", base::to_seconds(node.bucket)},
          {"score", array_of(node.score, rounded)},
          {"threshold", array_of(node.threshold, rounded)},
          {"devices", array_of(node.gpus, gpu_json)}};
}

Json node_json(const NodePlot& node, bool with_series) {
  Json json{{"host", base::or_null(node.host)},
            {"files", node.files},
            {"start", time_or_null(node.start)},
            {"end", time_or_null(node.end)},
            {"interval_s", base::to_seconds(node.interval)},
            {"samples", node.samples},
            {"devices", array_of(node.gpus, [](const GpuPlot& gpu) { return device_json(gpu.id); })},
            {"scored_windows", node.scored_windows},
            {"alert_windows", node.alert_windows}};
  if (with_series) json["series"] = series_json(node);
  return json;
}

Json silent_json(const SilentNode& node) {
  return {{"host", base::or_null(node.host)}, {"last_sample", time_or_null(node.last_sample)}};
}

Json performance_json(const Performance& result) {
  return {{"plane", result.detector ? Json(name_of(result.plane)) : Json()},
          {"detector", result.detector ? name_of(*result.detector) : "random"},
          {"warned", rounded(result.warned)},
          {"mean_lead_windows", rounded(result.mean_lead_windows)},
          {"mean_lead_minutes", rounded(result.mean_lead_minutes)},
          {"false_alerts_per_node_day", rounded(result.false_alerts_per_node_day)},
          {"alert_share", rounded(result.alert_share)},
          {"p_value", result.p_value ? rounded(*result.p_value) : Json()}};
}

Json trial_json(const Trial& trial) {
  constexpr std::array names{"weak_events", "onsets", "incidents"};
  return {{"protocol", names.at(static_cast<std::size_t>(trial.protocol))},
          {"events", trial.events},
          {"beats_chance", trial.beats_chance()},
          {"results", array_of(trial.results, performance_json)}};
}

Json match_json(const IncidentMatch& match) {
  return {{"host", match.incident.host},
          {"listed", time_or_null(match.incident.time)},
          {"whole_day", match.incident.whole_day},
          {"description", base::or_null(match.incident.description)},
          {"onset", time_or_null(match.onset)}};
}

}  // namespace

Json report_json(const Report& report, bool with_series) {
  return {
      {"schema", "gpuforensics.telemetry/1"},
      {"plane", name_of(report.options.plane)},
      {"detector", name_of(report.options.detector)},
      {"alert_budget", report.options.alert_budget},
      {"seed", report.options.seed},
      {"rows", report.rows},
      {"events", array_of(report.events, event_json)},
      {"nodes", array_of(report.nodes, [&](const NodePlot& node) { return node_json(node, with_series); })},
      {"silent_nodes", array_of(report.silent, silent_json)},
      {"problems", problems_json(report.problems)}};
}

Json evaluation_json(const Evaluation& evaluation) {
  return {{"schema", "gpuforensics.telemetry_evaluation/1"},
          {"alert_budget", evaluation.options.alert_budget},
          {"seed", evaluation.options.seed},
          {"lookback_windows", lookback_windows},
          {"nodes", evaluation.nodes},
          {"node_days", rounded(evaluation.node_days)},
          {"protocols", array_of(evaluation.trials, trial_json)},
          {"incidents", array_of(evaluation.incidents, match_json)},
          {"incidents_outside", evaluation.incidents_outside},
          {"problems", problems_json(evaluation.problems)}};
}

}  // namespace gpuforensics::telemetry
