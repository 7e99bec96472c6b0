#include "telemetry/detect/describe.hpp"

#include <fmt/core.h>

#include <array>

#include "base/rank.hpp"
#include "base/text.hpp"

namespace gpuforensics::telemetry {
namespace {

std::string signs_in(const Detachment& detachment) {
  constexpr std::array absences{"the node's earlier data has more GPUs",
                                "the numbers of the node's GPUs have a hole", "other nodes have more GPUs",
                                "the node has fewer GPUs than --gpus says"};
  if (detachment.expected_from) return absences.at(static_cast<std::size_t>(*detachment.expected_from));
  const std::string vanished = base::counted(detachment.vanished.size(), "series", "series") + " vanished";
  std::string signs = detachment.frozen.empty() ? vanished : vanished + " and the readings froze";
  if (detachment.vanished.empty()) signs = detachment.frozen.empty() ? "" : "the readings froze";
  if (signs.empty()) return "the driver reported the loss";
  return signs + " while the node still reported" +
         (detachment.driver_reported ? ", and the driver reported the loss" : "");
}

std::string signs_in(const MonitoringGap& gap) {
  std::string missed = base::counted(gap.missed_samples, "sample") + " missed";
  if (!gap.shared_by.empty()) return missed;
  return missed +
         (gap.node_reported ? ", while its other series went on" : ", with nothing else from the node");
}

std::string signs_in(const Straggler& straggler) {
  std::vector<std::string> signs;
  if (const auto& clock = straggler.clock_mhz) {
    signs.push_back(fmt::format("at {:.0f} MHz against their {:.0f}", clock->own, clock->peers));
  }
  if (const auto& heat = straggler.temperature_c) {
    signs.push_back(fmt::format("at {:.0f} °C against their {:.0f}", heat->own, heat->peers));
  }
  return "it ran " + base::join(signs, " and ");
}

std::string signs_in(const EarlyWarning& warning) {
  std::vector<std::string> signs;
  signs.reserve(warning.features.size());
  for (const auto& feature : warning.features) {
    signs.push_back(fmt::format("{} (z = {:.1f})", feature.words, feature.deviation));
  }
  return base::join(signs, ", ");
}

std::string sentences_for(const MetricEvent& event, const Detachment& detachment, const std::string& where) {
  const bool doubtful = detachment.confidence == Detachment::Confidence::low;
  const bool several = event.gpus.size() > 1;
  if (detachment.expected_from) {
    return fmt::format("{} on {} {} missing: {}.{}{}", name_of(event.gpus), where, several ? "are" : "is",
                       signs_in(detachment),
                       doubtful ? " Data of only some GPUs, or a smaller node, would look the same." : "",
                       event.ongoing ? "" : " Later data no longer shows that.");
  }
  std::string_view verb = doubtful ? "may have detached" : "detached";
  if (!event.last_healthy) verb = "had detached before the data starts";
  std::string text = fmt::format("{} on {} {}: {}.", name_of(event.gpus), where, verb, signs_in(detachment));
  if (doubtful) text += " A fault of the exporter would look the same.";
  if (!event.recovery && !event.ongoing) return text + " Later data no longer shows that.";
  if (!event.recovery)
    return text + fmt::format(" {} not back when the data ends.", several ? "They are" : "It is");
  return text + fmt::format(" {} back {} later{}.", several ? "They were" : "It was",
                            base::format_duration(*event.recovery - event.time),
                            detachment.restarted ? ", after a restart" : "");
}

std::string sentences_for(const MetricEvent& event, const MonitoringGap& gap, const std::string& where) {
  const std::string length = event.recovery ? "for " + base::format_duration(*event.recovery - event.time)
                                            : std::string("until the data ends");
  const std::string restart = gap.restarted ? fmt::format(" {} restarted meanwhile.", where) : "";
  if (!gap.shared_by.empty()) {
    return fmt::format(
        "Monitoring failed: {} nodes lost all their GPU series together, {} {}. No GPU is to blame.{}",
        gap.shared_by.size(), where, length, restart);
  }
  return fmt::format("All GPU series of {} are missing {}, so {}. That blames no GPU.{}", where, length,
                     gap.node_reported ? "its exporter was down: the node's other series went on"
                                       : "the node or its monitoring was down",
                     restart);
}

std::string sentences_for(const MetricEvent& event, const Straggler& straggler, const std::string& where) {
  return fmt::format("{} on {} was unlike its peers at the same load: {}, in {} over {}.",
                     name_of(event.gpus), where, signs_in(straggler),
                     base::counted(straggler.samples, "sample"),
                     base::format_duration(event.last_seen - event.time));
}

std::string sentences_for(const MetricEvent& event, const EarlyWarning& warning, const std::string& where) {
  const std::string who = event.gpus.empty() ? where : name_of(event.gpus) + " on " + where;
  return fmt::format("{} departed from its own past: {}.", who, signs_in(warning));
}

}  // namespace

std::string describe(const MetricEvent& event, const NodePlot& node) {
  return std::visit([&](const auto& detail) { return sentences_for(event, detail, name_of(node)); },
                    event.detail);
}

std::string signs_of(const MetricEvent& event) {
  return std::visit([](const auto& detail) { return signs_in(detail); }, event.detail);
}

std::string_view kind_of(const MetricEvent& event) {
  constexpr std::array names{"detachment", "monitoring_gap", "straggler", "early_warning"};
  return names.at(event.detail.index());
}

std::string_view name_of(Plane plane) { return plane == Plane::gpu ? "gpu" : "joint"; }

std::string_view name_of(Detector detector) {
  constexpr std::array names{"zscore", "forest", "svm"};
  return names.at(static_cast<std::size_t>(detector));
}

std::string_view name_of(Detachment::Confidence confidence) {
  constexpr std::array names{"low", "medium", "high"};
  return names.at(static_cast<std::size_t>(confidence));
}

std::string name_of(const std::vector<GpuId>& gpus) {
  std::vector<base::Rank> indices;
  std::vector<std::string> names;
  for (const GpuId& gpu : gpus) {
    if (gpu.index) {
      indices.push_back(static_cast<base::Rank>(*gpu.index));
    } else if (gpu.pci || !gpu.uuid.empty()) {
      names.push_back(gpu.pci ? gpu.pci->text() : gpu.uuid);
    }
  }
  if (!indices.empty()) names.insert(names.begin(), base::format_ranks(indices));
  return names.empty() ? "A GPU" : (gpus.size() > 1 ? "GPUs " : "GPU ") + base::join(names, ",");
}

std::string name_of(const NodePlot& node) {
  return node.host.empty() ? "the node in " + node.files.front() : node.host;
}

}  // namespace gpuforensics::telemetry
