#include "fleet/watch/metrics.hpp"

#include <fmt/core.h>

#include "base/collections.hpp"
#include "base/web/prometheus_text.hpp"

namespace gpuforensics::fleet {

std::string metrics_text(const WatchState& state, base::Time now) {
  std::string out =
      base::single_gauge("node_healthy", "1 unless a fault still stands or a port is down.",
                         current_problems(state).empty() ? 1 : 0) +
      base::single_gauge("maintenance_pending", "1 while there is a maintenance notice.",
                         state.notice.empty() ? 0 : 1) +
      base::single_gauge("last_poll_timestamp_seconds", "When the monitor last looked.",
                         std::chrono::floor<std::chrono::seconds>(now.time_since_epoch()).count());
  // Every series starts at zero, or increase() would miss its first event.
  out += base::metric_header("events_total", "counter", "Events reported.");
  for (const std::string source : {"kernel", "maintenance", "port", "watch"}) {
    for (const std::string severity : {"fault", "info", "warning"}) {
      const std::uint64_t* count = base::lookup(state.totals, std::pair(source, severity));
      out += fmt::format("gpuforensics_events_total{{source=\"{}\",severity=\"{}\"}} {}\n", source, severity,
                         count != nullptr ? *count : 0);
    }
  }
  out += base::metric_header("fault", "gauge", "1 for each cause of a fault that still stands.");
  for (const auto& fault : state.faults)
    out += fmt::format("gpuforensics_fault{{cause=\"{}\"}} 1\n", base::label_escaped(fault.first));
  out += base::metric_header("port_up", "gauge", "Whether a port that has been in use is active.");
  for (const auto& [name, port] : state.ports) {
    if (port.in_use)
      out += fmt::format("gpuforensics_port_up{{port=\"{}\"}} {}\n", base::label_escaped(name),
                         port.active ? 1 : 0);
  }
  return out;
}

}  // namespace gpuforensics::fleet
