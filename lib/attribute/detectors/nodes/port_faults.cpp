#include <array>
#include <string>

#include "attribute/detectors/nodes/node_input.hpp"
#include "incident/nodes/port_use.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

/// After forward error correction. InfiniBand promises 1e-12, and mlxlink calls 1e-8 bad.
constexpr double worst_bit_error_rate = 1e-8;

struct ErrorCounter {
  std::string_view reading;
  std::string_view counts;
  double least_rise;  // less is the odd damaged packet of a sound link
};
constexpr std::array<ErrorCounter, 4> error_counters{{{"symbol_errors", "symbol errors", 10},
                                                      {"receive_errors", "receive errors", 10},
                                                      {"integrity_errors", "link integrity errors", 1},
                                                      {"link_recoveries", "link recoveries", 2}}};

extract::Place place_of_port(const PortView& port) {
  // The place is given without the adapter's PCI address, because an event's address is read as a GPU's.
  extract::Place place = port.place;
  place.pci.reset();
  return place;
}

/// Reports a port that is not up, and says whether it did.
bool report_down_port(const NodeDetectorInput& input, const incident::PortUse& use, const NodeView& node,
                      const PortView& port) {
  const extract::Reading* state = port.history.latest("state");
  if (state == nullptr || state->value == "active") return false;
  // A port that is cabled and trained, and only waits for a subnet manager, is not a spare.
  const bool is_cabled = state->value != "down" && input.job.attempt == nullptr;
  const bool matters = use.is_used(port) || (!use.is_spare(port) && (use.should_be_up(port) || is_cabled));
  const char* kind = state->value == "down" ? "port.down" : "port.not_activated";
  input.report(matters ? kind : "port.unused_down", place_of_port(port), state->source,
               {{"physical_state", port.history.text("physical_state")},
                {"alone", !use.is_spare(port) && use.is_alone_down(node, port) ? "true" : ""}});
  return true;
}

/// Counters are cumulative since the adapter started, so only a rise between two samples is evidence.
void report_port_counters(const NodeDetectorInput& input, const PortView& port, bool matters) {
  const extract::Place place = place_of_port(port);
  const auto downs = port.history.growth("link_downed");
  if (downs && downs->amount > 0) {
    input.report(matters ? "port.flapped" : "port.unused_errors", place, *downs,
                 {{"counter", "losses of link"}});
    return;
  }
  for (const ErrorCounter& counter : error_counters) {
    const auto growth = port.history.growth(counter.reading);
    if (!growth || growth->amount < counter.least_rise) continue;
    input.report(matters ? "port.errors_growing" : "port.unused_errors", place, *growth,
                 {{"counter", std::string(counter.counts)}});
    return;
  }
  for (const ErrorCounter& counter :
       {ErrorCounter{"link_downed", "losses of link", 3}, error_counters[0], error_counters[1]}) {
    if (port.history.growth(counter.reading) ||
        port.history.number(counter.reading).value_or(0) < counter.least_rise)
      continue;
    input.report("port.old_errors", place, port.history.latest(counter.reading)->source,
                 {{"counter", std::string(counter.counts)}, {"total", port.history.text(counter.reading)}});
    return;
  }
}

void report_port_quality(const NodeDetectorInput& input, const incident::PortUse& use, const NodeView& node,
                         const PortView& port) {
  const DeviceHistory& history = port.history;
  const auto rate = history.number("rate");
  if (const auto expected = rate ? use.expected_rate(node, port) : std::nullopt;
      expected && *rate < *expected) {
    input.report("port.slow", place_of_port(port), history.latest("rate")->source,
                 {{"rate", plain_number(*rate)}, {"expected", plain_number(*expected)}});
  }
  const bool has_errors = history.number("bit_error_rate").value_or(0) >= worst_bit_error_rate;
  if (has_errors || base::contains(base::lower(history.text("advice")), "signal integrity")) {
    input.report("port.bad_signal", place_of_port(port),
                 history.latest(has_errors ? "bit_error_rate" : "advice")->source,
                 {{"error_rate", has_errors ? history.text("bit_error_rate") : ""}});
  }
}

}  // namespace

void detect_port_faults(const NodeDetectorInput& input) {
  const incident::PortUse use(input.job.incident, input.job.attempt, input.nodes);
  for (const NodeView& node : input.nodes) {
    for (const PortView& port : node.ports) {
      if (report_down_port(input, use, node, port)) continue;
      report_port_counters(input, port, !use.is_spare(port));
      if (!use.is_spare(port)) report_port_quality(input, use, node, port);
    }
  }
}

}  // namespace gpuforensics::attribute::detectors
