#include "render/terminal/telemetry_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/hostlist.hpp"
#include "base/text.hpp"

namespace gpuforensics::render {
namespace {

using TelemetryEvents = std::vector<const telemetry::MetricEvent*>;

template <typename Detail>
TelemetryEvents telemetry_events(const telemetry::Report& report) {
  TelemetryEvents events;
  for (const telemetry::MetricEvent& event : report.events) {
    if (event.as<Detail>() != nullptr) events.push_back(&event);
  }
  return events;
}

std::string sample_time(base::Time time, const telemetry::NodePlot& node) {
  return base::format_time(time,
                           node.interval < std::chrono::minutes(1) ? "%Y-%m-%d %H:%M:%S" : "%Y-%m-%d %H:%M");
}

std::string nodes_behind(const TelemetryEvents& events, const telemetry::Report& report) {
  std::set<std::string> hosts;
  std::set<std::string> unnamed;
  for (const telemetry::MetricEvent* event : events) {
    (event->host.empty() ? unnamed : hosts).insert(telemetry::name_of(report.nodes[event->node]));
  }
  std::vector<std::string> names(unnamed.begin(), unnamed.end());
  if (!hosts.empty()) names.insert(names.begin(), base::format_hostlist({hosts.begin(), hosts.end()}));
  return base::join(names, ", ");
}

/// Detachments that the latest data of their node still shows.
TelemetryEvents still_detached(const telemetry::Report& report) {
  TelemetryEvents events = telemetry_events<telemetry::Detachment>(report);
  std::erase_if(events, [](const telemetry::MetricEvent* event) { return !event->ongoing; });
  return events;
}

std::string silent_sentence(const std::vector<telemetry::SilentNode>& silent) {
  std::vector<std::string> hosts;
  std::optional<base::Time> last;
  for (const telemetry::SilentNode& node : silent) {
    if (!node.host.empty()) hosts.push_back(node.host);
    last = std::max(last, node.last_sample);
  }
  return fmt::format("No GPU sample from {}{}, so {} state is unknown.",
                     hosts.empty() ? "the node" : base::format_hostlist(hosts),
                     last ? base::format_time(*last, " since %Y-%m-%d %H:%M UTC") : "",
                     silent.size() > 1 ? "their" : "its");
}

std::string telemetry_answer(const telemetry::Report& report, const Terminal& terminal) {
  const TelemetryEvents detachments = telemetry_events<telemetry::Detachment>(report);
  const TelemetryEvents stragglers = telemetry_events<telemetry::Straggler>(report);
  const bool is_partial = !report.silent.empty() || (!report.server.empty() && !report.problems.empty());
  std::string answer =
      is_partial ? "The metrics are incomplete. What there is shows no detachment." : "No GPU detached.";
  if (!detachments.empty()) {
    answer = fmt::format("{} on {}.", base::counted(detachments.size(), "GPU detachment"),
                         nodes_behind(detachments, report));
    const TelemetryEvents open = still_detached(report);
    if (!open.empty()) answer += fmt::format(" Not back when the data ends: {}.", nodes_behind(open, report));
  }
  if (!stragglers.empty()) {
    answer += fmt::format(" A GPU was unlike its peers on {}.", nodes_behind(stragglers, report));
  }
  if (!report.silent.empty()) answer += " " + silent_sentence(report.silent);
  const Tone tone = !detachments.empty()                ? Tone::bad
                    : stragglers.empty() && !is_partial ? Tone::good
                                                        : Tone::warning;
  return terminal.wrap("", answer, tone);
}

Terminal::Cell strip_cell(const telemetry::GpuPlot& gpu, std::size_t first, std::size_t end) {
  double sum = 0;
  double count = 0;
  telemetry::State state = telemetry::State::idle;
  for (std::size_t i = first; i < end; ++i) {
    state = std::max(state, gpu.states[i]);
    if (std::isnan(gpu.utilisation_percent[i])) continue;
    sum += gpu.utilisation_percent[i];
    ++count;
  }
  if (state == telemetry::State::detached) return {"X", Tone::bad};
  if (state == telemetry::State::straggling) return {"S", Tone::warning};
  if (state == telemetry::State::warning) return {"!", Tone::warning};
  if (state == telemetry::State::missing) return {"·", Tone::plain};
  constexpr std::array bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const double level = count > 0 ? std::clamp(sum / count / 100 * bars.size(), 0.0, bars.size() - 1.0) : 0;
  return {bars.at(static_cast<std::size_t>(level)), Tone::faint};
}

std::string node_strips(const telemetry::NodePlot& node, const Terminal& terminal) {
  std::vector<std::string> labels;
  std::size_t label_width = 0;
  for (const telemetry::GpuPlot& gpu : node.gpus) {
    labels.push_back(base::printable(telemetry::name_of({gpu.id}).substr(0, 17)));
    label_width = std::max(label_width, labels.back().size());
  }
  const std::size_t buckets = node.score.size();
  const std::size_t columns = std::min(buckets, std::max<std::size_t>(terminal.width, 60) - label_width - 4);

  std::string out =
      terminal.wrap(base::printable(telemetry::name_of(node)) + "  ",
                    fmt::format("{} to {} UTC, a sample every {}", sample_time(node.start, node),
                                sample_time(node.end, node), base::format_duration(node.interval)));
  for (std::size_t gpu = 0; gpu < node.gpus.size(); ++gpu) {
    out += fmt::format("  {:<{}}  ", labels[gpu], label_width);
    for (std::size_t column = 0; column < columns; ++column) {
      const auto cell =
          strip_cell(node.gpus[gpu], column * buckets / columns, (column + 1) * buckets / columns);
      out += terminal.paint(cell.tone, cell.text);
    }
    out += '\n';
  }
  return out;
}

std::string all_strips(const telemetry::Report& report, const Terminal& terminal, bool everything) {
  constexpr std::size_t few_nodes = 8;
  std::vector<bool> shown(report.nodes.size(), everything || report.nodes.size() <= few_nodes);
  for (const telemetry::MetricEvent& event : report.events) {
    if (event.as<telemetry::Detachment>() != nullptr || event.as<telemetry::Straggler>() != nullptr) {
      shown[event.node] = true;
    }
  }
  for (std::size_t i = 1; i < shown.size(); ++i) {
    // A detachment may go on into the node's later data.
    if (shown[i - 1] && report.nodes[i].host == report.nodes[i - 1].host) shown[i] = true;
  }
  std::string out;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    if (shown[i]) out += node_strips(report.nodes[i], terminal);
  }
  if (!out.empty()) {
    out += terminal.paint(Tone::faint,
                          "  ▁▄█ utilisation   X detached   S straggler   ! early warning   · no data") +
           '\n';
  }
  if (const auto hidden = std::count(shown.begin(), shown.end(), false); hidden > 0) {
    out += terminal.wrap("", fmt::format("{} had no detachment or straggler; --all draws them.",
                                         base::counted(hidden, out.empty() ? "node" : "other node")));
  }
  return out;
}

/// A gap that nodes share is told once, and as one.
std::string shared_gap_sentence(const telemetry::MetricEvent& event) {
  const auto& hosts = event.as<telemetry::MonitoringGap>()->shared_by;
  return fmt::format("Monitoring failed: {} lost all their GPU series together, {}. No GPU is to blame.",
                     base::format_hostlist(hosts),
                     event.recovery ? "for about " + base::format_duration(*event.recovery - event.time)
                                    : "until the data ends");
}

bool is_shared_gap(const telemetry::MetricEvent& event) {
  const auto* gap = event.as<telemetry::MonitoringGap>();
  return gap != nullptr && !gap->shared_by.empty();
}

/// Lists the last `most` of `events`.
std::string event_section(std::string_view title, TelemetryEvents events, std::size_t most,
                          const telemetry::Report& report, const Terminal& terminal) {
  std::erase_if(events, [](const telemetry::MetricEvent* event) {
    return is_shared_gap(*event) && event->as<telemetry::MonitoringGap>()->shared_by.front() != event->host;
  });
  if (events.empty()) return {};
  std::string out = '\n' + terminal.paint(Tone::strong, title) + '\n';
  const std::size_t skipped = events.size() - std::min(most, events.size());
  if (skipped > 0) out += fmt::format("  ({} earlier; --all lists them)\n", skipped);
  for (std::size_t i = skipped; i < events.size(); ++i) {
    const telemetry::MetricEvent& event = *events[i];
    const std::string lead = "  " + sample_time(event.time, report.nodes[event.node]) + "  ";
    out += terminal.wrap(lead, is_shared_gap(event) ? shared_gap_sentence(event) : event.summary);
    if (event.as<telemetry::Detachment>() == nullptr && event.as<telemetry::Straggler>() == nullptr) continue;
    if (!report.server.empty()) continue;  // a reply has no file to look the line up in
    const extract::Citation& proof = event.evidence.front();
    out += std::string(lead.size(), ' ') +
           terminal.paint(Tone::faint, fmt::format("{}:{}", proof.file, proof.line)) + '\n';
  }
  return out;
}

std::string warnings_note(const telemetry::Report& report, const Terminal& terminal) {
  std::uint64_t scored = 0;
  std::uint64_t alerts = 0;
  for (const telemetry::NodePlot& node : report.nodes) {
    scored += node.scored_windows;
    alerts += node.alert_windows;
  }
  if (scored == 0) return '\n' + terminal.wrap("", "The data is too short for early warnings.", Tone::faint);
  if (alerts == 0) return {};
  return terminal.wrap(
      "  ",
      fmt::format("{} of {} windows alerted. A budget of {:g}% raises some on healthy nodes too, "
                  "so none is a reason to drain a node; --evaluate tests them against chance.",
                  alerts, scored, report.options.alert_budget * 100),
      Tone::faint);
}

std::string telemetry_next_steps(const telemetry::Report& report, const Terminal& terminal) {
  TelemetryEvents events = still_detached(report);
  std::string_view advice = "Keep jobs off it, and collect its kernel log before it is rebooted:";
  if (events.empty()) {
    events = telemetry_events<telemetry::Detachment>(report);
    advice = "A GPU that has detached once tends to again. Collect the node's logs for a ticket:";
  }
  if (events.empty()) {
    events = telemetry_events<telemetry::Straggler>(report);
    advice = "Look at the GPU's cooling and at why its clocks are held back:";
  }
  if (events.empty()) return {};
  std::vector<std::string> hosts;
  base::Time first = base::Time::max();
  for (const telemetry::MetricEvent* event : events) {
    if (!event->host.empty()) hosts.push_back(event->host);
    first = std::min(first, event->last_healthy.value_or(event->time));
  }
  // A day covers the errors that lead up to a fault, and samples whose time zone was only assumed.
  constexpr std::chrono::hours lead_up(24);
  const std::string since = base::format_time(std::chrono::floor<std::chrono::minutes>(first - lead_up));
  const std::string where =
      hosts.empty() ? "--local" : "--nodes " + base::shell_quote(base::format_hostlist(hosts));
  return '\n' + terminal.wrap("Next  ", advice) + "      " +
         terminal.paint(Tone::command, fmt::format("gpuforensics collect {} --since {}", where, since)) +
         '\n';
}

}  // namespace

std::string telemetry_text(const telemetry::Report& report, const Terminal& terminal, bool everything) {
  const auto section = [&](std::string_view title, const TelemetryEvents& events, std::size_t most) {
    return event_section(title, events, everything ? SIZE_MAX : most, report, terminal);
  };
  return telemetry_answer(report, terminal) + '\n' + all_strips(report, terminal, everything) +
         section("Detachments", telemetry_events<telemetry::Detachment>(report), 50) +
         section("Stragglers", telemetry_events<telemetry::Straggler>(report), 10) +
         section("Monitoring gaps", telemetry_events<telemetry::MonitoringGap>(report), 10) +
         section("Early warnings", telemetry_events<telemetry::EarlyWarning>(report), 5) +
         warnings_note(report, terminal) + telemetry_next_steps(report, terminal);
}

}  // namespace gpuforensics::render
