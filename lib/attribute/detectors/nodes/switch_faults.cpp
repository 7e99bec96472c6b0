#include <map>
#include <string>
#include <utility>
#include <vector>

#include "attribute/detectors/nodes/node_input.hpp"
#include "base/hostlist.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

constexpr double least_switch_errors = 10;

/// The fabric is shared with other jobs, so a link is blamed only if it ends at one of this job's hosts, or
/// if there is no job.
bool link_matters(const NodeDetectorInput& input, const std::string& end_host) {
  const incident::Attempt* attempt = input.job.attempt;
  return attempt == nullptr || base::has(attempt->hosts, end_host);
}

void promote_link_event(const NodeDetectorInput& input, const incident::PlacedEvent& seen, std::string kind) {
  incident::PlacedEvent& event = input.found.emplace_back(seen);
  event.kind = std::move(kind);
  event.meaning = nullptr;
  event.place = {std::string(seen.fields.get("end_host"))};
  event.place.nic = seen.fields.get("end_nic");
}

void report_logged_links(const NodeDetectorInput& input) {
  std::map<std::string, std::vector<const incident::PlacedEvent*>> by_link;
  for (const incident::PlacedEvent* event : input.job.events) {
    if (!event->kind.starts_with("switch.") ||
        !link_matters(input, std::string(event->fields.get("end_host"))))
      continue;
    if (event->kind == "switch.link_errors" || event->kind == "switch.link_slow") {
      promote_link_event(input, *event, "fabric.link_degraded");
    } else if (event->kind == "switch.link_down" || event->kind == "switch.link_up") {
      by_link[std::string(event->fields.get("link")).append(event->fields.get("end_host"))].push_back(event);
    }
  }
  for (const auto& [link, changes] : by_link) {
    for (const incident::PlacedEvent* change : changes) {
      const bool returned = changes.back()->kind == "switch.link_up";
      if (change->kind == "switch.link_down")
        promote_link_event(input, *change, returned ? "fabric.link_flapped" : "fabric.link_down");
    }
  }
}

/// An adapter describes itself as "HOST DEVICE".
extract::Place adapter_in(const std::string& description) {
  const std::vector<std::string_view> parts = base::words(description);
  if (parts.size() != 2 || !(parts[1].starts_with("mlx") || parts[1].starts_with("HCA-"))) return {};
  extract::Place place{base::short_host(parts[0])};
  place.nic = parts[1];
  return place;
}

void report_fabric_port(const NodeDetectorInput& input, const PortView& port) {
  extract::Place place = adapter_in(port.device);
  if (place.host.empty()) place = adapter_in(port.history.text("far_end"));
  const std::string name = "port " + std::to_string(port.number) + " of " + port.device;
  for (const std::string_view counter : {"link_downed", "symbol_errors", "receive_errors"}) {
    const bool is_flap = counter == "link_downed";
    const auto growth = port.history.growth(counter);
    if (!growth || growth->amount < (is_flap ? 1 : least_switch_errors)) continue;
    const char* kind = is_flap ? "fabric.link_flapped" : "fabric.link_degraded";
    input.report(link_matters(input, place.host) ? kind : "fabric.other_link", place, *growth,
                 {{"message", name + " counted " + plain_number(growth->amount) + " more " +
                                  (is_flap ? "losses of link" : base::replace_all(counter, "_", " "))}});
    return;
  }
}

}  // namespace

void detect_switch_faults(const NodeDetectorInput& input) {
  report_logged_links(input);
  for (const NodeView& node : input.nodes) {
    for (const PortView& port : node.fabric_ports) report_fabric_port(input, port);
  }
}

}  // namespace gpuforensics::attribute::detectors
