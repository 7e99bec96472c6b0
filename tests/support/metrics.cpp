#include "support/metrics.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <random>
#include <utility>

#include "base/text.hpp"

namespace gpuforensics::test {
namespace {

bool selects(const MetricRow& row, int gpu, int first, int end, const std::string& part) {
  return (gpu < 0 || row.gpu == gpu) && row.sample >= first && row.sample < end &&
         base::contains(row.metric, part);
}

std::string metric_uuid(const MetricSpec& spec, int gpu) { return fmt::format("GPU-{}-{}", spec.host, gpu); }
std::string metric_pci(int gpu) { return fmt::format("00000000:{:02X}:00.0", 0x1b + 0x10 * gpu); }

/// As Prometheus stores them: only the exporter's series name the host.
std::map<std::string, std::string> metric_labels(const MetricSpec& spec, const MetricRow& row) {
  const bool of_node = row.metric.starts_with("node_");
  std::map<std::string, std::string> labels{
      {"job", of_node ? "node" : "dcgm"},
      {"instance", fmt::format("192.0.2.{}:{}", spec.seed, of_node ? 9100 : 9400)}};
  if (row.gpu >= 0) {
    labels.insert({{"Hostname", spec.host},
                   {"gpu", std::to_string(row.gpu)},
                   {"UUID", metric_uuid(spec, row.gpu)},
                   {"pci_bus_id", metric_pci(row.gpu)}});
  }
  return labels;
}

}  // namespace

Metrics::Metrics(MetricSpec wanted) : spec(std::move(wanted)) {
  std::mt19937 random(spec.seed);
  const auto noise = [&random] { return static_cast<double>(random() % 2001) / 1000 - 1; };
  std::vector<double> energy(spec.gpus, 5e9);
  for (int sample = 0; sample < spec.samples; ++sample) {
    for (int gpu = 0; gpu < spec.gpus; ++gpu) {
      const double load = spec.load(sample, gpu);
      const double jitter = load > 0 ? 1 : 0;
      const double power = std::round((60 + 3 * load + 8 * jitter * noise()) * 100) / 100;
      const double temperature = std::round(25 + power / 10 + jitter * noise());
      energy[gpu] += std::round(power * base::to_seconds(spec.interval) * 1000);
      for (const auto& [name, value] :
           std::initializer_list<std::pair<const char*, double>>{{"SM_CLOCK", load > 0 ? 1410 : 210},
                                                                 {"GPU_TEMP", temperature},
                                                                 {"MEMORY_TEMP", temperature + 8},
                                                                 {"POWER_USAGE", power},
                                                                 {"TOTAL_ENERGY_CONSUMPTION", energy[gpu]},
                                                                 {"PCIE_REPLAY_COUNTER", 0},
                                                                 {"GPU_UTIL", load},
                                                                 {"FB_USED", load > 0 ? 70000 : 0}}) {
        rows.push_back({sample, gpu, std::string("DCGM_FI_DEV_") + name, value});
      }
    }
    rows.push_back({sample, -1, "node_boot_time_seconds", 1.7e9});
    rows.push_back({sample, -1, "node_inlet_temp_celsius", 20});
    rows.push_back({sample, -1, "scrape_duration_seconds", 0.05 + 0.002 * noise()});
  }
}

Metrics& Metrics::drop(int gpu, int first, int end, const std::string& part) {
  std::erase_if(rows, [&](const MetricRow& row) { return selects(row, gpu, first, end, part); });
  return *this;
}

Metrics& Metrics::change(int gpu, int first, int end, const std::string& part,
                         const std::function<double(const MetricRow&)>& to) {
  for (MetricRow& row : rows) {
    if (selects(row, gpu, first, end, part)) row.value = to(row);
  }
  return *this;
}

Metrics& Metrics::freeze(int gpu, int first, int end) {
  std::map<std::pair<int, std::string>, double> held;
  return change(gpu, std::max(first - 1, 0), end, "DCGM", [&](const MetricRow& row) {
    return held.try_emplace({row.gpu, row.metric}, row.value).first->second;
  });
}

Metrics& Metrics::detach(int gpu, int first, int end) {
  for (const char* part : {"FB_USED", "ENERGY", "PCIE"}) drop(gpu, first, end, part);
  return freeze(gpu, first + 1, end);
}

Metrics& Metrics::reboot(int sample) {
  return change(-1, sample, spec.samples, "boot_time",
                [&](const MetricRow& /*row*/) { return base::to_seconds(time(sample).time_since_epoch()); });
}

std::string Metrics::csv() const {
  std::string text = "timeUtc,node,metric,value,gpu,uuid,job\n";
  std::map<int, std::string> stamps;
  for (const MetricRow& row : rows) {
    std::string& stamp = stamps[row.sample];
    if (stamp.empty()) stamp = base::format_time(time(row.sample), "%Y-%m-%d %H:%M:%S");
    const std::string gpu = row.gpu < 0 ? "," : fmt::format("{},{}", row.gpu, metric_uuid(spec, row.gpu));
    text += fmt::format("{},{},{},{},{},{}\n", stamp, spec.host, row.metric, row.value, gpu,
                        row.metric.starts_with("node_") ? "node" : "dcgm");
  }
  return text;
}

std::string Metrics::exposition() const {
  std::string text = "# TYPE DCGM_FI_DEV_SM_CLOCK gauge\n";
  for (const MetricRow& row : rows) {
    std::vector<std::string> labels;
    for (const auto& [name, value] : metric_labels(spec, row))
      labels.push_back(fmt::format("{}=\"{}\"", name, value));
    text += fmt::format("{}{{{}}} {} {}\n", row.metric, base::join(labels, ","), row.value,
                        time(row.sample).time_since_epoch() / std::chrono::milliseconds(1));
  }
  return text;
}

std::string Metrics::api_json() const {
  std::map<std::string, std::vector<std::string>> samples;
  for (const MetricRow& row : rows) {
    std::string labels = fmt::format(R"("__name__":"{}")", row.metric);
    for (const auto& [name, value] : metric_labels(spec, row))
      labels += fmt::format(R"(,"{}":"{}")", name, value);
    samples[labels].push_back(
        fmt::format(R"([{},"{}"])", base::to_seconds(time(row.sample).time_since_epoch()), row.value));
  }
  std::vector<std::string> series;
  series.reserve(samples.size());
  for (const auto& [labels, values] : samples) {
    series.push_back(fmt::format(R"({{"metric":{{{}}},"values":[{}]}})", labels, base::join(values, ",")));
  }
  return R"({"status":"success","data":{"resultType":"matrix","result":[)" + base::join(series, ",\n") +
         "]}}\n";
}

std::string Metrics::smi_loop() const {
  std::map<std::pair<int, int>, std::map<std::string, double>> table;
  for (const MetricRow& row : rows) {
    if (row.gpu >= 0) table[{row.sample, row.gpu}][row.metric] = row.value;
  }
  std::string text =
      "timestamp, index, pci.bus_id, temperature.gpu, power.draw [W], utilization.gpu [%], clocks.current.sm "
      "[MHz], "
      "memory.used [MiB], pcie.link.gen.current\n";
  for (const auto& [key, values] : table) {
    text += fmt::format("{}.{:03}, {}, {}", base::format_time(time(key.first), "%Y/%m/%d %H:%M:%S"),
                        7 * key.second, key.second, metric_pci(key.second));
    for (const auto& [name, unit] :
         std::initializer_list<std::pair<const char*, const char*>>{{"GPU_TEMP", ""},
                                                                    {"POWER_USAGE", " W"},
                                                                    {"GPU_UTIL", " %"},
                                                                    {"SM_CLOCK", " MHz"},
                                                                    {"FB_USED", " MiB"},
                                                                    {"PCIE_REPLAY_COUNTER", ""}}) {
      const auto value = values.find(std::string("DCGM_FI_DEV_") + name);
      text += value == values.end() ? ", [N/A]" : fmt::format(", {}{}", value->second, unit);
    }
    text += '\n';
  }
  return text;
}

}  // namespace gpuforensics::test
